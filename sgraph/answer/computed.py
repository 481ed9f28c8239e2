"""Answers that are worked out: how many, how often, how long, when, and yes or no."""

from collections import defaultdict
from itertools import dropwhile

import numpy as np

from sgraph.answer import timing
from sgraph.answer.durations import duration
from sgraph.answer.inquiry import (
    NOT_SEEN,
    Candidate,
    Inquiry,
    Moment,
    best_readings,
    coverage,
    evidence,
    log,
)
from sgraph.answer.retrieval import MATCH, OBJECT, SUBJECT, Reading, names_predicate
from sgraph.answer.threads import Occurrence, join
from sgraph.graph import SEEN, Window
from sgraph.graph.times import clock_time

COMPUTED = ("times", "count", "duration", "when")
_MOST_LISTED = 5
_AT_EDGE_S = 1.0

Held = list[tuple[Reading, list[Moment]]]


def holding(inquiry: Inquiry, readings: list[Reading]) -> Held:
    """Each reading with the moments at which it is sure enough and suits the anchors."""
    if not all(anchor.is_found for anchor in inquiry.anchors):
        return []
    pairs = (
        (
            r,
            [
                m
                for m in inquiry.moments(r.thread)
                if m.fit >= timing.HOLDS and m.occurrence.confidence >= SEEN
            ],
        )
        for r in readings
    )
    return [(reading, moments) for reading, moments in pairs if moments]


def compute(inquiry: Inquiry, asks: str, closest: bool = False) -> Candidate:
    """With `closest`, something must be answered, so the nearest reading stands in for none."""
    intent = inquiry.intent
    readings = best_readings(inquiry.readings, intent.focus)
    if closest and not readings and inquiry.readings:
        nearest = max(inquiry.readings, key=lambda r: coverage(r.cover, intent.focus))
        readings = [nearest] if coverage(nearest.cover, intent.focus) >= MATCH else []
    if asks == "duration":
        return duration(inquiry, readings)
    held = holding(inquiry, readings)
    moments = [moment for _, found in held for moment in found]
    chosen = timing.pick(intent.order, join(m.occurrence for m in moments), inquiry.span)
    if asks == "whether":
        return _whether(inquiry, readings, held)
    if not chosen:
        return NOT_SEEN
    kept = {fact for occurrence in chosen for fact in occurrence.facts}
    held = [(r, [m for m in found if kept.intersection(m.occurrence.facts)]) for r, found in held]
    facts = tuple(dict.fromkeys(f for reading, found in held for f in evidence(reading, found)))
    score = log(min(occurrence.confidence for occurrence in chosen))

    values: tuple[float, ...]
    if asks == "either":
        anchor = next(a for a in inquiry.anchors if a.relation == "either").occurrences[0]
        text = "before" if chosen[0].start_s < anchor.start_s else "after"
        return Candidate(text, score, facts + anchor.facts)
    if asks == "when":
        first = chosen[0]
        values = (
            (first.end_s,)
            if "ending" in intent.marks and not _names_stopping(readings)
            else first[:2]
        )
        spans = [values] if len(values) == 1 else [o[:2] for o in chosen]
        text = ", ".join(map(_span_text, spans[:_MOST_LISTED]))
        text += f" and {len(spans) - _MOST_LISTED} more times" if len(spans) > _MOST_LISTED else ""
    else:
        values = (_count_times(held) if asks == "times" else _count_entities(inquiry, held),)
        text = f"{values[0]:g}"
    return Candidate(text, score, facts, values)


def _names_stopping(readings: list[Reading]) -> bool:
    return any(reading.thread.predicate.lower().startswith("stop") for reading in readings)


def _span_text(times_s: tuple[float, ...]) -> str:
    if times_s[0] == times_s[-1]:
        return f"at {clock_time(times_s[0])}"
    return f"from {clock_time(times_s[0])} to {clock_time(times_s[-1])}"


def _count_times(held: Held) -> int:
    """ "Sitting" and "sitting on the bed" at once are one time; two people sitting are two."""
    by_subject: dict[str, list[Occurrence]] = defaultdict(list)
    for reading, moments in held:
        by_subject[reading.thread.subject.id] += [moment.occurrence for moment in moments]
    return sum(len(join(occurrences)) for occurrences in by_subject.values())


def _count_entities(inquiry: Inquiry, held: Held) -> int:
    """Those that the question's first word stands for; with "how many things", the objects."""
    counted = set()
    for reading, _ in held:
        thread = reading.thread
        if "things" in inquiry.intent.marks or not inquiry.intent.focus:
            counted.add(thread.subject.id if thread.is_attribute else thread.entities[-1].id)
        else:
            subject, target = reading.slots[[SUBJECT, OBJECT], 0]
            is_object = thread.object and not thread.is_attribute and target > subject
            counted.add(thread.entities[-1 if is_object else 0].id)
            if (
                len(inquiry.intent.focus) == 1
                and thread.object
                and not thread.is_attribute
                and target == subject
            ):
                counted.add(thread.object.id)
    return len(counted)


def _whether(inquiry: Inquiry, readings: list[Reading], held: Held) -> Candidate:
    """ "No" needs evidence too: it happens at another time, or to someone else."""
    order = inquiry.intent.order
    if order in ("opening", "closing"):
        pairs = ((r, [m for m in found if _is_at(order, m, inquiry.span)]) for r, found in held)
        held = [(reading, moments) for reading, moments in pairs if moments]
    if held:
        reading, moment = max(
            ((r, m) for r, found in held for m in found), key=lambda p: p[1].occurrence.confidence
        )
        return Candidate("yes", log(moment.occurrence.confidence), evidence(reading, [moment]))
    if all(anchor.is_found for anchor in inquiry.anchors):
        for reading in readings or _done_by_others(inquiry):
            if sure := [
                m for m in inquiry.moments(reading.thread) if m.occurrence.confidence >= SEEN
            ]:
                return Candidate("no", log(sure[0].occurrence.confidence), evidence(reading, sure))
    return NOT_SEEN


def _done_by_others(inquiry: Inquiry) -> list[Reading]:
    """The facts that match all but who did it, provided that the one asked about is in the clip."""
    focus = inquiry.intent.focus
    if not inquiry.readings or not focus:
        return []
    is_subject = np.max([r.slots[SUBJECT] for r in inquiry.readings], axis=0) >= MATCH
    rest = tuple(
        term for _, term in dropwhile(lambda pair: pair[0], zip(is_subject, focus, strict=True))
    )
    return [r for r in best_readings(inquiry.index.read(rest), rest) if names_predicate(r, rest)]


def _is_at(edge: str, moment: Moment, span: Window) -> bool:
    return timing.order_key(edge, [moment.occurrence], span) <= _AT_EDGE_S
