"""Whether a candidate is true, by a corrected graph or by labelled falls. None is "not known"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sgraph.extract.boxes import overlap
from sgraph.graph import SEEN, Entity, Fact, Graph, Window
from sgraph.models.profiles import Candidate

_SAME_BOX = 0.3
# A labeller times a change no better than this, and a box is no label for longer.
_SLACK_S, _BOX_S = 0.25, 1.5
_FALL_SLACK_S = 1.0


class Truth(Protocol):
    def of(self, candidate: Candidate) -> bool | None: ...


@dataclass(frozen=True)
class Falls:
    real: Sequence[Window]
    false: Sequence[Window]
    """A candidate in both is real."""

    def of(self, candidate: Candidate) -> bool | None:
        if candidate.statement.predicate == "falling":
            for label, spans in ((True, self.real), (False, self.false)):
                if any(_meet(span, candidate.window, _FALL_SLACK_S) for span in spans):
                    return label
        return None


class Corrected:
    """A graph in which all is true, and from which nothing true that ingest offers is missing."""

    def __init__(self, graph: Graph) -> None:
        self._entities, self._labels = graph.entities, graph.labels()
        self._facts: dict[str, list[Fact]] = defaultdict(list)
        for fact in (fact for fact in graph.facts if fact.confidence >= SEEN):
            for entity in filter(None, (fact.subject, fact.object)):
                self._facts[entity].append(fact)
        falls = [Window(f.start_s, f.end_s) for f in graph.facts if f.predicate == "falling"]
        confirmed = (e for e in graph.events if e.kind == "fall" and e.verdict == "confirmed")
        falls += [Window(event.start_s, event.end_s) for event in confirmed]
        self._falls = Falls(falls, [Window()])

    def of(self, candidate: Candidate) -> bool | None:
        label, predicate, target = candidate.statement
        if predicate == "falling":
            return self._falls.of(candidate)
        subjects = [e for e in self._entities if e.label == label and _is_at(e, candidate)]
        if candidate.kind == "detected":
            return bool(subjects)
        if candidate.box and not subjects:
            return None
        if candidate.kind in ("clothing", "colour"):
            values = [
                e.attributes[predicate].lower() for e in subjects if predicate in e.attributes
            ]
            return any(str(target) in value for value in values) if values else None
        now = [
            fact
            for entity in subjects
            for fact in self._facts[entity.id]
            if _meet(Window(fact.start_s, fact.end_s), candidate.window, _SLACK_S)
        ]
        if predicate == "present":
            return bool(now)
        own = {entity.id for entity in subjects}
        said = {(f.predicate, f.object and self._labels[f.object]) for f in now if f.subject in own}
        # What someone is on is judged given their posture.
        posture = predicate.split()[0]
        if candidate.kind in ("on floor", "on seat") and (posture, None) not in said:
            return None
        return (predicate, target) in said


def _is_at(entity: Entity, candidate: Candidate) -> bool:
    """An entity without boxes may be anywhere."""
    if candidate.box is None or not entity.boxes:
        return True
    time_s, *box = min(entity.boxes, key=lambda box: abs(box.time_s - candidate.window.start_s))
    is_then = abs(time_s - candidate.window.start_s) <= _BOX_S
    return is_then and bool(overlap(np.array(box), np.array(candidate.box)) >= _SAME_BOX)


def _meet(one: Window, other: Window, slack_s: float) -> bool:
    return one.start_s - slack_s <= other.end_s and other.start_s <= one.end_s + slack_s
