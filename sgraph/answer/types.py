"""A question, the ways to answer it, and the answer."""

from collections.abc import Sequence
from typing import Literal

from sgraph.errors import UsageError
from sgraph.graph import WHOLE, Fact, Frozen, Window
from sgraph.textfile import storable

MAX_QUESTION_LENGTH = 2000
MAX_CHOICES = 26

Mode = Literal["graph", "direct", "hybrid", "blind"]
MODES: tuple[Mode, ...] = ("graph", "direct", "hybrid", "blind")
READS_GRAPH: tuple[Mode, ...] = ("graph", "hybrid")
READS_VIDEO: tuple[Mode, ...] = ("direct", "hybrid")


class Question(Frozen, allow_inf_nan=True):
    text: str
    choices: tuple[str, ...] = ()
    window: Window = WHOLE


class Example(Frozen):
    """A worked example, shown to the model before the question."""

    question: str
    answer: str
    facts: str | None = None
    reasoning: str | None = None


class Style(Frozen):
    """How the model is prompted."""

    reason: bool = False
    """The paper's two stages: reason step by step, then give the final answer."""
    examples: tuple[Example, ...] = ()
    frames: int = 5
    """How many frames the direct and hybrid modes show."""


class Answer(Frozen):
    answer: str | None
    """None when the clip does not show it."""
    choice: int | None = None
    confidence: float
    mode: Mode
    evidence: tuple[Fact, ...] = ()
    frames_s: tuple[float, ...] = ()
    """The times of the frames that the model was shown, and of the second look's best one."""
    prompt: str = ""
    seconds: float = 0.0


def question_for(text: str, choices: Sequence[str], window: Window, mode: str) -> Question:
    """A question that has been checked."""
    if mode not in MODES:
        raise UsageError(f"there is no mode {mode!r}; use {', '.join(MODES)}")
    if not text.strip() or not all(choice.strip() for choice in choices):
        raise UsageError("the question or a choice is empty; put words in it")
    if max(map(len, (text, *choices))) > MAX_QUESTION_LENGTH:
        raise UsageError(
            f"a question or choice has over {MAX_QUESTION_LENGTH} characters; shorten it"
        )
    if isinstance(choices, str) or len(choices) == 1 or len(choices) > MAX_CHOICES:
        raise UsageError(f"give 2 to {MAX_CHOICES} choices, or none for an open question")
    if not 0 <= window.start_s <= window.end_s:
        raise UsageError("the window must start at 0 or later, and not after it ends")
    return Question(text=storable(text), choices=tuple(map(storable, choices)), window=window)
