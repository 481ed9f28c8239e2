"""What a noun or a verb phrase means, and how well one person's word fits another's.

The user's vocabulary decides first, then the shipped names and paraphrases, then WordNet, and last
an embedding.
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import lemminflect

from sgraph.language import wordnet
from sgraph.language.names import COLOURS, names
from sgraph.language.paraphrases import Table, answering
from sgraph.language.terms import DETERMINERS, PREPOSITIONS, concept, is_verb, kind_of, lemma, words
from sgraph.models.embedder import similarity

_TABLE: dict[str, Any] = tomllib.loads(
    files(__package__).joinpath("meanings.toml").read_text("utf-8")
)


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.replace("\n", " ").split(", "))


FEMALE, MALE, YOUNG, PLAIN, CARED_FOR, DETECTED = (
    _listed(_TABLE[key]) for key in ("female", "male", "young", "plain", "cared_for", "detected")
)
BEING, STAFF = _listed(_TABLE["being"]), _listed(_TABLE["staff"])
RIVALS = {verb: group for group in map(_listed, _TABLE["rivals"]) for verb in group}
STATES = _listed(_TABLE["states"]) | {""}
"""Being somewhere, which has no verb, is a state too."""
CHANGES: dict[str, str] = _TABLE["changes"]
PLACES = {way: name for name, ways in _TABLE["places"].items() for way in _listed(ways)}
_SHADES = {colour: colour for colour in COLOURS} | {
    shade: colour for colour, shades in _TABLE["colours"].items() for shade in _listed(shades)
}
_PRONOUNS = frozenset("he him his himself she her hers herself they them their themselves".split())
ANYONE = frozenset("someone somebody anyone anybody everyone everybody nobody noone".split())
ANYONE |= {"no one", "no-one", "any one", "some one"}
_ANYTHING = frozenset(
    "what whats whos which who whom whose whoever whatever it that those these one ones "
    "something anything "
    "everything nothing none thing things object objects item items stuff".split()
)
_EMPTY = DETERMINERS | {"be", "someone", "something", "somewhere", "their", "s"}
_JOINING = PREPOSITIONS | {word for way in PLACES for word in way.split()}
# MiniLM gives common synonyms a cosine of 0.7 or more, and rarer ones less.
_ALIKE, _RARE = 0.7, 0.55
# One letter in five may differ.
_SPELT = 0.8


class Fit(IntEnum):
    """How a graph's word answers to the one asked."""

    NONE = 0
    ALIKE = 1
    """It may be the same."""
    BROADER = 2
    """It says less, as "vehicle" does of a car."""
    NARROWER = 3
    SYNONYM = 4
    SAME = 5


class Action(NamedTuple):
    """A predicate taken apart. "Seated in" is the verb "seat", named "sit", with the link "in"."""

    verb: str = ""
    name: str = ""
    link: str = ""
    rest: tuple[str, ...] = ()
    phrase: str = ""
    """All of it, with the verb in its base form."""


def sex(text: str) -> str:
    said = {text.lower(), *noun(text).split()}
    return "female" if said & FEMALE else "male" if said & MALE else ""


def is_anything(text: str) -> bool:
    """As "it", "what" and "which thing" are."""
    return _ANYTHING.issuperset(words(text))


def is_finite(text: str) -> bool:
    """As "got up" is, and neither "getting up" nor "on his feet"."""
    first = next(iter(words(text)), "")
    return is_verb(first) and first not in _JOINING and not first.endswith("ing")


def is_pronoun(text: str) -> bool:
    return text.lower() in _PRONOUNS


@lru_cache(maxsize=20_000)
def noun(text: str) -> str:
    """In lower case and the singular, without articles."""
    *before, head = [word for word in words(text) if word not in DETERMINERS] or [""]
    if head not in names().objects:
        plural = head.endswith(("s", "men")) or not wordnet.senses(head, "n")
        bases = lemminflect.getAllLemmas(head, "NOUN").get("NOUN", ()) if plural else ()
        stem = head.removesuffix("s")
        head = next((b for b in bases if b != head), stem if wordnet.senses(stem, "n") else head)
    return " ".join([*before, "person" if head == "people" else head])


