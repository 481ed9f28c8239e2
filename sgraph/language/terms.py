"""Text as the terms that carry its meaning, and how alike two terms are."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import lemminflect
import numpy as np

from sgraph.language.names import COLOURS, names
from sgraph.models.embedder import Vectors, similarity

PREPOSITIONS = frozenset(
    "on in at to from with by of for off up down out over through across around along against "
    "toward towards into onto under behind near above beside inside outside".split()
)
DETERMINERS = frozenset("a an the some any his her their its my your our this that another".split())
# Words that say nothing about what is in a scene.
_FILLERS = DETERMINERS | frozenset(
    "be do have will would can could may might must shall should get go come make not no "
    "yes and or but if so than then there here these those it itself himself herself "
    "themselves one what which who whom whose where when why how whether i me we us you "
    "please tell say name know see show describe identify find want like wonder recall "
    "remember think guess choose select list answer question option choice true correct "
    "kind thing object item something anything everything somewhere anywhere stuff else "
    "other video clip footage recording scene shot film image frame view happen occur "
    "event action activity act perform engage busy involve done finish start begin end "
    "time moment point seem appear observe depict capture spot notice just also too very "
    "still ever again already all each every both either same such more most much many "
    "about as way back away able possible likely next first last while during total "
    "overall whole entire spend keep stay remain continue proceed manage decide try s es "
    "t d ll ve re m didn doesn isn wasn ok okay ".split()
)
_BEFORE_A_SIDE = frozenset("turn the go veer swerve look his her".split())
_AGE_AND_SEX = frozenset("man woman boy girl child baby".split())
_BEFORE_A_NOUN = DETERMINERS | {"what", "which"}
_PARTICLES = frozenset("on off up down out away back".split())
_WHOLE_WORDS = frozenset("she he him they them clothing ground".split())
_WORD = re.compile(r"[^\W_]+(?:/[^\W_]+)*")

MINOR = 0.3
"""The weight of a preposition: it tells two facts apart, but never rules one out."""
KIND = 0.85
"""How alike a thing and its kind are, such as car and vehicle."""
# MiniLM gives unrelated words a cosine of about 0.3, and synonyms 0.7 or more.
_UNRELATED, _SYNONYM = 0.35, 0.8
# Two different shipped names are known to differ, however close: open and close, cat and dog.
_DISTINCT = 0.35
_BROADER, _IMPLIED = 0.5, 0.7


class Term(NamedTuple):
    senses: tuple[str, ...]
    """More than one where the text offers alternatives, as in sofa/couch."""
    weight: float

    @property
    def is_person(self) -> bool:
        return kind_of(self.senses[0]) == "person"

    @property
    def is_topic(self) -> bool:
        """It says what a text is about. Nearly every fact has a person in it, so people do not."""
        return self.weight == 1 and not self.is_person

    @property
    def is_thing(self) -> bool:
        """A shipped object, or a word that cannot be a verb."""
        return (
            self.weight == 1
            and self.senses[0] not in _predicates()
            and (is_shipped(self) or not is_verb(self.senses[0]))
        )


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=50_000)
def lemma(word: str) -> str:
    """The base form. A word that could be either is a thing if we ship its name, else a verb."""
    if word in _FILLERS or word in _WHOLE_WORDS or word in names().objects:
        return word
    forms: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    things = [noun for noun in forms.get("NOUN", ()) if noun in names().objects]
    return next(iter((*things, *forms.get("VERB", ()), *forms.get("NOUN", ()), word)))


def is_verb(word: str) -> bool:
    return bool(lemminflect.getAllLemmas(word, "VERB"))


@cache
def _concepts() -> dict[tuple[str, ...], str]:
    """Every shipped phrase, as lemmas, with the concept that it stands for."""
    groups = names().relations | names().actions | names().objects
    spelled = {
        name: [tuple(map(lemma, words(text))) for text in group] for name, group in groups.items()
    }
    table = {phrase: " ".join(group[0]) for group in spelled.values() for phrase in group}
    table |= {(colour,): colour for colour in COLOURS}
    return table | {("gray",): "grey", ("color",): "colour", ("colour",): "colour"}


def concept(text: str) -> str | None:
    """The shipped concept that the whole of `text` says, if any."""
    return _concepts().get(tuple(map(lemma, words(text))))


@cache
def _kinds() -> dict[str, str]:
    kinds = {concept(name) or name: concept(kind) or kind for name, kind in names().kinds.items()}
    return kinds | dict.fromkeys(COLOURS, "colour")


def kind_of(sense: str) -> str | None:
    return _kinds().get(sense)


@lru_cache(maxsize=50_000)
def terms(text: str) -> tuple[Term, ...]:
    written = words(text)
    lemmas = _rejoin(
        [
            word
            if "/" in word or (word == "left" and lemma(before) in _BEFORE_A_SIDE)
            else lemma(word)
            for before, word in zip(["", *written], written, strict=False)
        ]
    )
    lemmas = [w for i, w in enumerate(lemmas) if not _is_light_verb(w, lemmas[i + 1 : i + 3])]
    concepts, found, index = _concepts(), [], 0
    while index < len(lemmas):
        length = next((n for n in (3, 2) if tuple(lemmas[index : index + n]) in concepts), 1)
        phrase = tuple(lemmas[index : index + length])
        index += len(phrase)
        if len(phrase) == 1 and _is_filler(phrase[0]):
            continue
        ways = [phrase] if len(phrase) > 1 else [(lemma(way),) for way in phrase[0].split("/")]
        senses = [
            concepts.get(way, way[0]) for way in ways if len(way) > 1 or not _is_filler(way[0])
        ]
        if senses == ["place"] and phrase == ("place",):
            senses.insert(
                index == 1 or lemmas[index - 2] in _BEFORE_A_NOUN, "put down"
            )  # a verb too
        if senses:
            minor = senses[0] in ("on", "in") or (
                phrase[0] in PREPOSITIONS and phrase not in concepts
            )
            found.append(Term(tuple(dict.fromkeys(senses)), MINOR if minor else 1.0))
    return tuple(dict.fromkeys(found))


def _is_light_verb(word: str, following: list[str]) -> bool:
    """ "Take a sip" only sips, and "turn green" is only green."""
    if word in ("turn", "become"):
        return bool(following) and following[0] in COLOURS
    does = len(following) == 2 and following[0] == "a" and (following[1],) in _concepts()
    return word in ("take", "give") and does and _concepts()[following[1],] in _predicates()


def could_be(asked: str, sense: str) -> bool:
    """Whether one word for a person may mean someone whom the graph calls by another."""
    return kind_of(sense) == "person" and not {asked, sense} <= _AGE_AND_SEX


def _is_filler(word: str) -> bool:
    return word in _FILLERS or (
        word.endswith("ly") and not lemminflect.getAllLemmas(word).keys() - {"ADV"}
    )


def _rejoin(lemmas: list[str]) -> list[str]:
    """Move a particle back to its verb: "turn the light off" reads as "turn off the light"."""
    for index, word in enumerate(lemmas):
        if word in _PARTICLES and not set(lemmas[index + 1 : index + 2]) - PREPOSITIONS - {"and"}:
            for verb in range(index - 2, max(index - 6, -1), -1):
                if (lemmas[verb], word) in _concepts():
                    return [
                        *lemmas[: verb + 1],
                        word,
                        *lemmas[verb + 1 : index],
                        *lemmas[index + 1 :],
                    ]
    return lemmas


def likeness(left: Sequence[str], right: Sequence[str]) -> Vectors:
    """How alike each sense on the left is to each on the right, from 0 to 1."""
    alike = np.clip((similarity(left, right) - _UNRELATED) / (_SYNONYM - _UNRELATED), 0, 0.95)
    shipped = _shipped()
    alike[np.outer([a in shipped for a in left], [b in shipped for b in right]) > 0] *= _DISTINCT
    alike[[a in PREPOSITIONS or a.isdigit() for a in left]] = 0
    alike[:, [b in PREPOSITIONS or b.isdigit() for b in right]] = 0
    lefts, rights = np.array(left, dtype=str)[:, None], np.array(right, dtype=str)[None]
    kinds = np.array([kind_of(a) or "" for a in left], dtype=str)[:, None]
    # A graph's "person" may well be the woman asked about; its "food" need not be a sandwich.
    alike = np.where(kinds == rights, np.where(kinds == "person", KIND, _BROADER), alike)
    for row, sense in enumerate(left):
        if implied := _implied().get(sense):
            alike[row, [b in implied for b in right]] = _IMPLIED
    alike[lefts == np.array([kind_of(b) or "" for b in right], dtype=str)[None]] = KIND
    # "The light" may be the traffic light.
    alike[
        lefts
        == np.array(
            [b.rpartition(" ")[2] if b in names().objects else "" for b in right], dtype=str
        )[None]
    ] = KIND
    alike[lefts == rights] = 1
    return alike.astype(np.float32)


@cache
def _implied() -> dict[str | None, set[str | None]]:
    return {concept(broad): set(map(concept, ways)) for broad, ways in names().implied.items()}


@cache
def _shipped() -> frozenset[str]:
    return frozenset(_concepts().values())


@cache
def _predicates() -> frozenset[str | None]:
    return frozenset(map(concept, names().actions | names().relations))


def is_shipped(term: Term) -> bool:
    return term.senses[0] in _shipped()
