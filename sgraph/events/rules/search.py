"""Finding every way in which one case of a rule fits a graph."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sgraph.errors import FormatError
from sgraph.events.rules.spans import FactIndex, Span, Timeline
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


def matches(case: Case, index: FactIndex) -> Iterator[Match]:
    spans = {clause.name: index.spans(clause, case.labels) for clause in case.clauses}
    steps: list[_Step] = []
    for clause in _plan(case, spans):
        earlier = [step.clause for step in steps if not step.clause.negated]
        steps.append(_Step(case, clause, earlier, spans[clause.name]))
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

    def extend(depth: int, match: Match, bound: dict[str, str]) -> Iterator[Match]:
        if depth == len(steps):
            yield match
            return
        step = steps[depth]
        if step.clause.negated:
            if not any(fitting(step, match, bound)):
                yield from extend(depth + 1, match, bound)
            return
        for span in fitting(step, match, bound):
            entities = dict(zip(step.clause.variables, span.entities, strict=True))
            yield from extend(depth + 1, match | {step.clause.name: span}, bound | entities)

    return extend(0, {}, {})


def _plan(case: Case, spans: dict[str, list[Span]]) -> list[Clause]:
    """The rarest clause first, then whichever those before it pin down best. Negations last."""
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
    return order + [clause for clause in case.clauses if clause.negated]


class _Step:
    """One clause, indexed by the variables that the clauses before it have bound."""

    def __init__(
        self, case: Case, clause: Clause, earlier: Sequence[Clause], spans: Sequence[Span]
    ) -> None:
        self.clause = clause
        known = {clause.name, *(other.name for other in earlier)}
        self._limits = [limit for limit in case.limits if {clause.name} <= limit.clauses() <= known]
        bound = {variable for other in earlier for variable in other.variables}
        self._keys = [at for at, variable in enumerate(clause.variables) if variable in bound]
        self._free = [at for at, variable in enumerate(clause.variables) if variable not in bound]
        groups = defaultdict(list)
        for span in spans:
            groups[tuple(span.entities[at] for at in self._keys)].append(span)
        self._timelines = {key: Timeline(group) for key, group in groups.items()}

    def candidates(self, match: Match, bound: dict[str, str]) -> Iterator[Span]:
        timeline = self._timelines.get(tuple(bound[self.clause.variables[at]] for at in self._keys))
        if timeline is None:
            return iter(())
        earliest = {"start": -math.inf, "end": -math.inf}
        latest = {"start": math.inf, "end": math.inf}
        for time, other, slack_s in self._limits:
            slack_s += INSTANT_S
            if other.clause in match:
                latest[time.side] = min(latest[time.side], time_s(match, other) + slack_s)
            elif time.clause in match:
                earliest[other.side] = max(earliest[other.side], time_s(match, time) - slack_s)
        return timeline.candidates(earliest, latest)

    def fits(self, span: Span, match: Match, bound: dict[str, str]) -> bool:
        if any(span.entities[at] in bound.values() for at in self._free):
            return False
        trial = match | {self.clause.name: span}
        return all(
            time_s(trial, time) <= time_s(trial, other) + slack_s + INSTANT_S
            for time, other, slack_s in self._limits
        )
