"""Matches of a rule, and joining them into events."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sgraph.events.ids import found_id
from sgraph.events.rules.search import Match, earliest_s, latest_s
from sgraph.events.rules.spans import Span, in_order
from sgraph.events.rules.types import Case
from sgraph.graph import Event, Party

SAME_EVENT_S = 1.0
"""Matches of one kind among the same entities, no further apart than this, are one event."""
_SIDES = {"striker", "struck"}


class Finding(NamedTuple):
    """With open spans, its times are the widest that they can become."""

    start_s: float
    end_s: float
    participants: tuple[str, ...]
    case: int
    roles: dict[str, str]
    spans: tuple[Span, ...]

    @property
    def confidence(self) -> float:
        return min(span.confidence for span in self.spans)


def finding_of(number: int, case: Case, match: Match) -> Finding:
    earliest = earliest_s(case, match)
    times = case.extent or earliest
    clauses = [clause for clause in case.clauses if not clause.negated]
    roles = {
        entity: variable.removeprefix("?")
        for clause in clauses
        for variable, entity in zip(clause.variables, match[clause.name].entities, strict=False)
    }
    return Finding(
        min(earliest[time] for time in times),
        max(latest_s(match, time) for time in times),
        tuple(roles),
        number,
        roles,
        tuple(match[clause.name] for clause in clauses),
    )


def runs(findings: Iterable[Finding]) -> Iterator[list[Finding]]:
    """Findings among the same entities, in groups that are one event each."""
    run: list[Finding] = []
    end_s = 0.0
    for finding in sorted(findings, key=lambda finding: finding[:3]):
        if run and finding.start_s > end_s + SAME_EVENT_S:
            yield run
            run = []
        run.append(finding)
        end_s = max(end_s, finding.end_s)
    yield run


def event_of(clip_id: str, kind: str, run: Sequence[Finding]) -> Event:
    first, roles = run[0], _roles(run)
    # By identity: hashing a span would hash every one of its facts.
    spans = {id(span): span for finding in run for span in finding.spans}
    return Event(
        id=found_id(clip_id, kind, first.participants, first.start_s),
        kind=kind,
        start_s=first.start_s,
        end_s=(end_s := max(finding.end_s for finding in run)),
        participants=first.participants,
        confidence=max(finding.confidence for finding in run),
        evidence=in_order(
            {fact for span in spans.values() for fact in span.evidence(first.start_s, end_s)}
        ),
        parties=tuple(Party(entity=entity, role=roles[entity]) for entity in first.participants),
    )


def _roles(run: Sequence[Finding]) -> dict[str, str]:
    """Those of the rule's first case that matched, and of its surest match."""
    best = min((finding.case, -finding.confidence) for finding in run)
    roles, *others = (f.roles for f in run if (f.case, -f.confidence) == best)
    # When the facts fit either way round, they do not say who struck whom.
    if any(other != roles for other in others):
        return {entity: "party" if role in _SIDES else role for entity, role in roles.items()}
    return roles
