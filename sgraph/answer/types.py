"""A question, the ways to answer it, and the answer."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

from pydantic import ValidationError

from sgraph.answer.plan import Plan
from sgraph.errors import UsageError
from sgraph.graph import WHOLE, Fact, Frozen, Keyframe, Window
from sgraph.graph.file import first_problem
from sgraph.textfile import storable

MAX_QUESTION_LENGTH = 2000
MAX_CHOICES = 26

Mode = Literal["auto", "graph", "prompt", "direct", "hybrid", "blind"]
Basis = Literal["graph", "model", "frames"]
MODES: tuple[Mode, ...] = get_args(Mode)
READS_GRAPH: tuple[Mode, ...] = ("auto", "graph", "prompt", "hybrid")
READS_VIDEO: tuple[Mode, ...] = ("direct", "hybrid")
"""The modes that cannot do without it. `auto` looks at the video only if it must, and can."""


class Question(Frozen, allow_inf_nan=True):
    text: str
    choices: tuple[str, ...] = ()
    window: Window = WHOLE
    plan: Plan | None = None
    """If given, the text is not read."""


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
    """How many frames the model is shown."""


class CitedKeyframe(Frozen):
    """A stored picture as evidence: of an entity, or with none, of the whole frame."""

    start_s: float
    end_s: float
    entity: str | None = None
    caption: str | None = None

    @classmethod
    def of(cls, keyframe: Keyframe, window: Window = WHOLE) -> Self:
        """For the part of the window that it stands for."""
        start_s, end_s = max(keyframe.time_s, window.start_s), min(keyframe.end_s, window.end_s)
        return cls(start_s=start_s, end_s=end_s, entity=keyframe.entity, caption=keyframe.caption)


def stands_for(keyframe: Keyframe, window: Window) -> bool:
    """It was taken in the window, or the picture had not changed by the window's start."""
    is_inside = window.start_s <= keyframe.time_s <= window.end_s
    return is_inside or keyframe.time_s < window.start_s < keyframe.end_s


class Answer(Frozen):
    answer: str | None
    """None when it cannot be told."""
    choice: int | None = None
    confidence: float
    mode: Mode
    basis: Basis = "graph"
    """What gave the answer: the graph alone, a model that read, or a model that looked."""
    reason: str | None = None
    """Why `answer` is None."""
    unchecked: tuple[str, ...] = ()
    """Words of the question that nothing could confirm."""
    plan: Plan | None = None
    read_as: str | None = None
    """The plan in plain words."""
    evidence: tuple[Fact, ...] = ()
    keyframes: tuple[CitedKeyframe, ...] = ()
    """Stored pictures that the answer rests on, by their look or their caption."""
    frames_s: tuple[float, ...] = ()
    """The times of the frames that the model was shown."""
    prompt: str = ""
    seconds: float = 0.0


def question_for(
    asked: str | Plan | dict[str, Any], choices: Sequence[str], window: Window, mode: str
) -> Question:
    """A question that has been checked."""
    try:
        plan = None if isinstance(asked, str) else Plan.model_validate(asked)
    except ValidationError as error:
        raise UsageError(f"the plan is faulty: {first_problem(error)}") from error
    text = plan.in_words()[:MAX_QUESTION_LENGTH] if plan else str(asked)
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
    return Question(
        text=storable(text), choices=tuple(map(storable, choices)), window=window, plan=plan
    )
