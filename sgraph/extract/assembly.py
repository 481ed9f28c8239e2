"""Looks into a graph's entities and facts. Pure: no model, no video."""

from collections.abc import Callable, Sequence

from sgraph.extract.cast import Cast
from sgraph.extract.changes import changes, footing
from sgraph.extract.drops import drop_facts
from sgraph.extract.geometry import geometry_facts
from sgraph.extract.merging import merge
from sgraph.extract.observations import Look
from sgraph.extract.smoothing import cells
from sgraph.extract.tracks import Tracks, track
from sgraph.graph import Entity, Fact, Window, in_time_order


def assemble(
    looks: Sequence[Look], span: Window, aspect: float, lead_s: float, rename: Callable[[str], str]
) -> tuple[tuple[Entity, ...], tuple[Fact, ...]]:
    times_s = [look.time_s for look in looks]
    tracks = track([(look.time_s, look.detections) for look in looks])
    cast = Cast(looks, tracks, rename)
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
    facts = [*seen, *changes(seen), *footing(seen), *boxed]
    entities = cast.entities(e for fact in facts for e in (fact.subject, fact.object) if e)
    return entities, in_time_order([*facts, *drop_facts(seen, entities, aspect)])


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
