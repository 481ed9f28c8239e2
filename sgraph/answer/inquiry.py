"""A question laid over a graph: the readings that fit it, and when each holds."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sgraph.answer import timing
from sgraph.answer.clauses import Anchor
from sgraph.answer.intent import read_intent
from sgraph.answer.retrieval import MATCH, SUBJECT, Index, Reading, names_predicate
from sgraph.answer.threads import Occurrence, Thread, join, threads
from sgraph.answer.types import Question
from sgraph.graph import SEEN, Fact, Graph, Window
from sgraph.language.terms import Term
from sgraph.models.embedder import Vectors

# Readings whose cover is within this of the best are equally good.
_TIE = 0.03


class Moment(NamedTuple):
    """An occurrence, with how well it suits the question's anchors, and which ones those are."""

    occurrence: Occurrence
    fit: float
    gap_s: float
    anchors: tuple[Occurrence, ...]


class Candidate(NamedTuple):
    """A possible answer, its log-odds by the graph alone, and the facts that it rests on."""

    text: str | None
    score: float
    evidence: tuple[Fact, ...] = ()
    values: tuple[float, ...] = ()
    """The count or the seconds, where the answer was computed."""


NOT_SEEN = Candidate(None, 0)


class _Located(NamedTuple):
    relation: str
    threads: list[Thread]
    occurrences: list[Occurrence]
    is_found: bool


class Inquiry:
    def __init__(self, question: Question, graph: Graph) -> None:
        asked = question.window
        end_s = max([graph.clip.duration_s, *(fact.end_s for fact in graph.facts)])
        span = Window(asked.start_s, max(asked.start_s, min(asked.end_s, end_s)))
        self.graph = graph
        self.labels = Counter(entity.label for entity in graph.entities)
        self.intent = read_intent(question.text, span)
        named = self.intent.window or span
        self.span = Window(max(span.start_s, named.start_s), min(span.end_s, named.end_s))
        in_range = self.span.start_s <= self.span.end_s
        self.index = Index(threads(graph, self.span) if in_range else [])
        self.readings = self.index.read(
            self.intent.focus, self.intent.asks == "what" and "action" in self.intent.marks
        )
        self.anchors = [self._locate(anchor) for anchor in self.intent.anchors]

        if not question.choices and not grounded(self.readings, self.intent.focus):
            self._set_aside_last_phrase()

    def _set_aside_last_phrase(self) -> None:
        """No one fact holds "took the milk out of the fridge": the fridge says where and when."""
        focus = self.intent.focus
        cut = max((i for i, term in enumerate(focus[:-1]) if term.weight < 1), default=0)
        head, tail = focus[:cut], focus[cut + 1 :]
        if not tail or not all(term.is_thing for term in tail):
            return
        readings = self.index.read(head)
        doers = [r for r in best_readings(readings, head) if names_predicate(r, head)]
        subject = tuple(
            t for i, t in enumerate(head) if doers and doers[0].slots[SUBJECT, i] >= MATCH
        )
        place = self._locate(Anchor("around", subject + tail))
        if doers and subject and place.is_found:
            self.intent, self.readings = replace(self.intent, focus=head), readings
            self.anchors.append(place)

    def describes_someone(self, choice: Sequence[Term]) -> bool:
        return self.intent.asks == "who" and any(term.is_person for term in choice)

    def moments(self, thread: Thread) -> list[Moment]:
        return [self._place(thread, occurrence) for occurrence in thread.occurrences]

    def _place(self, thread: Thread, occurrence: Occurrence) -> Moment:
        fit, gap_s, used = 1.0, 0.0, []
        for anchor in self.anchors:
            # They are in time order and do not overlap, so the best is among the nearest.
            at = bisect_left(anchor.occurrences, occurrence.start_s, key=lambda o: o.start_s)
            others = [o for o in anchor.occurrences[max(at - 2, 0) : at + 3] if o != occurrence]
            if not anchor.occurrences or anchor.relation == "either":
                continue
            if not others:  # Nothing comes before or after itself.
                fit *= 0.3 if anchor.relation == "while" else 0.02
                continue
            fits = [
                (timing.fit(anchor.relation, occurrence, o), -timing.gap_s(occurrence, o), i)
                for i, o in enumerate(others)
            ]
            best, nearness, index = max(fits)
            best *= 0.6 if thread in anchor.threads else 1
            fit *= best if anchor.is_found else best**0.3
            gap_s -= 0 if anchor.relation in ("while", "around") else nearness
            used.append(others[index])
        return Moment(occurrence, fit, gap_s, tuple(used))

    def _locate(self, anchor: Anchor) -> _Located:
        readings = self.index.read(anchor.terms)
        found = best_readings(readings, anchor.terms)
        near = found or _top(
            [r for r in readings if coverage(r.cover, anchor.terms) >= MATCH], anchor.terms
        )
        occurrences = [o for reading in near for o in reading.thread.occurrences]
        sure = [o for o in occurrences if o.confidence >= SEEN] or occurrences
        picked = timing.pick(anchor.order, join(sure), self.span)
        return _Located(anchor.relation, [reading.thread for reading in near], picked, bool(found))


def coverage(cover: Vectors, wanted: Sequence[Term]) -> Any:
    """The share of some terms that each row accounts for. Nearly every fact has a person in it."""
    weights = _weights(tuple(wanted))
    return cover @ weights if wanted else np.ones(cover.shape[:-1])


@lru_cache(maxsize=64)
def _weights(wanted: tuple[Term, ...]) -> Vectors:
    weights = np.array(
        [term.weight * (0.3 if term.is_person else 1) for term in wanted], np.float32
    )
    return weights / (weights.sum() or 1)


def best_readings(readings: Sequence[Reading], wanted: Sequence[Term]) -> list[Reading]:
    """The readings that account for every term that matters, and do so best."""
    return _top(grounded(readings, wanted), wanted)


def grounded(readings: Sequence[Reading], wanted: Sequence[Term]) -> list[Reading]:
    needed = np.array([term.weight == 1 for term in wanted], dtype=bool)
    return [reading for reading in readings if reading.cover[needed].min(initial=1) >= MATCH]


def _top(readings: list[Reading], wanted: Sequence[Term]) -> list[Reading]:
    scores = [
        coverage(reading.cover, wanted) - 1.2 * _TIE * bool(reading.supports)
        for reading in readings
    ]
    best = max(scores, default=0)
    return [r for r, score in zip(readings, scores, strict=True) if score >= best - _TIE]


def evidence(reading: Reading, moments: Sequence[Moment]) -> tuple[Fact, ...]:
    """The facts behind some moments of a reading, with its anchors and the links of its chain."""
    occurrences = [moment.occurrence for moment in moments]
    occurrences += [anchor for moment in moments for anchor in moment.anchors]
    for support in reading.supports if moments else ():
        nearest = max(support.occurrences, key=lambda o: timing.fit("while", o, occurrences[0]))
        occurrences.append(nearest)
    return tuple(dict.fromkeys(fact for occurrence in occurrences for fact in occurrence.facts))


def log(probability: float) -> float:
    return math.log(max(probability, 1e-3))
