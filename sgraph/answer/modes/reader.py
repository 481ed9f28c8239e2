"""The model's part in an answer: it writes a plan, reads facts, or looks at frames."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from pydantic import ValidationError

from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes.prompt import LETTERS, WORDS, body, prompt, relevant, timeline
from sgraph.answer.plan import Plan
from sgraph.answer.types import Question, Style
from sgraph.errors import ModelError
from sgraph.graph import Fact, Window
from sgraph.graph.occurrences import cited
from sgraph.models.loading import is_capable, load_model, model_name
from sgraph.models.protocol import CHOOSE, Model, Prompt
from sgraph.video import Frame, Sampling, Video, frames_at, sample

CUT_OFF = " [cut off]"
_EVIDENCE_FRAMES = 2
_REPLY_TOKENS, _REASONING_TOKENS, _PLAN_TOKENS = 64, 192, 384
_MOST_WORDS = 80


class Reader:
    """A model that is named loads on first use. `loading_s` is how long that took."""

    def __init__(
        self,
        model: str | Model,
        question: Question,
        style: Style = Style(),
        video: Video | Callable[[], Video | None] | None = None,
    ) -> None:
        self._model, self.question, self._style, self._video = model, question, style, video
        self.frames: list[Frame] = []
        self.facts, self.prompt, self.loading_s = "", "", 0.0

    @cached_property
    def model(self) -> Model:
        started = time.perf_counter()
        loaded = load_model(self._model) if isinstance(self._model, str) else self._model
        self.loading_s = time.perf_counter() - started
        return loaded

    @cached_property
    def is_capable(self) -> bool:
        name = self._model if isinstance(self._model, str) else self._model.name
        # Settling `auto` takes seconds, so it is done only if it may pay.
        return is_capable(name) and is_capable(model_name(name))

    @cached_property
    def video(self) -> Video | None:
        return self._video() if callable(self._video) else self._video

    def read(self, scene: Scene, most: int) -> tuple[Fact, ...]:
        """Put facts into the prompt, and return them."""
        found = relevant(self.question, scene, most)
        self.facts = timeline(found, scene)
        return cited(found)

    def look(self, window: Window, facts: Sequence[Fact] = ()) -> None:
        """Show frames spread over the window, and some from the middle of the first facts."""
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
        asked = self._prompt(CHOOSE, WORDS["choice_opening"])
        letters = LETTERS[: len(self.question.choices)]
        return np.log(np.maximum(self.model.score(asked, letters), 1e-3))

    def write(self, instruction: str) -> tuple[str, float]:
        return self._generate(self._prompt(WORDS[instruction]), _REPLY_TOKENS)

    def plan(self, scene: Scene) -> Plan | None:
        """None if the reply is no plan."""
        predicates = dict.fromkeys(said.predicate for said in scene.outline.statements)
        self.prompt = WORDS["plan"].format(
            labels=", ".join(list(scene.labels)[:_MOST_WORDS]),
            predicates=", ".join(list(predicates)[:_MOST_WORDS]),
            question=self.question.text,
        )
        (reply,) = self.model.generate(
            [Prompt((self.prompt,))], _PLAN_TOKENS, Plan.model_json_schema()
        )
        try:
            return Plan.model_validate_json(reply.text)
        except ValidationError:
            return None

    def _prompt(self, instruction: str, opening: str = "") -> Prompt:
        images = [frame.image for frame in self.frames]
        lines = [body(self.question, self.facts, self._style.examples)]
        if self._style.reason:
            thought, _ = self._generate(prompt(images, *lines, WORDS["reason"]), _REASONING_TOKENS)
            lines.append(WORDS["reasoning"].format(reasoning=thought))
        asked = prompt(images, *lines, instruction, opening=opening)
        self.prompt = str(asked)
        return asked

    def _generate(self, asked: Prompt, max_tokens: int) -> tuple[str, float]:
        (reply,) = self.model.generate([asked], max_tokens)
        if not reply.text:
            raise ModelError(f"{self.model.name} gave an empty reply; ask again, or offer choices")
        return reply.text + CUT_OFF * reply.cut_off, reply.confidence
