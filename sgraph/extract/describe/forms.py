"""Describing by forms: a model that takes no packed probes answers them all in one JSON reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.interpreting import Interpreter, Replies
from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.describe.replies import fault_of, read
from sgraph.extract.describe.views import View
from sgraph.extract.observations import Look
from sgraph.graph import POSTURES
from sgraph.language import kinds
from sgraph.language.names import synonyms
from sgraph.language.naming import Namer
from sgraph.models.protocol import Completion, Model, Prompt, Reply

# The longest reply that the forms allow has about 400 characters.
_MAX_TOKENS = 256

_Words = Annotated[str, Field(max_length=30)]


class _Subject(BaseModel, extra="forbid"):
    posture: Literal["standing", "walking", "sitting", "lying"]
    resting_on: Literal["nothing", "floor", "bed", "couch", "chair", "bench", "stairs", "other"]
    doing: _Words
    holding: _Words
    clothing: _Words

    def replies(self, view: View, confidence: float, namer: Namer) -> Replies:
        # The other postures share what is left, but never outweigh the one that was chosen.
        other = min((1 - confidence) / (len(POSTURES) - 1), confidence / 2)
        postures = [Completion(p, confidence if p == self.posture else other) for p in POSTURES]
        said = {"lying_on": self.resting_on, "sitting_on": self.resting_on, "doing": self.doing}
        if view.label in kinds.PEOPLE:
            said |= {"holding": self.holding, "clothing": self.clothing, "holds": "Yes"}
        replies = {name: [Completion(text, confidence)] for name, text in said.items()}
        return replies | {"posture": postures, "movement": postures}


class _Scene(BaseModel, extra="forbid"):
    place: _Words
    things: list[_Words] = Field(max_length=6)
    on_ground: list[_Words] = Field(max_length=3)
    wet_ground: bool

    def replies(self, view: View, confidence: float, namer: Namer) -> Replies:
        said = {"place": [self.place], "contents": self.things, "litter": self.on_ground}
        replies = {}
        for key, texts in said.items():
            # The probabilities of two ways to say one thing would be added up.
            distinct = {thing.name: text for text in texts if (thing := namer.thing(text))}
            replies[key] = [Completion(text, confidence) for text in distinct.values()]
        return replies | {"main": [], "surface": [Completion("wet", confidence * self.wet_ground)]}


@dataclass(frozen=True)
class FormDescriber:
    model: Model
    interpreter: Interpreter
    batch_size: int = 8

    def describe(self, views: Sequence[View], cache: OutputCache) -> list[Look]:
        subjects = iter(self._ask([view for view in views if view.label], _Subject, cache))
        scenes = iter(self._ask([view for view in views if not view.label], _Scene, cache))
        return [next(subjects if view.label else scenes) for view in views]

    def _ask(
        self, views: list[View], form: type[_Subject | _Scene], cache: OutputCache
    ) -> list[Look]:
        schema = form.model_json_schema()
        outputs = cache.through(
            views,
            lambda view: (
                self.model.name,
                view.frame.time_s,
                view.region,
                self._text(view),
                schema,
            ),
            lambda new: self.model.generate(
                [Prompt((view.crop(), self._text(view))) for view in new], _MAX_TOKENS, schema
            ),
            lambda output: not fault_of(Reply(*output), form),
        )
        looks = []
        for view, reply in zip(views, (Reply(*output) for output in outputs), strict=True):
            look, filled = read(reply, form, view.frame.time_s, "the answers")
            if filled:
                replies = filled.replies(view, reply.confidence, self.interpreter.namer)
                seen = self.interpreter.sighting(view, replies)
                look = look._replace(sightings=(seen,))
            looks.append(look)
        return looks

    def _text(self, view: View) -> str:
        words, own = PROMPTS["form"], self.interpreter.vocabulary
        text: str = words["subject"].format(who=view.label) if view.label else words["scene"]
        listed = synonyms((*own.objects, *own.actions, *own.relations))
        return text + (words["own"].format(words=", ".join(listed)) if listed else "")
