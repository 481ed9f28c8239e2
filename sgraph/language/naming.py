"""The model's phrases into names: one for each thing, whatever else has been ingested."""

from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import lemminflect

from sgraph.graph import POSTURES
from sgraph.language.names import COLOURS, Synonyms, names, synonyms
from sgraph.language.terms import DETERMINERS, PREPOSITIONS, concept, is_verb, lemma, words
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.embedder import similarity

# Above this, MiniLM pairs are spellings and synonyms; below it come cousins such as cat and dog.
_SAME = 0.78
_VAGUE = frozenset(
    "object item thing something anything nothing none piece pair set part lot variety few bit "
    "image front side middle corner area background scene view setting process way hand head "
    "leg foot arm body back face room place it themselves himself herself other ".split()
)
_AMOUNTS = frozenset("piece pair slice bunch stack pile sheet set couple group type kind".split())
_NOT_ACTIONS = frozenset(
    "be see show appear engage seem locate position depict try get go have do".split()
)
_BESIDE = (("in", "front", "of"), ("next", "to"), ("near",), ("by",), ("beside",))


class Thing(NamedTuple):
    name: str
    colour: str | None = None


class Action(NamedTuple):
    predicate: str
    thing: Thing | None


class _Table:
    def __init__(self, *groups: Synonyms) -> None:
        said = {text: name for group in groups for name, texts in group.items() for text in texts}
        self._texts, self._names = list(said), list(said.values())
        self.exact = {_lemmas(text): name for text, name in said.items()}

    def nearest(self, text: str) -> str | None:
        alike = similarity([text], self._texts)[0]
        return self._names[alike.argmax()] if alike.max() >= _SAME else None


class Namer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._own_objects = synonyms(vocabulary.objects)
        self._objects = _Table(names().objects, self._own_objects)
        own = synonyms((*vocabulary.relations, *vocabulary.actions))
        self._predicates = _Table(names().relations, names().actions, own)
        self.thing = lru_cache(maxsize=20_000)(self._thing)
        self.action = lru_cache(maxsize=20_000)(self._action)

    def label(self, detected: str) -> str:
        """The name for a detector's label."""
        return self._objects.exact.get(_lemmas(detected), detected)

    def _thing(self, phrase: str) -> Thing | None:
        """ "A pair of white shoes on the mat" is a shoe, and white."""
        said = [word.split("/")[0] for word in words(phrase)]
        if name := self._objects.exact.get(tuple(map(lemma, said))):
            return self._named(name, None)
        if "of" in said and lemma(said[said.index("of") - 1]) in _AMOUNTS:
            said = said[said.index("of") + 1 :]
        said = [w for w in takewhile(lambda w: w not in PREPOSITIONS, said) if w not in DETERMINERS]
        said = list(takewhile(lambda word: not _is_aside(word, said), said))
        colour = next((word for word in said[:-1] if word in COLOURS), None)
        lemmas = tuple(map(lemma, said))
        for start in range(len(said)):
            if name := self._objects.exact.get(lemmas[start:]):
                return self._named(name, colour)
        if not said or not (head := _noun(said[-1])):
            return None
        return self._named(self._objects.nearest(head) or head, colour)

    def _named(self, name: str, colour: str | None) -> Thing | None:
        if name in self._own_objects:
            return Thing(name, colour)
        if names().kinds.get(name) == "person":
            name = "person"  # A model's guess at age or sex is no part of anyone's identity.
        return None if name in _VAGUE else Thing(name, colour)

    def _action(self, phrase: str) -> Action | None:
        """ "Seated in a blue armchair" is sitting on a chair."""
        said = words(phrase)
        while said and lemma(said[0]) == "be":
            said = said[1:]
        if not said:
            return None
        lemmas = tuple(map(lemma, said))
        length = next(
            (n for n in range(min(5, len(said)), 0, -1) if lemmas[:n] in self._predicates.exact), 0
        )
        predicate = self._predicates.exact[lemmas[:length]] if length else self._new_verb(said[0])
        if predicate is None:
            return None
        rest = said[length or 1 :]
        for beside in _BESIDE:
            if tuple(rest[: len(beside)]) == beside:
                return (
                    Action("near", thing)
                    if (thing := self.thing(" ".join(rest[len(beside) :])))
                    else None
                )
        joints = list(takewhile(lambda word: word in PREPOSITIONS, rest))
        thing = self.thing(" ".join(rest[len(joints) :]))
        if thing and joints and joints[-1] not in ("up", "down", "out", "of"):
            resting = (
                predicate in POSTURES
                and joints[-1] == "in"
                and names().kinds.get(thing.name) == "furniture"
            )
            predicate += " on" if resting else f" {joints[-1]}"
        return Action(predicate, thing)

    def _new_verb(self, word: str) -> str | None:
        bases = lemminflect.getAllLemmas(word, "VERB").get("VERB", ())
        if not bases or bases[0] in _NOT_ACTIONS:
            return None
        ongoing = str(lemminflect.getInflection(bases[0], "VBG")[0])
        return self._predicates.nearest(ongoing) or ongoing


@lru_cache(maxsize=4)
def namer_for(vocabulary: Vocabulary) -> Namer:
    return Namer(vocabulary)


def _is_aside(word: str, said: list[str]) -> bool:
    """A participle after its noun, as in "a television mounted", is no part of the name."""
    index = said.index(word)
    joined = index and not concept(" ".join(said[index : index + 2]) if said[index + 1 :] else "")
    return bool(
        joined and word.endswith(("ing", "ed")) and is_verb(word) and _noun(said[index - 1])
    )


def _noun(word: str) -> str | None:
    forms: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    if "ADJ" in forms or word in COLOURS or len(word) < 3 or not word.isalpha():
        return None
    return forms["NOUN"][0] if "NOUN" in forms else None if forms else word


def _lemmas(text: str) -> tuple[str, ...]:
    return tuple(map(lemma, words(text)))