@lru_cache(maxsize=20_000)
def kind(text: str) -> str | None:
    """The shipped kind of a noun, such as "vehicle" for an ambulance."""
    said = noun(text.split("/")[0])
    if said in FEMALE | MALE | PLAIN | CARED_FOR or said.rpartition(" ")[2] in STAFF:
        return "person"
    if broad := [name for name in ("person", "place") if said in answering(name, "nouns")]:
        return broad[0]
    if (name := concept(said)) in _things():
        return kind_of(name or "")
    if not wordnet.senses(said, "n"):
        return kind(said.rpartition(" ")[2]) if " " in said else None
    if _usual(said)[0].topic == wordnet.PERSON:
        return "person"
    known = _first_senses()
    above = [known[id] for sense in _usual(said) for id in (sense.id, *sense.above) if id in known]
    return next(filter(None, above), "food" if _usual(said)[0].topic == wordnet.FOOD else None)


def is_person(text: str) -> bool:
    return kind(text) == "person"


def may_be_person(text: str) -> bool:
    """Also of a word that can be a thing too, such as "cleaner", and of an unknown word."""
    said = noun(text).rpartition(" ")[2]
    if is_person(text) or concept(said):
        return is_person(text)
    senses = wordnet.senses(said, "n")
    return not senses or any(sense.topic == wordnet.PERSON for sense in senses[:2])


def deeds(role: str, table: Literal["doers", "likely_doers"]) -> list[str]:
    """What someone does who is named for it, as a cyclist or a cleaner is."""
    head = role.rpartition(" ")[2]
    for name in (head, *sorted(answering(role, "nouns"))):
        if name in _TABLE[table]:
            return list(_TABLE[table][name])
    stems = (head[:-2], head[:-1], head[:-3]) if head.endswith("er") else ()
    return [stem for stem in stems if wordnet.senses(stem, "v")][:1]


def colours(text: str) -> set[str]:
    return {_SHADES[word] for word in words(text) if word in _SHADES}


@cache
def _things() -> frozenset[str | None]:
    return frozenset(map(concept, names().objects))


def is_shipped_thing(text: str) -> bool:
    return concept(noun(text)) in _things()


@cache
def _first_senses() -> dict[int, str | None]:
    """The usual WordNet sense of each shipped name, with the name's kind."""
    found = ((wordnet.senses(name, "n"), kind) for name, kind in names().kinds.items())
    return {senses[0].id: concept(kind) for senses, kind in found if senses}


def _usual(said: str) -> list[wordnet.Sense]:
    """The senses on one topic: that of the first, but a "ward" or a "hob" is seldom a person."""
    senses = wordnet.senses(said, "n")
    topics = [sense.topic for sense in senses[:2] if sense.topic != wordnet.PERSON]
    return [sense for sense in senses if sense.topic == next(iter(topics), wordnet.PERSON)]


@lru_cache(maxsize=20_000)
def action(text: str) -> Action:
    written = [word for word in words(text) if lemma(word) not in _EMPTY]
    if " ".join(written) in PLACES or (_JOINING.issuperset(written) and written != ["close"]):
        return Action(link=_link(written), phrase=" ".join(written))
    said = [_verb(written[0]), *written[1:]]
    # "Putting something on" a table is not "putting on".
    lengths = () if words(text)[1:2] == ["something"] else (3, 2)
    length = next((n for n in lengths if len(said) >= n and concept(" ".join(said[:n]))), 1)
    name = concept(" ".join(said[:length]))
    if kind_of(name or "") or name is None:
        name = "put down" if said[0] == "place" else said[0]
    joints = [word for word in said[length:] if word in _JOINING]
    rest = tuple(word for word in said[length:] if word not in joints and word != "back")
    return Action(said[0], name, _link(joints), rest, " ".join(said))


