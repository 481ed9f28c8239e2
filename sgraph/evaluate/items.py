"""A question to be scored, and what one way of answering made of it."""

from sgraph.answer.types import Mode, Question
from sgraph.extract.settings import Settings
from sgraph.graph import Frozen, Graph

NOT_SEEN = "not seen"
"""The right answer to an open question about something that the clip does not show."""


class Item(Frozen):
    id: str
    video: str | None = None
    type: str | None = None
    question: Question
    choice: int | None = None
    """The right choice, from 0."""
    answers: tuple[str, ...] = ()
    """Every right answer, in words. Empty when the file gives none."""
    votes: tuple[str, ...] = ()
    """What each of VQA's annotators answered."""
    graph: Graph | None = None
    """The true graph, where the question file holds one."""


class Arm(Frozen):
    """One way of answering: a mode and, if it needs an ingest, that ingest's settings."""

    name: str
    mode: Mode
    settings: Settings | None = None


class Prediction(Frozen):
    question_id: str
    mode: Mode
    choice: int | None = None
    answer: str | None = None
    seconds: float | None = None
    """Asking alone, as measured when the answer was first computed."""
    confidence: float | None = None
    correct: bool | None = None
    """None when the file gives no answer. A failed question is wrong."""
    arm: str
    video: str | None = None
    type: str | None = None
    ingest_s: float | None = None
    """Zero when an earlier question of this arm has been charged for the same graph."""
    cached: bool = False
    error: str | None = None
