"""The model's part in an answer: it writes a plan, reads facts, or looks at frames."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from pydantic import ValidationError

from sgraph.answer.execution import execute, query_for
from sgraph.answer.execution.query import Finding
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes import captions, trial
from sgraph.answer.modes.prompt import LETTERS, WORDS, body, prompt, relevant, timeline
from sgraph.answer.plan import Plan
from sgraph.answer.types import CitedKeyframe, Question, Style
from sgraph.errors import ModelError
from sgraph.graph import Fact, Frozen, Window
from sgraph.language.terms import words
from sgraph.models.loading import is_large, is_server, load_model, model_name

if TYPE_CHECKING:
    from sgraph.models.protocol import Model, Prompt
    from sgraph.video import Frame, Video

CUT_OFF = " [cut off]"
FACTS_BESIDE_FRAMES, _FACTS_ALONE, _CAPTIONS = 16, 120, 8
_EVIDENCE_FRAMES = 2
_REPLY_TOKENS, _REASONING_TOKENS, _JSON_TOKENS = 64, 192, 384
_MOST_WORDS = 80
_DENIALS = frozenset("unknown no none nothing never nobody".split())


class _Quoted(Frozen, extra="forbid"):
    lines: tuple[str, ...]
    answer: str


def is_positive(reply: str) -> bool:
    """Neither a few frames nor a few facts can prove that something never happened."""
    return not (_DENIALS.issuperset(words(reply)[:1]) or reply.endswith(CUT_OFF))


class Reader:
    """A model that is named loads on first use, as do the libraries for pictures and video.
    `loading_s` is how long the model took."""

    def __init__(
        self,
        model: "str | Model",
        question: Question,
        style: Style = Style(),
        video: "Video | Callable[[], Video | None] | None" = None,
    ) -> None:
        self._model, self.question, self._style, self._video = model, question, style, video
        self.frames: list[Frame] = []
        self._lines: dict[str, tuple[Fact, ...]] = {}
        self.facts, self.prompt, self.loading_s = "", "", 0.0

    @cached_property
    def model(self) -> "Model":
        started = time.perf_counter()
        loaded = load_model(self._model) if isinstance(self._model, str) else self._model
        self.loading_s = time.perf_counter() - started
        return loaded

    @cached_property
    def is_capable(self) -> bool:
        """Whether it may write plans and answer from facts in `auto` mode."""
        name = self._model if isinstance(self._model, str) else self._model.name
        if is_server(name):
            return trial.passes(model_name(name), partial(Reader, self._model))
        # Settling `auto` takes seconds, so it is done only if it may pay.
        return is_large(name) and is_large(model_name(name))

    @cached_property
    def video(self) -> "Video | None":
        return self._video() if callable(self._video) else self._video

    def read(self, scene: Scene, most: int = _FACTS_ALONE) -> tuple[Fact, ...]:
        """Put facts into the prompt, and return them."""
        self._lines = timeline(relevant(self.question, scene, most), scene)
        self.facts = "\n".join(self._lines) or WORDS["no_facts"]
        return tuple(fact for facts in self._lines.values() for fact in facts)

    def look(self, window: Window, facts: Sequence[Fact] = ()) -> None:
        """Show frames spread over the window, and some from the middle of the first facts."""
        from sgraph.video import Sampling, frames_at, sample

        if (video := self.video) is None:
            return
        spans = dict.fromkeys(
            (max(f.start_s, window.start_s), f.end_s) for f in facts if f.end_s >= window.start_s
        )
        middles_s = {min(sum(span) / 2, window.end_s) for span in list(spans)[:_EVIDENCE_FRAMES]}
        times_s = sorted(middles_s)[: self._style.frames]
        frames = list(frames_at(video, times_s)) if times_s else []
        if rest := self._style.frames - len(frames):
            frames += sample(video, Sampling.parse(f"uniform:{rest}"), window)
        self.frames = sorted({f.time_s: f for f in frames}.values(), key=lambda f: f.time_s)

    def choose(self) -> np.ndarray:
        """The log-probability of each of the question's choices."""
        from sgraph.models.protocol import CHOOSE

        asked = self._prompt(CHOOSE, WORDS["choice_opening"])
        letters = LETTERS[: len(self.question.choices)]
        return np.log(np.maximum(self.model.score(asked, letters), 1e-3))

    def write(self, instruction: str) -> tuple[str, float]:
        return self._generate(self._prompt(WORDS[instruction]), _REPLY_TOKENS)

    def infer(self, scene: Scene) -> tuple[Finding, tuple[CitedKeyframe, ...]] | None:
        """An answer from facts and captions, if the model quotes some, and quotes them truly."""
        self.read(scene)
        told = {
            WORDS["shown"].format(start=round(k.start_s), end=round(k.end_s), caption=k.caption): k
            for k in captions.captions(scene, scene.window, _CAPTIONS)
        }
        self.facts = "\n".join([*told, self.facts])
        asked = self._prompt(WORDS["quoting"])
        (reply,) = self.model.generate([asked], _JSON_TOKENS, _Quoted.model_json_schema())
        try:
            quoted = _Quoted.model_validate_json(reply.text)
        except ValidationError:
            return None
        lines = [*map(words, quoted.lines)]
        given = [*map(words, (*told, *self._lines))]
        if not (all(line in given for line in lines) and is_positive(quoted.answer)):
            return None
        facts = tuple(f for line, each in self._lines.items() if words(line) in lines for f in each)
        keyframes = tuple(keyframe for line, keyframe in told.items() if words(line) in lines)
        surest = max((f.confidence for f in facts), default=captions.CONFIDENCE)
        found = Finding(quoted.answer.strip(), min(reply.confidence, surest), facts)
        return (found, keyframes) if facts or keyframes else None

    def replan(self, scene: Scene) -> tuple[Finding, Plan] | None:
        """The graph's answer to the model's plan, if it has one."""
        plan = self.plan(scene)
        if plan and (query := query_for(scene, plan)) and (found := execute(query)).text:
            return found, query.plan
        return None

    def plan(self, scene: Scene) -> Plan | None:
        """None if the reply is no plan."""
        predicates = dict.fromkeys(said.predicate for said in scene.outline.statements)
        self.prompt = WORDS["plan"].format(
            labels=", ".join(list(scene.labels)[:_MOST_WORDS]),
            predicates=", ".join(list(predicates)[:_MOST_WORDS]),
            question=self.question.text,
        )
        (reply,) = self.model.generate(
            [prompt((), self.prompt)], _JSON_TOKENS, Plan.model_json_schema()
        )
        try:
            return Plan.model_validate_json(reply.text)
        except ValidationError:
            return None

    def _prompt(self, instruction: str, opening: str = "") -> "Prompt":
        images = [frame.image for frame in self.frames]
        lines = [body(self.question, self.facts, self._style.examples)]
        if self._style.reason:
            thought, _ = self._generate(prompt(images, *lines, WORDS["reason"]), _REASONING_TOKENS)
            lines.append(WORDS["reasoning"].format(reasoning=thought))
        asked = prompt(images, *lines, instruction, opening=opening)
        self.prompt = str(asked)
        return asked

    def _generate(self, asked: "Prompt", max_tokens: int) -> tuple[str, float]:
        (reply,) = self.model.generate([asked], max_tokens)
        if not reply.text:
            raise ModelError(f"{self.model.name} gave an empty reply; ask again, or offer choices")
        return reply.text + CUT_OFF * reply.cut_off, reply.confidence
