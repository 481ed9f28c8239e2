"""Finding every way in which one case of a rule fits a graph."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from sgraph.errors import FormatError
from sgraph.events.rules.spans import Span, Timeline
from sgraph.events.rules.times import INSTANT_S
from sgraph.events.rules.types import Case, Clause, Time

Match = dict[str, Span]
"""A span for each clause that must hold."""

# A rule whose facts are tied together in time tries a few spans for each. One that pairs
# everything with everything is stopped here, before it takes minutes and gigabytes.
_FREE_TRIES = 200_000
_TRIES_PER_SPAN = 20


def time_s(match: Match, time: Time) -> float:
    span = match[time.clause]
    return span.start if time.side == "start" else span.end


def earliest_s(case: Case, match: Match) -> dict[Time, float]:
    """Each start and end. The rule's limits can put off those of an open span."""
    times = [time for name in match for time in (Time(name, "start"), Time(name, "end"))]
    earliest = {time: time_s(match, time) for time in times}
    for _ in (span for span in match.values() if span.is_open):
        for time, other, slack_s in case.limits:
            if time in earliest and other in earliest and match[other.clause].is_open:
                earliest[other] = max(earliest[other], earliest[time] - slack_s - INSTANT_S)
    return earliest


def latest_s(match: Match, time: Time) -> float:
    return math.inf if match[time.clause].is_open else time_s(match, time)


def matches(
    case: Case, spans: dict[str, list[Span]]
) -> Iterator[tuple[Match, Iterator[tuple[str, Span]]]]:
    """Each match, with the spans of `unless` clauses that rule it out.

    An open span fits wherever it could once it is final.
    """
    steps: list[_Step] = []
    for clause in _plan(case, spans):
        steps.append(_Step(case, clause, steps, spans[clause.name]))
    negated = [_Step(case, c, steps, spans[c.name]) for c in case.clauses if c.negated]
    tries_left = _FREE_TRIES + _TRIES_PER_SPAN * sum(map(len, spans.values()))

    def fitting(step: _Step, match: Match, bound: dict[str, str]) -> Iterator[Span]:
        nonlocal tries_left
        for span in step.candidates(match, bound):
            tries_left -= 1
            if tries_left < 0:
                raise FormatError(
                    f"{case.source}: this rule's facts combine in too many ways; tie them "
                    "together with shared variables, `overlaps` or `within`"
                )
            if step.fits(span, match, bound):
                yield span

    def extend(
        depth: int, match: Match, bound: dict[str, str]
    ) -> Iterator[tuple[Match, Iterator[tuple[str, Span]]]]:
        if depth == len(steps):
            yield match, ((s.clause.name, n) for s in negated for n in fitting(s, match, bound))
            return
        step = steps[depth]
        for span in fitting(step, match, bound):
            entities = dict(zip(step.clause.variables, span.entities, strict=False))
            yield from extend(depth + 1, match | {step.clause.name: span}, bound | entities)

    return extend(0, {}, {})


def _plan(case: Case, spans: dict[str, list[Span]]) -> list[Clause]:
    """The rarest clause first, then whichever those before it pin down best."""
    waiting = [clause for clause in case.clauses if not clause.negated]
    order: list[Clause] = []

    def promise(clause: Clause) -> tuple[int, int]:
        ties = sum(
            limit.clauses() == {clause.name, other.name} for limit in case.limits for other in order
        )
        shared = any(set(clause.variables) & set(other.variables) for other in order)
        return min(ties, 2) + shared, -len(spans[clause.name])

    while waiting:
        order.append(max(waiting, key=promise))
        waiting.remove(order[-1])
    return order


class _Step:
    """One clause, indexed by the variables that are bound when the search reaches it."""

    def __init__(
        self, case: Case, clause: Clause, earlier: Sequence["_Step"], spans: Sequence[Span]
    ) -> None:
        self.clause: Clause = clause
        known = {clause.name, *(step.clause.name for step in earlier)}
        self._limits = [limit for limit in case.limits if {clause.name} <= limit.clauses() <= known]
        self._spans = [span for span in spans if span.entities]
        self._to_come = [span for span in spans if not span.entities]
        self._timelines = cache(self._indexed)

    def _indexed(self, keys: tuple[int, ...]) -> dict[tuple[str, ...], Timeline]:
        groups = defaultdict(list)
        for span in self._spans:
            groups[tuple(span.entities[at] for at in keys)].append(span)
        return {key: Timeline(group) for key, group in groups.items()}

    def candidates(self, match: Match, bound: dict[str, str]) -> Iterator[Span]:
        keys = {at: bound[name] for at, name in enumerate(self.clause.variables) if name in bound}
        if timeline := self._timelines(tuple(keys)).get(tuple(keys.values())):
            earliest = {"start": -math.inf, "end": -math.inf}
            latest = {"start": math.inf, "end": math.inf}
            for time, other, slack_s in self._limits:
                slack_s += INSTANT_S
                if other.clause in match:
                    latest[time.side] = min(latest[time.side], latest_s(match, other) + slack_s)
                elif time.clause in match:
                    earliest[other.side] = max(earliest[other.side], time_s(match, time) - slack_s)
            yield from timeline.candidates(earliest, latest)
        yield from self._to_come

    def fits(self, span: Span, match: Match, bound: dict[str, str]) -> bool:
        named = zip(self.clause.variables, span.entities, strict=False)
        if any(name not in bound and entity in bound.values() for name, entity in named):
            return False
        trial = match | {self.clause.name: span}
        return all(
            time_s(trial, time) <= latest_s(trial, other) + slack_s + INSTANT_S
            for time, other, slack_s in self._limits
        )
