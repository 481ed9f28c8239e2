"""The stretches of time in which a clause of a rule holds, and finding them by time."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sgraph.events.rules.types import Clause, LabelTest, Pattern, Words, plain
from sgraph.graph import Fact, Graph
from sgraph.graph.types import in_time_order

# Graphs written frame by frame state one thing many times, with small gaps between.
_BRIDGE_S = 0.5
# A state of thousands of facts can take part in many events, and each shows only its own part.
_CONTEXT_FACTS = 3
_YES = {"true", "yes"}


class Span(NamedTuple):
    start: float
    end: float
    entities: tuple[str, ...]
    """One for each of the clause's variables."""
    facts: tuple[Fact, ...]
    confidence: float

    def evidence(self, start_s: float, end_s: float) -> Iterable[Fact]:
        """The facts that begin between two times, and the nearest few on either side."""
        low = bisect_left(self.facts, start_s, key=lambda fact: fact.start_s)
        high = bisect_right(self.facts, end_s, key=lambda fact: fact.start_s)
        return self.facts[max(0, low - _CONTEXT_FACTS) : high + _CONTEXT_FACTS]


class FactIndex:
    """A graph's facts and attributes, by predicate."""

    def __init__(self, graph: Graph) -> None:
        self._labels = graph.labels()
        self._facts: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in graph.facts:
            self._facts[plain(fact.predicate)].append(fact)
        self._attributes: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in _attribute_facts(graph):
            self._attributes[plain(fact.predicate)].append(fact)

    def spans(self, clause: Clause, tests: Sequence[LabelTest]) -> list[Span]:
        variables = clause.variables
        stated: defaultdict[tuple[str, ...], set[Fact]] = defaultdict(set)
        for pattern in clause.patterns:
            step = 1 if pattern.variables() == variables else -1
            for fact in self._matching(pattern):
                if fact.confidence >= clause.min_confidence:
                    ids = (fact.subject, fact.object or "")[: len(variables)]
                    stated[ids[::step]].add(fact)
        return [
            span
            for entities, facts in sorted(stated.items())
            if all(
                _is_a(self._labels[entities[variables.index(t.variable)]], t.labels) == t.wanted
                for t in tests
                if t.variable in variables
            )
            for span in _joined(entities, facts)
        ]

    def _matching(self, pattern: Pattern) -> Iterator[Fact]:
        target = pattern.object
        for predicate in pattern.predicates:
            if target is None:
                yield from self._unary(predicate)
                continue
            labels = Words() if isinstance(target, str) else target
            for fact in self._facts.get(predicate, ()):
                if fact.object is None or fact.object == fact.subject:
                    continue
                if not labels or _is_a(self._labels[fact.object], labels):
                    yield fact
            for label in labels:
                yield from self._unary(f"{predicate} {label}")

    def _unary(self, predicate: str) -> Iterator[Fact]:
        timed = [f for f in self._facts.get(predicate, ()) if f.object in (None, f.subject)]
        yield from timed
        # An attribute has no time, so it yields to facts that say when.
        subjects = {fact.subject for fact in timed}
        yield from (f for f in self._attributes.get(predicate, ()) if f.subject not in subjects)


class Timeline:
    """Spans grouped by length, so that a few long ones do not slow the search among short ones."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._groups: defaultdict[float, list[Span]] = defaultdict(list)
        for span in sorted(spans, key=_start):
            self._groups[2.0 ** min(math.frexp(span.end - span.start)[1], 1023)].append(span)

    def candidates(self, earliest: dict[str, float], latest: dict[str, float]) -> Iterator[Span]:
        """At least the spans whose start and end lie between these."""
        for longest_s, spans in self._groups.items():
            low = bisect_left(
                spans, max(earliest["start"], earliest["end"] - longest_s), key=_start
            )
            high = bisect_right(spans, min(latest.values()), key=_start)
            yield from (spans[index] for index in range(low, high))


def _start(span: Span) -> float:
    return span.start


@lru_cache(maxsize=4096)
def _is_a(label: str, labels: Words) -> bool:
    """Whether a label is one of these or ends in one: `Elderly_Woman 2` is a `woman`."""
    words = plain(label)
    forms = (f" {words}", f" {words}".rstrip("0123456789 "))
    return any(form.endswith(f" {wanted}") for form in forms for wanted in labels)


def _attribute_facts(graph: Graph) -> Iterator[Fact]:
    """`state: open` and `open: yes` both say `open`, for as long as the entity is there."""
    for entity in graph.entities:
        times_s = [box.time_s for box in entity.boxes] or [0.0, graph.clip.duration_s]
        for name, value in entity.attributes.items():
            if predicate := (name if plain(value) in _YES else value):
                yield Fact.model_construct(
                    subject=entity.id, predicate=predicate, start_s=min(times_s), end_s=max(times_s)
                )


def _joined(entities: tuple[str, ...], facts: set[Fact]) -> Iterator[Span]:
    run: list[Fact] = []
    end_s = 0.0
    for fact in in_order(facts):
        if run and fact.start_s > end_s + _BRIDGE_S:
            yield _span(entities, run, end_s)
            run = []
        end_s = max(end_s, fact.end_s) if run else fact.end_s
        run.append(fact)
    yield _span(entities, run, end_s)


def _span(entities: tuple[str, ...], run: Sequence[Fact], end_s: float) -> Span:
    return Span(run[0].start_s, end_s, entities, tuple(run), max(f.confidence for f in run))


def in_order(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """In time order, with ties settled so that the order of a set never shows."""
    return in_time_order(
        sorted(facts, key=lambda f: (f.confidence, f.phrase or "", f.source or ""))
    )