def _verb(word: str) -> str:
    bases = lemminflect.getAllLemmas(word, "VERB").get("VERB", ())
    stem = word.removesuffix("ing").removesuffix("ed")  # for a rare verb, such as "hoovering"
    return next(iter(bases), stem if wordnet.senses(stem, "v") else word)


def _link(joints: Sequence[str]) -> str:
    tails = (" ".join(joints[start:]) for start in range(len(joints)))
    return next((PLACES[tail] for tail in tails if tail in PLACES), " ".join(joints[-1:]))


class Lexicon:
    """`own` holds the user's names, each with the other ways to say it."""

    def __init__(self, own: Mapping[str, Sequence[str]] = {}) -> None:
        self._nouns = {noun(way): noun(name) for name, ways in own.items() for way in ways}
        self._verbs = {action(way): action(name) for name, ways in own.items() for way in ways}

    def is_own(self, text: str) -> bool:
        return noun(text) in self._nouns or action(text) in self._verbs

    def nouns(self, asked: str, labels: Sequence[str]) -> dict[str, Fit]:
        """The labels that fit a noun best. Either may offer alternatives, as in sofa/couch."""
        ways = [self._nouns.get(noun(way), noun(way)) for way in asked.split("/")]
        fits = {
            label: max(_noun_fit(way, noun(part)) for way in ways for part in label.split("/"))
            for label in labels
        }
        best = max(fits.values(), default=Fit.NONE)
        if best == Fit.NONE:
            if spelt := _misspelt(asked, labels):
                return dict.fromkeys(spelt, Fit.SYNONYM)
            return dict.fromkeys(_alike(asked, labels), Fit.ALIKE)
        # A graph that tells bowls from plates is taken at its word, but a kind covers them all.
        is_kind = best >= Fit.NARROWER and kind(asked) == concept(ways[0])
        least = Fit.NARROWER if is_kind or best == Fit.SYNONYM else best
        return {label: fit for label, fit in fits.items() if fit >= least}

    def verbs(self, asked: Action, offered: Iterable[Action]) -> set[Action]:
        """Those that say the same, or say it more exactly."""
        asked, verbs = self._verbs.get(asked, asked), [other for other in offered if other.verb]
        implied = {asked.name, *_implied().get(asked.name, ())}
        # WordNet's synonyms are loose, so they count only where the graph has no nearer word.
        return (
            {other for other in verbs if other.name in implied}
            or {other for other in verbs if says(asked.phrase, other.phrase)}
            or {other for other in verbs if not differ(asked, other) and _is_a_way_to(asked, other)}
        )


def says(asked: str, stated: str, table: Table = "verbs") -> bool:
    """Whether a graph's phrase is a listed paraphrase of a question's, or a sign of it."""
    return not answering(_plain(asked)[0], table).isdisjoint(_plain(stated))


@lru_cache(maxsize=20_000)
def _plain(text: str) -> tuple[str, str]:
    """A phrase as the paraphrases are written, and the same with its verb's shipped name."""
    said = action(text)
    verb, *rest = said.phrase.split() or [""]
    rest = [noun(word) if word in said.rest else word for word in rest]
    return " ".join([verb, *rest]), " ".join([said.name, *(w for w in rest if w in said.rest)])


def differ(asked: Action, offered: Action) -> bool:
    """Rivals do, and so do two shipped names, however alike they sound."""
    are_shipped = all(
        concept(x.name) and concept(x.name) not in _things() for x in (asked, offered)
    )
    is_exact = are_shipped and asked.phrase.startswith(asked.name) and not asked.rest
    return asked.name != offered.name and (is_exact or offered.name in RIVALS.get(asked.name, ()))


