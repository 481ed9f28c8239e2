"""New videos."""

from contextlib import suppress
from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, Request

from sgraph.corpus.uploads import Upload
from sgraph.errors import NotFoundError, SgraphError
from sgraph.web.jobs import Job
from sgraph.web.site import TheSite

router = APIRouter(tags=["uploads"])
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.post(
    "/uploads",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": _BINARY}},
)
async def upload(
    site: TheSite, request: Request, name: Annotated[str, Query(description="The file's name.")]
) -> Job:
    """Send a video or picture as the whole body. It is ingested in the background."""
    try:
        received = await _receive(request, name)
    except OSError as error:
        raise SgraphError(f"cannot keep the upload ({error.strerror}); free some space") from error

    def work(job: Job) -> str:
        clip, job.outcome = site.corpus.add_upload(received, site.model, job.advance)
        job.clip_id = clip.id
        return clip.clip

    job = site.ingests.start(received.path.name, work)
    # A job that is stopped while it waits never runs.
    job.future.add_done_callback(lambda future: received.discard() if future.cancelled() else None)
    return job


@router.get("/uploads")
async def uploads(site: TheSite) -> list[Job]:
    return site.ingests.all()


@router.get("/uploads/{job_id}")
async def upload_progress(site: TheSite, job_id: str) -> Job:
    return site.ingests.get(job_id)


@router.delete("/uploads/{job_id}", status_code=204)
def stop_upload(
    site: TheSite,
    job_id: str,
    undo: Annotated[bool, Query(description="If it has added its clip, remove that.")] = False,
) -> None:
    """Stop the job if it is unfinished, and take it off the list."""
    if not (job := site.ingests.forget(job_id)):
        return

    def remove_clip(_: object) -> None:
        if job.clip_id and job.outcome == "added":
            with suppress(NotFoundError):
                site.corpus.remove(job.clip_id)

    # An unfinished job may be past the last point at which it can stop.
    if undo or job.status == "running":
        job.future.add_done_callback(remove_clip)


async def _receive(request: Request, name: str) -> Upload:
    received = Upload(name)
    try:
        # Closed without an await, for which a server that is ending would leave no time.
        with received.path.open("wb") as file:
            async for chunk in request.stream():
                await run_sync(file.write, chunk)
    except BaseException:
        received.discard()
        raise
    return received
