"""Applying rules to a graph."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sgraph.events.rules.search import Match, matches, time_s
from sgraph.events.rules.spans import FactIndex, Span, in_order
from sgraph.events.rules.types import Case, Rule
from sgraph.graph import Event, Graph

# Matches of one kind among the same entities, no further apart than this, are one event.
_SAME_EVENT_S = 1.0
# 48 bits: a store of a million events has one chance in 500 of a clash.
_ID_DIGITS = 12
_ID = re.compile(f"[0-9a-f]{{{_ID_DIGITS}}}")


class _Finding(NamedTuple):
    start_s: float
    end_s: float
    participants: tuple[str, ...]
    spans: tuple[Span, ...]


def find_events(graph: Graph, rules: Sequence[Rule]) -> tuple[Event, ...]:
    """The events in time order. Their ids depend on `graph.clip.id`, so set that first."""
    index = FactIndex(graph)
    events = []
    for rule in rules:
        findings = defaultdict(list)
        for case in rule.cases:
            for match in matches(case, index):
                finding = _finding(case, match)
                findings[frozenset(finding.participants)].append(finding)
        for same_entities in findings.values():
            events += [_event(graph, rule.kind, run) for run in _runs(same_entities)]
    return tuple(sorted(events, key=lambda event: (event.start_s, event.kind, event.id)))


def is_from_rule(event: Event, clip_id: str) -> bool:
    """Whether the event is as a rule left it. One that a user added or corrected is not."""
    return event.id == _id(clip_id, event.kind, event.participants, event.start_s)


def for_other_clip(event: Event, old_clip_id: str, clip_id: str) -> Event:
    """The event under an id of its own, for a graph that is stored as another clip."""
    # Without the old clip's id, only the event's form tells that a rule found it.
    looks_found = not old_clip_id and event.evidence and _ID.fullmatch(event.id)
    if looks_found or is_from_rule(event, old_clip_id):
        event_id = _id(clip_id, event.kind, event.participants, event.start_s)
    else:
        event_id = _hashed(f"{clip_id}{event.id}")
    return event.model_copy(update={"id": event_id})


def _id(clip_id: str, kind: str, participants: Sequence[str], start_s: float) -> str:
    return _hashed(json.dumps([clip_id, kind, sorted(participants), f"{start_s:.3f}"]))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_ID_DIGITS]


def _finding(case: Case, match: Match) -> _Finding:
    if case.extent:
        times_s = [time_s(match, time) for time in case.extent]
    else:
        times_s = [edge for span in match.values() for edge in (span.start, span.end)]
    spans = tuple(match[clause.name] for clause in case.clauses if not clause.negated)
    participants = tuple(dict.fromkeys(entity for span in spans for entity in span.entities))
    return _Finding(min(times_s), max(times_s), participants, spans)


def _runs(findings: Iterable[_Finding]) -> Iterator[list[_Finding]]:
    run: list[_Finding] = []
    end_s = 0.0
    for finding in sorted(findings, key=lambda finding: finding[:3]):
        if run and finding.start_s > end_s + _SAME_EVENT_S:
            yield run
            run = []
        run.append(finding)
        end_s = max(end_s, finding.end_s)
    yield run


def _event(graph: Graph, kind: str, run: Sequence[_Finding]) -> Event:
    first = run[0]
    # By identity: hashing a span would hash every one of its facts.
    spans = {id(span): span for finding in run for span in finding.spans}
    return Event(
        id=_id(graph.clip.id, kind, first.participants, first.start_s),
        kind=kind,
        start_s=first.start_s,
        end_s=(end_s := max(finding.end_s for finding in run)),
        participants=first.participants,
        confidence=max(min(span.confidence for span in finding.spans) for finding in run),
        evidence=in_order(
            {fact for span in spans.values() for fact in span.evidence(first.start_s, end_s)}
        ),
    )