def _is_a_way_to(asked: Action, offered: Action) -> bool:
    if asked.verb == offered.verb:
        return asked.link == offered.link or not (asked.link and offered.link)
    ours, theirs = _verb_senses(asked), _verb_senses(offered)
    return max(_related(ours[:1], theirs), _related(ours[:2], theirs[:2])) >= Fit.NARROWER


def _verb_senses(said: Action) -> Sequence[wordnet.Sense]:
    """Those of "call out" if WordNet has it, and else those of "call"."""
    parts = said.phrase.split()
    found = (wordnet.senses(" ".join(parts[:length]), "v") for length in (3, 2, 1))
    return next(filter(None, found), ())


def paraphrases(asked: str, offered: Sequence[str]) -> list[float]:
    """How alike two actions sound, from 0 to 1. In a sentence MiniLM tells a paraphrase from
    another action four times in five, and as bare verbs hardly better than by chance."""

    def sentence(text: str) -> str:
        first, *rest = action(text).phrase.split() or [""]
        ongoing = lemminflect.getInflection(first, "VBG")[0] if action(text).verb else first
        return " ".join(["someone is", ongoing, *rest])

    return list(similarity([sentence(asked)], [*map(sentence, offered)])[0]) if offered else []


def covers(asked: str, label: str) -> bool:
    return _noun_fit(asked, label) >= Fit.NARROWER


def _misspelt(asked: str, labels: Sequence[str]) -> list[str]:
    """Labels that are spelt nearly as a word that is in no dictionary."""
    said = noun(asked)
    if wordnet.senses(said, "n") or lemminflect.getAllLemmas(said):
        return []
    return [x for x in labels if get_close_matches(said, [noun(x)], cutoff=_SPELT)]


def _alike(asked: str, labels: Sequence[str]) -> list[str]:
    """Labels that mean nearly the same. Two shipped names are known to differ."""
    rivals = [label for label in labels if not (concept(noun(asked)) and concept(noun(label)))]
    head = noun(asked).rpartition(" ")[2]
    cosines = zip(rivals, similarity([asked], rivals)[0] if rivals else (), strict=True)
    is_rare = not concept(head)
    return [x for x, near in cosines if near >= (_RARE if is_rare and not concept(x) else _ALIKE)]


@lru_cache(maxsize=100_000)
def _noun_fit(asked: str, label: str) -> Fit:
    if asked.replace(" ", "") == label.replace(" ", ""):
        return Fit.SAME
    ours, theirs = concept(asked), concept(label)
    if (ours and ours == theirs) or label in answering(asked, "nouns"):
        return Fit.SYNONYM
    if ours and (ours == kind(label) or theirs in _implied().get(ours, ())):
        return Fit.NARROWER
    if theirs and theirs == kind(asked):
        return Fit.BROADER
    if " " in label and _noun_fit(asked, label.rpartition(" ")[2]) >= Fit.NARROWER:
        return Fit.NARROWER
    fit = _related(_usual(asked), _usual(label))
    if ours and theirs and fit != Fit.SYNONYM:  # A couch is a bed only in a rare sense.
        fit = (
            Fit.NARROWER if _related(_usual(asked), _usual(label)[:1]) == Fit.NARROWER else Fit.NONE
        )
    if fit:
        return fit
    is_compound = " " in asked and _noun_fit(asked.rpartition(" ")[2], label) >= Fit.NARROWER
    return Fit.BROADER if is_compound else Fit.NONE


def _related(asked: Sequence[wordnet.Sense], offered: Sequence[wordnet.Sense]) -> Fit:
    ours, theirs = ({sense.id for sense in senses} for senses in (asked, offered))
    if ours & theirs:
        return Fit.SYNONYM
    if any(ours & sense.above for sense in offered):
        return Fit.NARROWER
    return Fit.BROADER if any(theirs & sense.above for sense in asked) else Fit.NONE


@cache
def _implied() -> dict[str | None, set[str | None]]:
    return {concept(broad): set(map(concept, ways)) for broad, ways in names().implied.items()}
