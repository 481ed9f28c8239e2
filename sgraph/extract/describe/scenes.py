"""What the replies about a whole frame may mean."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sgraph.extract.describe.descriptions import Replies
from sgraph.extract.describe.reading import Guess, Reading, share
from sgraph.extract.describe.subjects import action_evidence, activity
from sgraph.language import kinds, wordnet
from sgraph.language.names import COLOURS, names, synonyms
from sgraph.language.terms import DETERMINERS, PREPOSITIONS, is_verb, words
from sgraph.models.profiles import log_odds

_SURE = 0.9
_LONG_CAPTION = 18
_STATES = ("open", "closed")
_CLAUSE_END = re.compile(r"[,.;:\n]| and | while | as | that | which | who ")


def guesses(reading: Reading) -> Iterator[Guess]:
    replies, picture = reading.replies, reading.picture
    for name, (text, probability) in reading.things(replies["place"]).items():
        if names().kinds.get(name) == "place":
            evidence = {"model": log_odds(probability), "picture": picture.fit("place", name)}
            yield Guess("place", evidence, name, "present", None, text)
            break
    contents = reading.things(replies["contents"])
    for name, (text, probability) in contents.items():
        if _is_scenery(reading, name):
            yield Guess("scenery", reading.evidence(probability, name), name, "present", None, text)
    yield from reading.colours(replies["contents"])
    yield from _ground(reading)
    yield from _states(reading, has_door="door" in contents)
    for name, given in reading.own_shares(
        "own_object", synonyms(reading.vocabulary.objects)
    ).items():
        yield Guess("own", {"model": log_odds(given)}, name, "present", None, name)
    yield from _captioned(reading, caption_of(replies))


def caption_of(replies: Replies) -> str:
    """A long one may have met the token limit, so it loses its last clause."""
    text = next((text for text, _ in replies.get("caption", ())), "")
    ends = [end.start() for end in _CLAUSE_END.finditer(text)]
    return text[: ends[-1]].rstrip(",") if ends and len(text.split()) >= _LONG_CAPTION else text


def clauses(sentence: str) -> list[list[str]]:
    return [words(clause) for clause in _CLAUSE_END.split(sentence)]


def _is_scenery(reading: Reading, name: str) -> bool:
    """Only the detector vouches for people, and a thing that it boxes needs no second mention."""
    listed = names().objects | synonyms(reading.vocabulary.objects)
    is_visible = name in listed or bool(wordnet.senses(name, "n"))
    is_thing = names().kinds.get(name) not in ("person", "place", "surface")
    return is_visible and is_thing and reading.boxed(name) < _SURE


def _ground(reading: Reading) -> Iterator[Guess]:
    is_street = any(d.label in kinds.CARS and d.score > _SURE for d in reading.view.detections)
    ground = "road" if is_street else "floor"
    for name, (text, probability) in reading.things(reading.replies["litter"]).items():
        if names().kinds.get(name) not in ("person", "place") and name != ground:
            yield Guess("litter", reading.evidence(probability, name), name, "on", ground, text)
    wet, dry = f"wet {ground}", f"dry {ground}"
    evidence = {
        "model": log_odds(reading.replies["surface"][0].probability),
        "picture": reading.picture.lead("thing", [wet], [dry]),
    }
    yield Guess("wet", evidence, ground, "wet", None, "wet")


def _states(reading: Reading, has_door: bool) -> Iterator[Guess]:
    """The model leans to yes, so a state is asked both ways round, and the difference counts."""
    for thing in (key.partition(":")[2] for key in reading.replies if key.startswith("open:")):
        if thing == "door" and not has_door:
            continue
        yes = {s: log_odds(share(reading.replies[f"{s}:{thing}"], "Yes")) for s in _STATES}
        for state, other in (_STATES, _STATES[::-1]):
            fit = reading.picture.lead("thing", [f"{state} {thing}"], [f"{other} {thing}"])
            evidence = {"model": yes[state] - yes[other], "picture": fit}
            yield Guess("state", evidence, reading.namer.label(thing), state, None, state)


def _captioned(reading: Reading, caption: str) -> Iterator[Guess]:
    """Each noun phrase is a thing. The -ing verbs are the first thing's, if it can act."""
    namer, actor = reading.namer, None
    actors = {"animal", "vehicle"}
    actors |= {"person" for d in reading.view.detections if d.label in kinds.PEOPLE}
    for clause in clauses(caption):
        verbs = [at for at in range(len(clause)) if _is_participle(clause, at)]
        joints = (at for at, word in enumerate(clause) if word in (*PREPOSITIONS, "is", "are"))
        for start, stop in pairwise(sorted({-1, *verbs, *joints, len(clause)})):
            action = activity(namer, " ".join(clause[start:])) if start in verbs else None
            if action and names().kinds.get(actor or "") in actors and clause[start] != "being":
                evidence = action_evidence(reading, *action)
                yield Guess("caption action", evidence, actor, *action, caption)
            # What comes before "of" is an amount or a view: a pile, a group, a close-up.
            if clause[stop : stop + 1] == ["of"] or clause[start : start + 1] == ["being"]:
                continue
            if thing := namer.thing(text := " ".join(clause[start + 1 : stop])):
                actor = actor or thing.name
                if _is_scenery(reading, thing.name):
                    evidence = {"picture": reading.picture.fit("thing", thing.name)}
                    yield Guess("caption thing", evidence, thing.name, "present", None, text)


def _is_participle(clause: list[str], at: int) -> bool:
    """In "a dining table" it is part of a name."""
    word, before = clause[at], clause[at - 1] if at else ""
    return word.endswith("ing") and is_verb(word) and before not in (*DETERMINERS, *COLOURS)
