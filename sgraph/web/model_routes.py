"""Whatever needs the model: questions and new videos."""

import math
from typing import Annotated, Any

import anyio
from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from sgraph import Answer, SgraphError
from sgraph.answer.types import Mode
from sgraph.corpus.uploads import discard, ingest_upload, new_upload
from sgraph.graph import SEEN, Frozen
from sgraph.web.jobs import Job
from sgraph.web.site import TheClip, TheSite

router = APIRouter()
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Asking(Frozen, extra="forbid"):
    question: str
    choices: tuple[str, ...] = ()
    mode: Mode = "graph"
    start_s: float = 0
    end_s: float | None = None


class Settings(BaseModel):
    max_upload_bytes: int
    min_confidence: float


@router.get("/settings", tags=["server"])
async def settings(site: TheSite) -> Settings:
    """The upload limit, and the confidence below which a fact counts as unsure."""
    return Settings(max_upload_bytes=site.max_upload_bytes, min_confidence=SEEN)


@router.post("/model", tags=["server"], status_code=204)
async def load_model(site: TheSite) -> None:
    """Load the model now, ahead of the first question. It stays loaded."""

    def load() -> None:
        from sgraph.answer.modes import prepare

        prepare(site.model, "graph")

    await run_sync(load, limiter=site.asking)


@router.post("/clips/{clip}/ask", tags=["queries"])
async def ask(site: TheSite, clip: TheClip, asking: Asking) -> Answer:
    """`answer` is null when the clip does not show it."""
    end_s = math.inf if asking.end_s is None else asking.end_s
    arguments: dict[str, Any] = dict(asking, end_s=end_s, model=site.model)
    return await run_sync(lambda: site.corpus.ask(clip.id, **arguments), limiter=site.asking)


@router.post(
    "/uploads",
    tags=["uploads"],
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _BINARY}},
)
async def upload(
    site: TheSite, request: Request, name: Annotated[str, Query(description="The file's name.")]
) -> Job:
    """Send a video or picture as the whole body. It is ingested in the background."""
    try:
        path = new_upload(name)
        try:
            async with await anyio.open_file(path, "wb") as file:
                async for chunk in request.stream():
                    await file.write(chunk)
        except BaseException:
            discard(path)
            raise
    except OSError as error:
        raise SgraphError(f"cannot keep the upload ({error.strerror}); free some space") from error
    return site.ingests.start(
        path.name, lambda job: ingest_upload(site.corpus, path, site.model, job.advance)
    )


@router.get("/uploads", tags=["uploads"])
async def uploads(site: TheSite) -> list[Job]:
    return site.ingests.all()


@router.get("/uploads/{job_id}", tags=["uploads"])
async def upload_progress(site: TheSite, job_id: str) -> Job:
    return site.ingests.get(job_id)


@router.delete("/uploads/{job_id}", tags=["uploads"], status_code=204)
async def stop_upload(site: TheSite, job_id: str) -> None:
    """Stop the job if it is unfinished, and take it off the list."""
    site.ingests.forget(job_id)
