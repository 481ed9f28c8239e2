"""Describing by forms: a model that takes no packed probes writes a sentence, and then JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.descriptions import Replies
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.describe.replies import fault_of, read
from sgraph.extract.describe.scenes import clauses
from sgraph.extract.describe.views import View
from sgraph.extract.observations import Look
from sgraph.graph import POSTURES
from sgraph.language import kinds
from sgraph.language.names import synonyms
from sgraph.language.naming import Namer
from sgraph.models.protocol import Completion, Model, Prompt, Reply

# The longest reply that the forms allow has about 400 characters.
_FORM_TOKENS = 256
_SENTENCE_TOKENS = 40

_Words = Annotated[str, Field(max_length=30)]


class _Subject(BaseModel, extra="forbid"):
    posture: Literal["standing", "walking", "sitting", "lying"]
    resting_on: Literal["nothing", "floor", "bed", "couch", "chair", "bench", "stairs", "other"]
    doing: _Words
    holding: _Words
    clothing: _Words

    def replies(self, view: View, sentence: Reply, confidence: float, namer: Namer) -> Replies:
        # A small model tells postures apart in its own words, but in JSON always says "standing".
        stated = _stated_posture(sentence.text, namer)
        posture, support = stated or (self.posture, None)
        share = sentence.confidence if stated else confidence
        # A reply's doubt is mostly about its wording, so what is left goes to no other posture.
        postures = [Completion(posture, share), Completion("", 1 - share)]
        on, sure = (support, share) if support else (self.resting_on, confidence)
        supports = [Completion(on, sure), Completion("", 1 - sure)]
        said = {"doing": self.doing}
        if view.label in kinds.PEOPLE:
            said |= {"holding": self.holding, "clothing": self.clothing, "holds": "Yes"}
        replies = {name: [Completion(text, confidence)] for name, text in said.items()}
        replies |= {"lying_on": supports, "sitting_on": supports}
        return replies | {"posture": postures, "movement": postures}


class _Scene(BaseModel, extra="forbid"):
    place: _Words
    things: list[_Words] = Field(max_length=6)
    on_ground: list[_Words] = Field(max_length=3)
    wet_ground: bool

    def replies(self, view: View, sentence: Reply, confidence: float, namer: Namer) -> Replies:
        said = {"place": [self.place], "contents": self.things, "litter": self.on_ground}
        replies = {}
        for key, texts in said.items():
            # The probabilities of two ways to say one thing would be added up.
            distinct = {thing.name: text for text in texts if (thing := namer.thing(text))}
            replies[key] = [Completion(text, confidence) for text in distinct.values()]
        replies["surface"] = [Completion("wet", confidence * self.wet_ground)]
        return replies | {"caption": [Completion(sentence.text, sentence.confidence)]}


@dataclass(frozen=True)
class FormDescriber:
    model: Model
    interpreter: Interpreter
    batch_size: int = 8

    def describe(
        self, views: Sequence[View], cache: OutputCache
    ) -> list[tuple[Look, Replies | None]]:
        subjects = iter(self._ask([view for view in views if view.label], _Subject, cache))
        scenes = iter(self._ask([view for view in views if not view.label], _Scene, cache))
        return [next(subjects if view.label else scenes) for view in views]

    def _ask(
        self, views: list[View], form: type[_Subject | _Scene], cache: OutputCache
    ) -> list[tuple[Look, Replies | None]]:
        schema = form.model_json_schema()

        def ask(new: list[View]) -> list[tuple[Reply, Reply]]:
            asked = [(view.crop(), *self._texts(view)) for view in new]
            first = [Prompt((crop, question)) for crop, question, _ in asked]
            sentences = self.model.generate(first, _SENTENCE_TOKENS)
            second = [
                Prompt((crop, f"{sentence.text}\n{request}"))
                for (crop, _, request), sentence in zip(asked, sentences, strict=True)
            ]
            return list(
                zip(sentences, self.model.generate(second, _FORM_TOKENS, schema), strict=True)
            )

        outputs = cache.through(
            views,
            lambda v: (self.model.name, v.frame.time_s, v.region, self._texts(v), schema),
            ask,
            lambda output: not fault_of(Reply(*output[1]), form),
        )
        looks = []
        for view, output in zip(views, outputs, strict=True):
            sentence, reply = (Reply(*part) for part in output)
            look, filled = read(reply, form, view.frame.time_s, "the answers")
            namer = self.interpreter.namer
            replies = filled.replies(view, sentence, reply.confidence, namer) if filled else None
            looks.append((look, replies))
        return looks

    def _texts(self, view: View) -> tuple[str, str]:
        """What asks for the sentence, and what for the form."""
        words, own = PROMPTS["form"], self.interpreter.vocabulary
        kind = "subject" if view.label else "scene"
        question, request = (
            words[key].format(who=view.label) for key in (f"{kind}_sentence", kind)
        )
        listed = synonyms((*own.objects, *own.actions, *own.relations))
        return question, request + (words["own"].format(words=", ".join(listed)) if listed else "")


def _stated_posture(sentence: str, namer: Namer) -> tuple[str, str | None] | None:
    """The first posture that a sentence names, with what it is on."""
    for words in clauses(sentence):
        for start, word in enumerate(words):
            if (verb := namer.action(word)) and verb.predicate in POSTURES:
                predicate, thing = namer.action(" ".join(words[start:])) or verb
                is_on = thing and predicate == f"{verb.predicate} on"
                return verb.predicate, thing.name if thing and is_on else None
    return None
