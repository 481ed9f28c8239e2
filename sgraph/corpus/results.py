"""What the calls of a corpus return. `clip` is always a name that other calls accept."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AwareDatetime

from sgraph.answer.types import CitedKeyframe
from sgraph.graph import Clip, Event, Fact, Frozen


class Outcome(Frozen):
    """What became of one file."""

    path: str
    clip: str | None = None
    status: Literal["ingested", "imported", "unchanged", "failed"]
    error: str | None = None
    notes: tuple[str, ...] = ()


class Progress(NamedTuple):
    """How far an ingest is, in seconds of video."""

    path: Path
    done_s: float
    total_s: float


class ListedClip(Clip):
    clip: str


class ClipEvent(Event):
    clip: str
    camera: str | None = None
    at: AwareDatetime | None = None
    """The time of day at which it began, if the clip's recording time is known."""


class OwnRule(Frozen):
    """A user's rule that the store keeps."""

    kind: str
    text: str


class Moment(Frozen):
    """Found by its facts, by its keyframes, or by both."""

    clip: str
    start_s: float
    end_s: float
    score: float
    evidence: tuple[Fact, ...]
    keyframes: tuple[CitedKeyframe, ...] = ()


class Route(Frozen):
    facts: tuple[Fact, ...]
