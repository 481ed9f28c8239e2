"""A question, the ways to answer it, and the answer."""

from typing import Literal

from sgraph.graph import WHOLE, Fact, Frozen, Window

Mode = Literal["graph", "direct", "hybrid", "blind"]
MODES: tuple[Mode, ...] = ("graph", "direct", "hybrid", "blind")


class Question(Frozen, allow_inf_nan=True):
    text: str
    choices: tuple[str, ...] = ()
    window: Window = WHOLE


class Example(Frozen):
    """A worked example, shown to the model before the question."""

    question: str
    answer: str
    facts: str = ""
    reasoning: str = ""


class Style(Frozen):
    """How the model is prompted."""

    reason: bool = False
    """The paper's two stages: reason step by step, then give the final answer."""
    examples: tuple[Example, ...] = ()
    frames: int = 5
    """How many frames direct mode shows."""


class Answer(Frozen):
    answer: str | None
    """None when the clip does not show it."""
    choice: int | None = None
    confidence: float
    mode: Mode
    evidence: tuple[Fact, ...] = ()
    frames_s: tuple[float, ...] = ()
    """The times of the frames that the model was shown."""
    prompt: str = ""
    seconds: float = 0.0
