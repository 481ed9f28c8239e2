"""When, how often, how long, and how long after."""

from collections.abc import Sequence
from datetime import datetime

from sgraph.answer import wording
from sgraph.answer.execution import timing
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.execution.timing import Timed, spans
from sgraph.answer.grounding.inference import incidents
from sgraph.answer.grounding.scene import SLACK_S
from sgraph.graph.occurrences import Occurrence, gaps, join, length_s
from sgraph.graph.times import length, local_time


def when(query: Query) -> Finding:
    matches = [timed.match for timed in timing.nearest(query.found)]
    if not matches:
        return query.nothing()
    found, phase = spans(matches), query.pattern.phase
    if phase:
        found = [
            o._replace(start_s=o.end_s) if phase == "finish" else o._replace(end_s=o.start_s)
            for o in found
        ]

    def said(o: Occurrence) -> str:
        moment = local_time(query.scene.clip, o.start_s) if query.plan.asks == "clock" else None
        return _clock(moment) if moment else wording.time(o)

    text = wording.listing(map(said, found), most=6)
    if query.plan.asks == "clock" and query.scene.clip.recorded_at is None:
        text += " of the clip, whose time of day is not known"
    return query.says(text, matches, *found[0].span)


def _clock(moment: datetime) -> str:
    is_elsewhere = moment.utcoffset() != moment.astimezone().utcoffset()
    return f"at {moment:%H:%M:%S}" + f" (UTC{moment:%z})" * is_elsewhere


def times(query: Query) -> Finding:
    count = len(spans(query.matches))
    return query.says(str(count), query.matches, count) if count else query.nothing("0")


def _total_s(query: Query, found: Sequence[Occurrence]) -> float:
    return length_s(o.within(window) for window in query.windows() for o in found)


def duration(query: Query) -> Finding:
    found = join(spans(query.matches))
    if query.pattern.negated and found:
        found = [found[0]._replace(start_s=a, end_s=b) for a, b in gaps(query.window, found)]
    if not found:
        return query.nothing()
    if not (seconds := _total_s(query, found)):
        return gap(query)
    text = length(seconds) + f" in all, over {len(found)} times" * (len(found) > 1)
    is_whole = found[-1].end_s <= query.windows()[-1].end_s
    return query.says(
        text + wording.ending(query.scene, found[-1]) * is_whole, query.matches, seconds
    )


def gap(query: Query) -> Finding:
    timed = (
        [each for each in query.found if each.anchors] if query.anchors else _since_incident(query)
    )
    if not timed:
        # "How long did it take her to cross?"
        if not query.anchors and _total_s(query, spans(query.matches)):
            return duration(query)
        if query.matches:
            return Finding(None, reason="the question does not say since when")
        return query.nothing()
    best = min(timed, key=lambda each: (each.gap_s, each.match.occurrence.start_s))
    earlier, later = sorted((best.match.occurrence, best.anchors[0]), key=lambda o: o.start_s)
    is_within = earlier.end_s > later.start_s + SLACK_S and query.pattern.phase != "finish"
    seconds = later.start_s - earlier.start_s if is_within else best.gap_s
    return query.says(length(seconds), [best.match], seconds)


def _since_incident(query: Query) -> list[Timed]:
    """ "How long did she wait for help?" counts from the fall."""
    events = incidents(query.scene)
    return [
        Timed(
            match._replace(support=match.support + event.facts),
            1,
            o.start_s - event.end_s,
            (event,),
        )
        for match in query.matches
        for event in events
        if (o := match.occurrence).start_s >= event.end_s and o.facts != event.facts
    ]
