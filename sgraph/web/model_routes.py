"""Questions, and the model that answers them."""

import math
from typing import Any

from anyio.to_thread import run_sync
from fastapi import APIRouter
from pydantic import BaseModel

from sgraph import Answer, Plan
from sgraph.answer.types import Mode
from sgraph.graph import SEEN, Frozen
from sgraph.web.site import TheClip, TheSite

router = APIRouter()


class Asking(Frozen, extra="forbid"):
    question: str = ""
    plan: Plan | None = None
    choices: tuple[str, ...] = ()
    mode: Mode = "auto"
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
    """Load the model now, ahead of the first question that needs it. It stays loaded."""

    def load() -> None:
        from sgraph.answer.modes import prepare

        prepare(site.model, "prompt")

    await run_sync(load, limiter=site.asking)


@router.post("/clips/{clip}/ask", tags=["queries"])
async def ask(site: TheSite, clip: TheClip, asking: Asking) -> Answer:
    """Give a `question` or a `plan`. A null `answer` means "cannot tell", for the `reason`."""
    end_s = math.inf if asking.end_s is None else asking.end_s
    arguments: dict[str, Any] = dict(asking, end_s=end_s, model=site.model)
    arguments["question"] = arguments.pop("plan") or asking.question
    return await run_sync(lambda: site.corpus.ask(clip.id, **arguments), limiter=site.asking)
