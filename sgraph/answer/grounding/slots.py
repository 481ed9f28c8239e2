"""Filling a pattern's object and links from an occurrence, or from other facts of its time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sgraph.answer.grounding import places
from sgraph.answer.grounding.details import Referent
from sgraph.answer.grounding.places import HANDLING, UPRIGHT, placing, rests, satisfies
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.plan import Thing
from sgraph.graph import SEEN, Entity, Fact
from sgraph.graph.occurrences import Occurrence, cited
from sgraph.language.meaning import STATES, Action, action, kind, noun


class Match(NamedTuple):
    occurrence: Occurrence
    asked: tuple[Entity, ...] = ()
    unchecked: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    support: tuple[Fact, ...] = ()
    """Facts beside the occurrence's own: those of links, relative clauses and conditions."""

    def plus(self, referent: Referent, is_asked: bool = False) -> "Match":
        return Match(
            self.occurrence,
            (*self.asked, referent.entity) if is_asked else self.asked,
            self.unchecked + referent.unchecked,
            self.doubts + referent.doubts,
            self.support + referent.facts,
        )

    def granting(self, said: str, *, doubt: bool) -> "Match":
        return self.plus(Referent(self.occurrence.subject).granting(said, doubt=doubt))


def stated(matches: Iterable[Match]) -> list[Match]:
    return [match for match in matches if match.occurrence.confidence >= SEEN]


def evidence(matches: Sequence[Match]) -> tuple[Fact, ...]:
    support = (fact for match in matches for fact in match.support)
    return tuple(dict.fromkeys((*cited(match.occurrence for match in matches), *support)))


@dataclass(frozen=True, eq=False)
class Slot:
    """A pattern's subject, object or link, with the entities that can fill it. None is any."""

    preposition: str
    thing: Thing
    referents: dict[str, Referent] | None
    is_setting: bool = False
    """It is a room or the like, in which all takes place unless the graph says otherwise."""

    @property
    def way(self) -> str:
        return action(self.preposition).link

    @property
    def said(self) -> str:
        return f"{self.preposition} {self.thing.name}".strip()

    @cached_property
    def entities(self) -> list[Entity]:
        return [referent.entity for referent in (self.referents or {}).values()]

    @cached_property
    def labels(self) -> set[str]:
        return {entity.label for entity in self.entities}

    def allows(self, label: str | None) -> bool:
        return self.referents is None or label in self.labels

    def filled_by(self, entity: Entity | None) -> Referent | None:
        if entity is None:
            return None
        return Referent(entity) if self.referents is None else self.referents.get(entity.id)


def fill(scene: Scene, match: Match, slots: Sequence[Slot]) -> list[Match]:
    """Every way to fill the slots. One of them may take the occurrence's own object."""
    o = match.occurrence
    said = action(o.predicate)
    takers = [slot for slot in slots if _takes(slot, o)]
    own = min(takers, key=lambda slot: slot.referents is None, default=None)
    found = [match]
    for slot in slots:
        if slot is own and (referent := slot.filled_by(o.object)):
            found = [each.plus(referent, slot.thing.asked) for each in found]
        elif slot.is_setting:
            is_shown = any(not r.unchecked for r in (slot.referents or {}).values())
            found = found if is_shown else [each.granting(slot.said, doubt=False) for each in found]
        elif noun(slot.thing.name) not in map(noun, said.rest):  # as in "washing hands"
            if _is_unsaid(slot, own, said):
                found = [each.granting(slot.said, doubt=True) for each in found]
                continue
            complete = _by_surroundings if slot.way else _without_object
            found = [filled for each in found for filled in complete(scene, each, slot)]
    return found


def _is_unsaid(slot: Slot, own: Slot | None, said: Action) -> bool:
    """A fact has one object, so "drinking from a cup" cannot say what was drunk."""
    is_contents = said.link == "from" and kind(slot.thing.name) in ("liquid", "food")
    return not (slot.way or slot.thing.asked) and bool(is_contents or (own and own.way))


def _takes(slot: Slot, o: Occurrence) -> bool:
    said = action(o.predicate)
    if slot.way and slot.referents is None and not said.link and said.name in HANDLING:
        return False  # In "what did she put it on?", the open slot is not what was put.
    if said.name == "fall":  # One trips on a rug as well as over it.
        return slot.filled_by(o.object) is not None
    conflicts = placing(slot.way) and placing(o.predicate) and not satisfies(o, slot.way)
    return slot.filled_by(o.object) is not None and not conflicts


def _without_object(scene: Scene, match: Match, slot: Slot) -> list[Match]:
    """ "Drinking" may be drinking tea, and "holding a cup" may be all one predicate."""
    o, said = match.occurrence, action(match.occurrence.predicate)
    if slot.referents is None and not slot.thing.asked and said.link:  # "putting something on"
        return [match]
    if o.object or not scene.moves(o.subject.label) or (slot.thing.asked and not said.rest):
        return []
    if slot.thing.asked:
        return [match.plus(Referent(Entity(id="-", label=" ".join(said.rest))), True)]
    return [match if slot.referents is None else match.granting(slot.said, doubt=True)]


def _by_surroundings(scene: Scene, match: Match, slot: Slot) -> list[Match]:
    o, way, is_asked = match.occurrence, slot.way, slot.thing.asked
    name, around = action(o.predicate).name, places.surroundings(scene, o, way)
    placed = o.parties[-1:] if name in HANDLING else o.parties
    theirs = [
        x
        for x in places.with_converses(around)
        if x.subject in placed and x.object not in o.parties
    ]
    resting = [x for x in theirs if rests(x)]
    if way == "from" and (resting or is_asked or name == "fall"):
        fitting = resting
    elif way in ("to", "from") or not placing(way):  # Any dealings with it will do.
        fitting = [x.reversed(x.predicate) if x.object in o.parties else x for x in around]
        fitting = [x for x in fitting if x.object not in o.parties]
    else:
        fitting = [x for x in theirs if satisfies(x, way)]
    # What lasts, lasts in a place only for as long as one is there.
    is_cut = name in STATES and way in ("on", "in")
    filled = [
        match._replace(occurrence=o.within(x.span) if is_cut else o).plus(
            referent._replace(facts=referent.facts + x.facts), is_asked
        )
        for x in fitting
        if (referent := slot.filled_by(x.object))
    ]
    if filled or is_asked:
        return filled
    if slot.referents is None:
        return [match]
    # One rests on one thing at a time, and falls from a seat or from one's feet.
    is_known = bool(slot.referents) or kind(slot.thing.name) == "furniture"
    is_elsewhere = way in ("on", "in", "from") and is_known and (resting or rests(o))
    was_up = (
        way == "from"
        and name == "fall"
        and any(action(x.predicate).name in UPRIGHT for x in theirs)
    )
    if is_elsewhere or was_up:
        return []
    return [match.granting(slot.said, doubt=way != "for")]
