"""A graph as threads: each thing that is said, with every time that it holds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sgraph.graph import Entity, Fact, Graph, Statement, Window

_AS_PREDICATE = dict.fromkeys(("clothing", "clothes"), "wearing clothes")


class Occurrence(NamedTuple):
    start_s: float
    end_s: float
    confidence: float
    facts: tuple[Fact, ...]


@dataclass(frozen=True, eq=False)
class Thread:
    subject: Entity
    predicate: str
    object: Entity | None
    occurrences: tuple[Occurrence, ...]
    is_attribute: bool = False

    @property
    def entities(self) -> tuple[Entity, ...]:
        return (self.subject, self.object) if self.object else (self.subject,)

    @property
    def statement(self) -> Statement:
        return Statement(
            self.subject.label, self.predicate, self.object.label if self.object else None
        )


def threads(graph: Graph, window: Window) -> list[Thread]:
    """Facts, events and attributes inside the window. Nothing after its end shows through."""
    entities = {entity.id: entity for entity in graph.entities}
    said: dict[tuple[str, str, str | None], list[Occurrence]] = defaultdict(list)
    seen: dict[str, list[Occurrence]] = defaultdict(list)
    for fact in graph.facts:
        if _overlaps(fact.start_s, fact.end_s, window):
            if fact.end_s > window.end_s:
                fact = fact.model_copy(update={"end_s": window.end_s})
            occurrence = Occurrence(fact.start_s, fact.end_s, fact.confidence, (fact,))
            said[fact.subject, fact.predicate, fact.object].append(occurrence)
            for entity_id in filter(None, (fact.subject, fact.object)):
                seen[entity_id].append(occurrence)
    for event in graph.events:
        known = all(fact.start_s <= window.end_s for fact in event.evidence)
        if known and event.verdict != "dismissed" and _overlaps(event.start_s, event.end_s, window):
            first, second = (*event.participants, None, None)[:2]
            if first:
                end_s = min(event.end_s, window.end_s)
                occurrence = Occurrence(event.start_s, end_s, event.confidence, event.evidence)
                said[first, event.kind.removeprefix("person_"), second].append(occurrence)
    found = [
        Thread(entities[subject], predicate, entities.get(object_id or ""), join(occurrences))
        for (subject, predicate, object_id), occurrences in said.items()
    ]
    for entity_id, occurrences in seen.items():
        best = max(occurrences, key=lambda o: (o.confidence, o.end_s - o.start_s))
        span = best._replace(
            start_s=min(o.start_s for o in occurrences), end_s=max(o.end_s for o in occurrences)
        )
        found += [
            Thread(
                entities[entity_id],
                _AS_PREDICATE.get(key.lower(), key),
                Entity(id=f"{key} of {entity_id}", label=value),
                (span,),
                True,
            )
            for key, value in entities[entity_id].attributes.items()
            if key and value
        ]
    return found


def join(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    """Occurrences that overlap or abut are one."""
    runs: list[list[Occurrence]] = []
    reach_s = -1.0
    for occurrence in sorted(occurrences, key=lambda o: o[:2]):
        if occurrence.start_s > reach_s:
            runs.append([])
        runs[-1].append(occurrence)
        reach_s = max(reach_s, occurrence.end_s)
    return tuple(
        run[0]
        if len(run) == 1
        else Occurrence(
            run[0].start_s,
            max(o.end_s for o in run),
            max(o.confidence for o in run),
            tuple(dict.fromkeys(fact for o in run for fact in o.facts)),
        )
        for run in runs
    )


def _overlaps(start_s: float, end_s: float, window: Window) -> bool:
    """Merely touching an end of the window does not count, unless one of the two is an instant."""
    if start_s == end_s or window.start_s == window.end_s:
        return start_s <= window.end_s and end_s >= window.start_s
    return start_s < window.end_s and end_s > window.start_s
