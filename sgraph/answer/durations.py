"""How long something lasted, or how long it was from one thing to another."""

from sgraph.answer import timing
from sgraph.answer.inquiry import NOT_SEEN, Candidate, Inquiry, Moment, evidence, log
from sgraph.answer.retrieval import Reading
from sgraph.answer.threads import Occurrence, join
from sgraph.graph import SEEN, Fact


def duration(inquiry: Inquiry, readings: list[Reading]) -> Candidate:
    if not all(anchor.is_found for anchor in inquiry.anchors):
        return NOT_SEEN
    if "interval" in inquiry.intent.marks and len(inquiry.anchors) == 2:
        since, until = (anchor.occurrences for anchor in inquiry.anchors)
        end = next((o for o in until if o.start_s > since[0].start_s), until[0])
        return _seconds(timing.gap_s(since[0], end), since[0].facts + end.facts)
    pairs = [
        (r, m)
        for r in readings
        for m in inquiry.moments(r.thread)
        if m.occurrence.confidence >= SEEN
    ]
    if "interval" in inquiry.intent.marks and inquiry.anchors:
        if not (pairs := [(r, m) for r, m in pairs if m.fit >= timing.HOLDS]):
            return NOT_SEEN
        reading, moment = min(pairs, key=lambda pair: pair[1].gap_s)
        return _seconds(moment.gap_s, evidence(reading, [moment]))
    parts = [(r, m, part) for r, m in pairs if (part := _counted_part(inquiry, m))]
    chosen = timing.pick(inquiry.intent.order, join(part for *_, part in parts), inquiry.span)
    kept = {fact for occurrence in chosen for fact in occurrence.facts}
    facts = [f for r, m, part in parts if kept.intersection(part.facts) for f in evidence(r, [m])]
    return _seconds(timing.length_s(chosen), tuple(facts)) if chosen else NOT_SEEN


def _counted_part(inquiry: Inquiry, moment: Moment) -> Occurrence | None:
    """In "how long had it been there before she fell", only the time up to the fall counts."""
    start_s, end_s = max(moment.occurrence.start_s, inquiry.span.start_s), moment.occurrence.end_s
    for anchor, other in zip(inquiry.anchors, moment.anchors, strict=False):
        if anchor.relation in ("after", "while"):
            start_s = max(start_s, other.start_s)
        if anchor.relation in ("before", "while"):
            end_s = min(end_s, other.start_s if anchor.relation == "before" else other.end_s)
    return moment.occurrence._replace(start_s=start_s, end_s=end_s) if start_s <= end_s else None


def _seconds(length_s: float, facts: tuple[Fact, ...]) -> Candidate:
    score = log(min(fact.confidence for fact in facts))
    return Candidate(f"{round(length_s, 1):g} seconds", score, facts, (length_s,))
