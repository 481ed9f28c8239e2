"""Facts as unbroken stretches of time, and arithmetic over them."""

from collections.abc import Iterable
from typing import NamedTuple

from sgraph.graph.types import SEEN, Entity, Fact, Statement, Window


class Occurrence(NamedTuple):
    """One stretch for which something held, and the facts that say so."""

    subject: Entity
    predicate: str
    object: Entity | None
    start_s: float
    end_s: float
    confidence: float
    facts: tuple[Fact, ...]

    @property
    def span(self) -> Window:
        return Window(self.start_s, self.end_s)

    @property
    def parties(self) -> tuple[Entity, ...]:
        return (self.subject, self.object) if self.object else (self.subject,)

    @property
    def statement(self) -> Statement:
        target = self.object.label if self.object else None
        return Statement(self.subject.label, self.predicate, target)

    def overlaps(self, window: Window) -> bool:
        """Merely touching an end does not count, unless one of the two is an instant."""
        if self.start_s == self.end_s or window.start_s == window.end_s:
            return self.start_s <= window.end_s and self.end_s >= window.start_s
        return self.start_s < window.end_s and self.end_s > window.start_s

    def within(self, window: Window) -> "Occurrence":
        start_s, end_s = max(self.start_s, window.start_s), min(self.end_s, window.end_s)
        return self._replace(start_s=start_s, end_s=max(start_s, end_s))

    def reversed(self, predicate: str) -> "Occurrence":
        """The same from the object's side."""
        other = self.object or self.subject
        return self._replace(subject=other, predicate=predicate, object=self.subject)


def in_order(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return sorted(occurrences, key=lambda o: (o.start_s, o.end_s))


def sure(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return [occurrence for occurrence in occurrences if occurrence.confidence >= SEEN]


def cited(occurrences: Iterable[Occurrence]) -> tuple[Fact, ...]:
    return tuple(dict.fromkeys(fact for occurrence in occurrences for fact in occurrence.facts))


def join(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    """Occurrences that overlap or abut become one, in the words of the first."""
    runs: list[list[Occurrence]] = []
    reach_s = -1.0
    for occurrence in in_order(occurrences):
        if occurrence.start_s > reach_s:
            runs.append([])
        runs[-1].append(occurrence)
        reach_s = max(reach_s, occurrence.end_s)
    return [run[0] if len(run) == 1 else _as_one(run) for run in runs]


def join_by_subject(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    own: dict[str, list[Occurrence]] = {}
    for occurrence in occurrences:
        own.setdefault(occurrence.subject.id, []).append(occurrence)
    return in_order(joined for each in own.values() for joined in join(each))


def _as_one(run: list[Occurrence]) -> Occurrence:
    end_s, confidence = max(o.end_s for o in run), max(o.confidence for o in run)
    return run[0]._replace(end_s=end_s, confidence=confidence, facts=cited(run))


def length_s(occurrences: Iterable[Occurrence]) -> float:
    return sum(o.end_s - o.start_s for o in join(occurrences))


def gaps(window: Window, covers: Iterable[Occurrence]) -> list[Window]:
    """The parts of a window that nothing covers."""
    inside = [o for o in join(covers) if o.end_s > window.start_s and o.start_s < window.end_s]
    starts_s, ends_s = [window.start_s, *(o.end_s for o in inside)], [o.start_s for o in inside]
    pairs = zip(starts_s, [*ends_s, window.end_s], strict=True)
    return [Window(start_s, end_s) for start_s, end_s in pairs if start_s < end_s]
