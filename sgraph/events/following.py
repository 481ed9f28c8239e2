"""Matching one rule against facts as they arrive, and keeping only those that can still matter.

What is not final yet, or has not begun, takes part in the search as an open span. A match without
one is settled. Any other is a possible event, and its facts are kept for the next step.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sgraph.errors import FormatError
from sgraph.events.findings import SAME_EVENT_S, Finding, finding_of, runs
from sgraph.events.rules.search import Match, matches
from sgraph.events.rules.spans import FactIndex, Span, spans_of
from sgraph.events.rules.types import Clause, Rule
from sgraph.graph import Entity, Fact, Window

_Kept = defaultdict[tuple[int, str], set[Fact]]
"""By the number of a case and the name of a clause."""


class RuleFollower:
    def __init__(self, rule: Rule) -> None:
        self.kind, self._cases = rule.kind, rule.cases
        clauses = {(n, c.name): c for n, case in enumerate(rule.cases) for c in case.clauses}
        self._words = {key: _words(clause) for key, clause in clauses.items()}
        self.objectless = {w for c in clauses.values() for p in c.patterns for w in p.objectless()}
        self.waits_for_end = False
        """Whether every fact that it names is kept, and matched only when the footage ends."""
        self._kept: _Kept = defaultdict(set)
        self._settled: set[object] = set()
        self._pending: defaultdict[frozenset[str], list[Finding]] = defaultdict(list)
        self._possible: dict[tuple[frozenset[str], bool], Window] = {}
        """When events may yet be found: by the participants known, and whether those are all."""

    def advance(
        self,
        entities: Mapping[str, Entity],
        facts: Mapping[str, list[Fact]],
        ongoing: FactIndex,
        firm_s: float,
        attributes: Mapping[str, list[Fact]],
    ) -> list[list[Finding]]:
        """The findings of each event that is now final. Facts and attributes come by predicate."""
        for key, words in self._words.items():
            self._kept[key].update(f for word in facts.keys() & words for f in facts[word])
        if self.waits_for_end and firm_s < math.inf:
            return []

        def spans(number: int, clause: Clause) -> list[Span]:
            key, tests = (number, clause.name), self._cases[number].labels
            untimed = (f for word in attributes.keys() & self._words[key] for f in attributes[word])
            index = FactIndex(entities, self._kept[key], untimed)
            ended = index.stated(clause, tests, clause.min_confidence)
            # An ongoing fact's confidence can still change.
            return list(spans_of(ended, ongoing.stated(clause, tests, 0), firm_s))

        cases = enumerate(self._cases)
        try:
            self._search([{c.name: spans(n, c) for c in case.clauses} for n, case in cases])
        except FormatError:
            if firm_s == math.inf:
                raise
            # The possible matches are too many, though the real ones may not be.
            self.waits_for_end = True
            return []
        return self._final()

    def unsettled(self) -> Iterator[tuple[str | None, float]]:
        """How early an event that is yet to be handed on can begin: for an entity, or for any."""
        if self.waits_for_end:
            yield None, 0
        for (known, is_all), window in self._possible.items():
            yield from ((entity, window.start_s) for entity in (known if is_all else [None]))
        for participants, findings in self._pending.items():
            yield from ((entity, f.start_s) for entity in participants for f in findings)

    def facts(self) -> Iterator[Fact]:
        """All that it holds."""
        yield from (fact for facts in self._kept.values() for fact in facts)
        for findings in self._pending.values():
            yield from (fact for f in findings for span in f.spans for fact in span.facts)

    def _search(self, spans: Sequence[dict[str, list[Span]]]) -> None:
        """Changes nothing if it fails."""
        needed: dict[tuple[int, str, int], Span] = {}
        settled: set[object] = set()
        found: list[Finding] = []
        possible = []
        for number, case in enumerate(self._cases):
            for name, own in spans[number].items():
                needed |= {(number, name, id(span)): span for span in own if span.is_open}
            for match, objections in matches(case, spans[number]):
                key = number, _identity(match)
                is_closed = not any(span.is_open for span in match.values())
                against = None if key in self._settled else _undecided(objections, is_closed)
                if against is None or (is_closed and not against):
                    settled.add(key)
                    found += [] if against is None else [finding_of(number, case, match)]
                    continue
                possible.append(finding_of(number, case, match))
                needed |= {(number, name, id(s)): s for name, s in (*match.items(), *against)}
        self._settled, self._kept, self._possible = settled, defaultdict(set), {}
        for (number, name, _), span in needed.items():
            self._kept[number, name].update(span.facts)
        for finding in found:
            self._pending[frozenset(finding.participants)].append(finding)
        for finding in possible:
            clauses = self._cases[finding.case].clauses
            variables = {name for c in clauses if not c.negated for name in c.variables}
            who = frozenset(finding.participants), len(finding.participants) == len(variables)
            start_s, end_s = self._possible.get(who, finding[:2])
            self._possible[who] = Window(min(start_s, finding.start_s), max(end_s, finding.end_s))

    def _final(self) -> list[list[Finding]]:
        """The runs of findings that no possible event could join."""
        final = []
        earlier, self._pending = self._pending, defaultdict(list)
        for participants, findings in earlier.items():
            windows = [
                window
                for (known, is_all), window in self._possible.items()
                if (known == participants if is_all else known < participants)
            ]
            for run in runs(findings):
                start_s, end_s = run[0].start_s, max(finding.end_s for finding in run)
                if any(
                    w.start_s <= end_s + SAME_EVENT_S and start_s <= w.end_s + SAME_EVENT_S
                    for w in windows
                ):
                    self._pending[participants] += run
                else:
                    final.append(run)
        return final


def _words(clause: Clause) -> set[str]:
    return {word for p in clause.patterns for word in (*p.predicates, *p.objectless())}


def _identity(match: Match) -> frozenset[object]:
    return frozenset(
        (name, span.entities, span.start, span.is_open) for name, span in match.items()
    )


def _undecided(
    objections: Iterator[tuple[str, Span]], is_closed: bool
) -> list[tuple[str, Span]] | None:
    """The spans that may rule a match out, or None if one surely does."""
    found = []
    for name, span in objections:
        if is_closed and not span.is_open:
            return None
        found.append((name, span))
    return found
