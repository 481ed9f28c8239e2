"""Looks into a graph's entities and facts. Pure: no model, no video."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from sgraph.extract.facts.entities import Cast
from sgraph.extract.facts.falls import drop_facts
from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.facts.intervals import merge
from sgraph.extract.facts.smoothing import cells
from sgraph.extract.facts.transitions import changes, footing
from sgraph.extract.observations import Look
from sgraph.extract.track.identity import Tracks, track
from sgraph.graph import Entity, Fact, Window, in_time_order


def assemble(
    looks: Sequence[Look], span: Window, aspect: float, lead_s: float, rename: Callable[[str], str]
) -> tuple[tuple[Entity, ...], tuple[Fact, ...]]:
    """Each shot has a cast of its own, since nothing can be followed across a cut."""
    edges = cells([look.time_s for look in looks], *span, lead_s)
    starts = [index for index, look in enumerate(looks) if index == 0 or look.opens_shot]
    counts: Counter[str] = Counter()
    entities: list[Entity] = []
    facts: list[Fact] = []
    for first, stop in pairwise([*starts, len(looks)]):
        shot, shot_span = looks[first:stop], Window(edges[first].start_s, edges[stop - 1].end_s)
        tracks = track([(look.time_s, look.detections) for look in shot])
        cast = Cast(shot, tracks, rename, counts)
        found = _shot_facts(shot, tracks, cast, shot_span, aspect, lead_s)
        named = cast.entities(e for fact in found for e in (fact.subject, fact.object) if e)
        entities += named
        facts += [*found, *dict.fromkeys(drop_facts(found, named, aspect))]
    return tuple(entities), in_time_order(facts)


def _shot_facts(
    looks: Sequence[Look], tracks: Tracks, cast: Cast, span: Window, aspect: float, lead_s: float
) -> list[Fact]:
    times_s = [look.time_s for look in looks]
    seen = merge([look for look in looks if look.examined], cast, span, lead_s)
    boxed = [
        *geometry_facts(tracks, times_s, span.end_s, aspect),
        *_presence(tracks, times_s, span, lead_s),
    ]
    boxed = [
        fact.model_copy(
            update={
                "subject": cast.ids[fact.subject],
                "object": fact.object and cast.ids[fact.object],
                "start_s": _within(fact.start_s, span),
                "end_s": _within(fact.end_s, span),
            }
        )
        for fact in boxed
    ]
    # Where boxes and the model both say a thing, the boxes time it better.
    said = {(fact.subject, fact.predicate, fact.object) for fact in boxed}
    seen = [fact for fact in seen if (fact.subject, fact.predicate, fact.object) not in said]
    return [*seen, *changes(seen), *footing(seen), *boxed]


def _presence(tracks: Tracks, times_s: list[float], span: Window, lead_s: float) -> list[Fact]:
    cell_at = dict(zip(times_s, cells(times_s, *span, lead_s), strict=True))
    return [
        Fact(
            subject=entity.id,
            predicate="present",
            start_s=cell_at[entity.boxes[0].time_s].start_s,
            end_s=cell_at[entity.boxes[-1].time_s].end_s,
            confidence=tracks.confidences[entity.id],
        )
        for entity in tracks.entities
    ]


def _within(time_s: float, span: Window) -> float:
    return round(min(max(time_s, span.start_s), span.end_s), 3)
