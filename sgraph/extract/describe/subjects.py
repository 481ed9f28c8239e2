"""What the replies about one person or animal may mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sgraph.extract.describe.reading import LEAST_OFFERED, Guess, Reading, share
from sgraph.extract.picture.matching import POSES
from sgraph.graph import POSTURES
from sgraph.language import kinds
from sgraph.language.names import names, synonyms
from sgraph.language.naming import Namer
from sgraph.language.terms import PREPOSITIONS
from sgraph.models.profiles import log_odds
from sgraph.models.protocol import Completion

_SPELLINGS = {"seated": "sitting", "laying": "lying", "rug": "floor"}
# Without an object, these say nothing that the posture does not.
_NEED_OBJECT = (*POSTURES, "holding", "using", "wearing", "near", "in", "on")
_OTHERWISE_KNOWN = ("sitting on", "lying on", "falling", "colliding")
_SURE_SEAT = 0.7


def guesses(reading: Reading) -> Iterator[Guess]:
    yield from _postures(reading)
    for posture in ("lying", "sitting"):
        yield from _supports(reading, posture)
    yield from _among_rivals(_actions(reading))
    yield from _own_actions(reading)
    if reading.view.label in kinds.PEOPLE:
        yield from _among_rivals(_held(reading))
        yield from reading.colours(reading.replies["holding"])
        for text, probability in reading.replies["clothing"][:1]:
            if reading.namer.thing(text):
                evidence = {"model": log_odds(probability)}
                yield Guess("clothing", evidence, None, "clothing", text.lower())


def pictured_postures(reading: Reading) -> Iterator[Guess]:
    """From the embedding and the boxes alone, for someone whom the model has not been shown."""
    if reading.view.label in kinds.PEOPLE and reading.view.is_described:
        for posture in POSTURES:
            evidence = {"picture": reading.picture.posture(posture), **reading.view.shape()}
            yield Guess(f"pictured {posture}", evidence, None, posture, None, posture)


def action_evidence(reading: Reading, predicate: str, thing: str | None) -> dict[str, float]:
    words = f"{predicate} a {thing}" if thing else predicate
    evidence = {"picture": reading.picture.fit("action", words)}
    if thing:
        evidence |= {"thing": reading.picture.fit("thing", thing), "boxed": reading.boxed(thing)}
    return evidence


def activity(namer: Namer, phrase: str) -> tuple[str, str | None] | None:
    """A predicate and its object. Postures, supports and falls have better evidence than words."""
    if (action := namer.action(phrase)) is None:
        return None
    predicate, thing = action.predicate, action.thing.name if action.thing else None
    if thing and not _is_thing(thing):
        verb, _, last = predicate.rpartition(" ")
        predicate, thing = verb if verb and last in PREPOSITIONS else predicate, None
    if predicate in _OTHERWISE_KNOWN or (not thing and predicate in _NEED_OBJECT):
        return None
    return predicate, thing


def _among_rivals(offered: Iterable[Guess]) -> Iterator[Guess]:
    """A trumpet fits the picture of a trombone well, but less well than a trombone does."""
    scored = [(g, g.evidence["model"] + g.evidence["picture"]) for g in offered]
    for guess, score in scored:
        behind = max(score for _, score in scored) - score
        yield guess._replace(evidence=guess.evidence | {"behind": behind})


def _is_thing(name: str) -> bool:
    """Only boxes say who else is there, and only the whole frame what place this is."""
    return names().kinds.get(name) not in ("person", "place")


def _postures(reading: Reading) -> Iterator[Guess]:
    shares: dict[str, float] = defaultdict(float)
    for completions in (reading.replies["posture"], reading.replies["movement"]):
        for text, _ in completions:
            shares[_SPELLINGS.get(text, text)] += share(completions, text) / 2
    for posture in POSTURES:
        evidence = {"model": log_odds(shares[posture])}
        if reading.view.label in kinds.PEOPLE:
            evidence |= {"picture": reading.picture.posture(posture), **reading.view.shape()}
        yield Guess(posture, evidence, None, posture, None, posture)


def _supports(reading: Reading, posture: str) -> Iterator[Guess]:
    """Given the posture. A rug counts as the floor."""
    said = reading.replies[f"{posture}_on"]
    shares: dict[str, float] = defaultdict(float)
    for text, _ in said:
        if thing := reading.namer.thing(text):
            shares[_SPELLINGS.get(thing.name, thing.name)] += share(said, text)
    under = _seats_in_line(reading)
    agrees = under | ({"floor": not any(under.values())} if under else {})
    for name, given in shares.items():
        evidence = {
            "model": log_odds(given),
            "boxed": 2.0 * agrees[name] - 1 if name in agrees else 0.0,
        }
        if ways := [way for way in POSES[posture] if way.endswith(name)]:
            evidence["picture"] = reading.picture.lead("action", ways, POSES[posture])
        kind = "on floor" if name == "floor" else "on seat"
        yield Guess(kind, evidence, None, f"{posture} on", name, f"{posture} on the {name}")


def _seats_in_line(reading: Reading) -> dict[str, bool]:
    """The seats above or below the subject, and whether each is under them.

    The model says "bed" of anyone who lies in front of one. Their boxes know better.
    """
    assert reading.view.detection is not None
    subject = reading.view.detections[reading.view.detection]
    x, y = (subject.left + subject.right) / 2, (subject.top + subject.bottom) / 2
    under: dict[str, bool] = defaultdict(bool)
    for seat in reading.view.detections:
        is_in_line = seat.left < x < seat.right and seat.top < subject.bottom
        if seat.label in kinds.SEATS and seat.score >= _SURE_SEAT and is_in_line:
            is_above_legs = y < seat.bottom - (seat.bottom - seat.top) / 10
            under[reading.namer.label(seat.label)] |= is_above_legs
    return under


def _held(reading: Reading) -> Iterator[Guess]:
    offered = reading.things(reading.replies.get("held_word", ()))
    # "White towel" begins with no shipped name.
    for name, said in reading.things(reading.replies["holding"]).items():
        offered[name] = max(said, offered.get(name, said), key=lambda c: c.probability)
    hands = log_odds(share(reading.replies["holds"], "Yes"))
    for name, (text, probability) in offered.items():
        if name not in names().fixed and _is_thing(name):
            evidence = {"model": log_odds(probability), "hands": hands}
            evidence |= action_evidence(reading, "holding", name)
            yield Guess("holding", evidence, None, "holding", name, f"holding {text}")


def _actions(reading: Reading) -> Iterator[Guess]:
    pooled: dict[tuple[str, str | None], list[Completion]] = defaultdict(list)
    for completion in reading.replies["doing"]:
        if action := activity(reading.namer, completion.text):
            pooled[action].append(completion)
    for (predicate, thing), said in pooled.items():
        probability = sum(completion.probability for completion in said)
        if probability >= LEAST_OFFERED:
            evidence = {"model": log_odds(probability)} | action_evidence(reading, predicate, thing)
            yield Guess("doing", evidence, None, predicate, thing, said[0].text)


def _own_actions(reading: Reading) -> Iterator[Guess]:
    own = synonyms((*reading.vocabulary.actions, *reading.vocabulary.relations))
    for predicate, given in reading.own_shares("own_action", own).items():
        evidence = {"model": log_odds(given)}
        if (targets := reading.replies.get(f"relation:{predicate}")) is None:
            yield Guess("own", evidence, None, predicate, None, predicate)
        for name, (text, _) in reading.things(targets or ()).items():
            if _is_thing(name):
                yield Guess("own", evidence, None, predicate, name, f"{predicate} {text}")
