"""The stretches of time in which a clause of a rule holds, and finding them by time."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sgraph.events.rules.types import Clause, LabelTest, Pattern, Words, plain
from sgraph.graph import Entity, Fact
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
    is_open: bool = False
    """It stands for spans that are not final, whose start and end may be any time from these on."""

    def evidence(self, start_s: float, end_s: float) -> Iterable[Fact]:
        """The facts that begin between two times, and the nearest few on either side."""
        low = bisect_left(self.facts, start_s, key=lambda fact: fact.start_s)
        high = bisect_right(self.facts, end_s, key=lambda fact: fact.start_s)
        return self.facts[max(0, low - _CONTEXT_FACTS) : high + _CONTEXT_FACTS]


class FactIndex:
    """Facts by predicate."""

    def __init__(
        self, entities: Mapping[str, Entity], facts: Iterable[Fact], attributes: Iterable[Fact] = ()
    ) -> None:
        self._entities = entities
        self._facts, self._attributes = by_predicate(facts), by_predicate(attributes)

    def stated(
        self, clause: Clause, tests: Sequence[LabelTest], least: float
    ) -> dict[tuple[str, ...], set[Fact]]:
        """The facts that match and are at least this certain, by the entities of the variables."""
        variables = clause.variables
        stated: defaultdict[tuple[str, ...], set[Fact]] = defaultdict(set)
        for pattern in clause.patterns:
            step = 1 if pattern.variables() == variables else -1
            for fact in self._matching(pattern):
                if fact.confidence >= least:
                    ids = (fact.subject, fact.object or "")[: len(variables)]
                    stated[ids[::step]].add(fact)
        return {
            ids: facts
            for ids, facts in stated.items()
            if all(
                is_a(self._entities[ids[variables.index(t.variable)]].label, t.labels) == t.wanted
                for t in tests
                if t.variable in variables
            )
        }

    def _matching(self, pattern: Pattern) -> Iterator[Fact]:
        for predicate in pattern.objectless():
            yield from self._unary(predicate)
        labels = None if isinstance(pattern.object, str) else pattern.object
        for predicate in () if pattern.object is None else pattern.predicates:
            for fact in self._facts.get(predicate, ()):
                if fact.object is None or fact.object == fact.subject:
                    continue
                if not labels or is_a(self._entities[fact.object].label, labels):
                    yield fact

    def _unary(self, predicate: str) -> Iterator[Fact]:
        timed = [f for f in self._facts.get(predicate, ()) if f.object in (None, f.subject)]
        yield from timed
        # An attribute has no time, so it yields to facts that say when.
        subjects = {fact.subject for fact in timed}
        yield from (f for f in self._attributes.get(predicate, ()) if f.subject not in subjects)


def by_predicate(facts: Iterable[Fact]) -> dict[str, list[Fact]]:
    found = defaultdict(list)
    for fact in facts:
        found[plain(fact.predicate)].append(fact)
    return found


def spans_of(
    ended: Mapping[tuple[str, ...], set[Fact]],
    ongoing: Mapping[tuple[str, ...], set[Fact]],
    firm_s: float,
) -> Iterator[Span]:
    """Until the footage ends, also open ones. The one without entities is for facts yet to come."""
    for entities in sorted({*ended, *ongoing}):
        growing = ongoing.get(entities, ())
        open_s = min([firm_s, *(fact.start_s for fact in growing)])
        unfinished: list[Fact] = []
        for span in _joined(entities, ended.get(entities, ())):
            if span.end + _BRIDGE_S < open_s:
                yield span
            else:
                unfinished += span.facts
        if facts := [*unfinished, *growing]:
            start_s, end_s = min(open_s, facts[0].start_s), min(fact.end_s for fact in facts)
            yield Span(start_s, end_s, entities, tuple(unfinished), 0, is_open=True)
    if firm_s < math.inf:
        yield Span(firm_s, firm_s, (), (), 0, is_open=True)


class Timeline:
    """Spans grouped by length, so that a few long ones do not slow the search among short ones."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._groups: defaultdict[float, list[Span]] = defaultdict(list)
        self._open: list[Span] = []
        for span in sorted(spans, key=_start):
            length_s = 2.0 ** min(math.frexp(span.end - span.start)[1], 1023)
            (self._open if span.is_open else self._groups[length_s]).append(span)

    def candidates(self, earliest: dict[str, float], latest: dict[str, float]) -> Iterator[Span]:
        """At least the spans whose start and end lie between these."""
        for longest_s, spans in self._groups.items():
            low = bisect_left(
                spans, max(earliest["start"], earliest["end"] - longest_s), key=_start
            )
            high = bisect_right(spans, min(latest.values()), key=_start)
            yield from (spans[index] for index in range(low, high))
        yield from self._open


def _start(span: Span) -> float:
    return span.start


@lru_cache(maxsize=4096)
def is_a(label: str, labels: Words) -> bool:
    """Whether a label is one of these or ends in one: `Elderly_Woman 2` is a `woman`."""
    words = plain(label)
    forms = (f" {words}", f" {words}".rstrip("0123456789 "))
    return any(form.endswith(f" {wanted}") for form in forms for wanted in labels)


def attribute_words(entity: Entity) -> Iterator[str]:
    """`state: open` and `open: yes` both say `open`."""
    said = (name if plain(value) in _YES else value for name, value in entity.attributes.items())
    return filter(None, said)


def attribute_facts(entities: Iterable[Entity], duration_s: float) -> Iterator[Fact]:
    """An attribute holds for as long as its entity is there."""
    for entity in entities:
        times_s = [box.time_s for box in entity.boxes] or [0.0, duration_s]
        for word in attribute_words(entity):
            yield Fact.model_construct(
                subject=entity.id, predicate=word, start_s=min(times_s), end_s=max(times_s)
            )


def _joined(entities: tuple[str, ...], facts: Iterable[Fact]) -> Iterator[Span]:
    run: list[Fact] = []
    end_s = 0.0
    for fact in in_order(facts):
        if run and fact.start_s > end_s + _BRIDGE_S:
            yield _span(entities, run, end_s)
            run = []
        end_s = max(end_s, fact.end_s) if run else fact.end_s
        run.append(fact)
    if run:
        yield _span(entities, run, end_s)


def _span(entities: tuple[str, ...], run: Sequence[Fact], end_s: float) -> Span:
    return Span(run[0].start_s, end_s, entities, tuple(run), max(f.confidence for f in run))


def in_order(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """In time order, with ties settled so that the order of a set never shows."""
    return in_time_order(
        sorted(facts, key=lambda f: (f.confidence, f.phrase or "", f.source or ""))
    )
