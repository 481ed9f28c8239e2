"""Entities, facts and events in the words that a viewer reads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from sgraph.graph.times import clip_time, length
from sgraph.graph.types import Entity, Event, Fact, Fall, Party, Statement, statement

_OUTCOMES = {
    "got_up": "got up",
    "still_down": "still down when the clip ended",
    "lost_from_view": "lost from view",
}


def display_names(entities: Sequence[Entity]) -> dict[str, str]:
    """By id: the label, with as much of the id as tells two of a kind apart."""
    counts = Counter(entity.label for entity in entities)

    def name(entity: Entity) -> str:
        if counts[entity.label] == 1:
            return entity.label
        spaced = entity.id.replace("_", " ")
        return spaced if entity.label in spaced else f"{entity.label} {entity.id}"

    return {entity.id: name(entity) for entity in entities}


def sentence(fact: Fact, names: dict[str, str] | None = None) -> str:
    """Without names, the fact as it is stored, so that its ids can be copied into a command."""
    if names is None:
        return Statement(fact.subject, fact.predicate, fact.object).verbatim()
    return str(statement(fact, names))


def account(event: Event, names: Mapping[str, str]) -> str:
    """The course of a fall, or who struck whom. Empty if nothing is known beyond the event."""
    if event.fall:
        return "; ".join(_course(event, event.fall, names))
    if event.kind not in ("collision", "near_miss"):
        return ""
    sides = {party.role: _party(party) for party in event.parties}
    for doer, verb in (("striker", "struck"), ("avoider", "avoided")):
        if doer in sides and verb in sides:
            return f"{sides[doer]} {verb} {sides[verb]}"
    return " and ".join(map(_party, event.parties))


def _course(event: Event, fall: Fall, names: Mapping[str, str]) -> Iterator[str]:
    before = " on ".join(filter(None, (fall.from_posture, _the(fall.from_place))))
    ways = (("from", before), ("onto", _the(fall.landed_on)))
    if moved := " ".join(f"{word} {what}" for word, what in ways if what):
        yield moved
    if fall.down_s is not None:
        least = "" if fall.outcome == "got_up" else "at least "
        yield f"down for {least}{length(fall.down_s)}"
    if fall.outcome:
        yield _OUTCOMES[fall.outcome]
    for arrival in fall.came:
        is_later = arrival.time_s > event.start_s
        when = f"came at {clip_time(arrival.time_s)}" if is_later else "was with them"
        yield f"{names.get(arrival.entity, arrival.entity)} {when}"


def _the(label: str | None) -> str | None:
    return label and f"the {label.replace('_', ' ')}"


def _party(party: Party) -> str:
    thing = _the(" ".join(filter(None, (party.colour, party.label or party.entity))))
    return f"{thing} heading {party.direction}" if party.direction else str(thing)
