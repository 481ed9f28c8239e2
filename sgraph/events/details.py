"""What the facts say of an event beyond its rule: its parties, and the course of a fall."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sgraph.events import falls
from sgraph.events.rules.spans import in_order
from sgraph.events.rules.types import plain, uncased
from sgraph.graph import SEEN, Entity, Event, Fact, Graph, Party
from sgraph.graph.types import colour_of

_IN_TRAFFIC = ("collision", "near_miss")
DETAILED = ("fall", *_IN_TRAFFIC)
LOOK_BACK_S = 2.0
"""No fact that ended longer than this before an event is used."""
_GOING = {"moving", "heading", "driving", "going", "travelling", "traveling", "walking", "running"}
_WAYS = {"left", "right", "up", "down", "away", "closer", "toward", "towards", "forward"}
_WAYS |= {"backward", "backwards", "north", "south", "east", "west"}


class Detailed(NamedTuple):
    event: Event
    until_s: float
    """No fact that begins later can change it."""
    candidates: Sequence[Fact]
    """The facts that could, if they begin by then."""


def is_telling(fact: Fact) -> bool:
    return falls.is_telling(fact) or _direction(fact.predicate) is not None


def facts_by_entity(facts: Iterable[Fact]) -> dict[str, list[Fact]]:
    about = defaultdict(list)
    for fact in filter(is_telling, facts):
        for entity in {fact.subject, fact.object or fact.subject}:
            about[entity].append(fact)
    return about


def with_details(graph: Graph, events: Sequence[Event]) -> list[Event]:
    entities = {entity.id: entity for entity in graph.entities}
    about = facts_by_entity(graph.facts if events else ())
    return [detailed(event, entities, about, graph.clip.duration_s).event for event in events]


def detailed(
    event: Event,
    entities: Mapping[str, Entity],
    about: Mapping[str, list[Fact]],
    duration_s: float,
) -> Detailed:
    """Of the details that the event has already, only the roles are kept."""
    roles = {party.entity: party.role for party in event.parties}
    since_s, until_s, fall = event.start_s - LOOK_BACK_S, -math.inf, None
    used: list[Fact] = []

    def party(entity: Entity) -> Party:
        direction = None
        if event.kind in _IN_TRAFFIC:
            going = [f for f in about.get(entity.id, ()) if _direction(f.predicate)]
            going = [f for f in going if f.subject == entity.id and f.object is None]
            used.extend(going)
            then = [f for f in going if f.start_s <= event.start_s and f.end_s >= since_s]
            # One that begins at the impact may be where it was thrown.
            seen = [f for f in in_order(then) if f.confidence >= SEEN]
            last = max(seen, key=lambda f: (f.start_s < event.start_s, f.start_s), default=None)
            direction = _direction(last.predicate) if last else entity.attributes.get("direction")
        return Party(
            entity=entity.id,
            role=roles.get(entity.id),
            label=entity.label,
            colour=colour_of(entity.attributes),
            direction=direction,
        )

    parties = [party(entities[who]) for who in dict.fromkeys(event.participants) if who in entities]
    if event.kind in _IN_TRAFFIC:
        until_s = event.start_s
    elif event.kind == "fall" and parties:
        person = next((p for p in parties if p.role == "person"), parties[0]).entity
        used = [f for f in about.get(person, ()) if f.end_s >= since_s and falls.is_telling(f)]
        fall, until_s = falls.course(event, person, used, entities, duration_s)
    told = event.model_copy(update={"parties": tuple(parties), "fall": fall})
    return Detailed(told, until_s, used)


@lru_cache(maxsize=4096)
def _direction(predicate: str) -> str | None:
    """`moving to the left` gives `left`."""
    verb, _, way = plain(predicate).partition(" ")
    if verb not in _GOING or _WAYS.isdisjoint(way.split()):
        return None
    written = uncased(predicate).replace("_", " ").partition(verb)[2].strip()
    return written.removeprefix("to ").removeprefix("the ")
