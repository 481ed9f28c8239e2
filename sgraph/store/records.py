"""The stored form of clips, entities, facts and events.

Plain properties are there for users' queries. Those named `sgraph_…` are the store's own: digests
to look things up by, positions that keep the order, and JSON records of what is nested.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel

from sgraph.graph.outline import count_labels, highest
from sgraph.graph.types import (
    Clip,
    Entity,
    Event,
    Fact,
    Fall,
    Party,
    Statement,
    Verdict,
    colour_of,
    statement,
)
from sgraph.store.blocks import Block
from sgraph.store.engine import Row

Properties = dict[str, Any]


def digest(*parts: str | None) -> str:
    """A short key for any text: Neo4j cannot index a value over 8 kB."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def _record(model: BaseModel, *left_out: str) -> str:
    # Not pydantic's own JSON, which refuses the surrogates in a file name that is not UTF-8.
    fields = model.model_dump(exclude=set(left_out))
    return json.dumps(fields, separators=(",", ":"), default=datetime.isoformat)


def clip_row(clip: Clip) -> Properties:
    return {
        "id": clip.id,
        "name": clip.name,
        "duration_s": clip.duration_s,
        "path": clip.path and clip.path.encode(errors="replace").decode(),
        "model": clip.model,
        "camera": clip.camera,
        "recorded_at": clip.recorded_at and clip.recorded_at.isoformat(),
        "name_key": digest(clip.name),
        "path_key": digest(clip.path),
        "record": _record(clip),
    }


def outline_row(
    clip_id: str, labels: dict[str, int], statements: dict[Statement, float]
) -> Properties:
    stated = [[*words, confidence] for words, confidence in statements.items()]
    return {"clip": clip_id, "outline": json.dumps([labels, stated], separators=(",", ":"))}


def looks(attributes: Mapping[str, str]) -> Properties:
    """The attributes that are also plain properties of an entity."""
    return {
        "colour": colour_of(attributes),
        "clothing": attributes.get("clothing"),
    }


def links(events: Iterable[Event]) -> list[Properties]:
    """Each of one clip's events, with the next to begin."""
    ordered = sorted(events, key=lambda event: (event.start_s, event.end_s, event.id))
    return [{"earlier": digest(a.id), "later": digest(b.id)} for a, b in pairwise(ordered)]


def graph_rows(
    clip_id: str, entities: Iterable[Entity], facts: Iterable[Fact], blocks: Iterable[Block]
) -> dict[str, Iterable[Properties]]:
    """The rows for each query that adds a part of a graph. They must be taken in this order, since
    each is made only then, from what those before it noted."""
    labels: dict[str, str] = {}
    stated: dict[Statement, float] = {}
    key = lru_cache(maxsize=4096)(digest)

    def entity_rows() -> Iterator[Properties]:
        for position, entity in enumerate(entities):
            labels[entity.id] = entity.label
            yield {
                "clip": clip_id,
                "node": digest(clip_id, entity.id),
                "position": position,
                "id": entity.id,
                "label": entity.label,
                "attributes": json.dumps(entity.attributes),
                **looks(entity.attributes),
            }

    def fact_rows() -> Iterator[Properties]:
        for position, fact in enumerate(facts):
            words = statement(fact, labels)
            stated[words] = max(fact.confidence, stated.get(words, 0.0))
            yield {
                "clip": clip_id,
                "subject": key(clip_id, fact.subject),
                "target": key(clip_id, fact.object or fact.subject),
                "position": position,
                "statement": key(*words),
                "predicate": fact.predicate,
                "has_object": fact.object is not None,
                "start_s": fact.start_s,
                "end_s": fact.end_s,
                "confidence": fact.confidence,
                "phrase": fact.phrase,
                "source": fact.source,
            }
        key.cache_clear()

    def outline_rows() -> Iterator[Properties]:
        yield outline_row(clip_id, count_labels(labels.values()), highest(stated.items()))

    return {
        "add_entities": entity_rows(),
        "add_facts": fact_rows(),
        "save_outlines": outline_rows(),
        "add_blocks": (
            {"clip": clip_id, "position": position, **block._asdict()}
            for position, block in enumerate(blocks)
        ),
    }


def event_rows(clip_id: str, events: Sequence[Event]) -> dict[str, list[Properties]]:
    return {
        "add_events": [
            {
                "clip": clip_id,
                "node": digest(event.id),
                "position": position,
                "id": event.id,
                "kind": event.kind,
                "start_s": event.start_s,
                "end_s": event.end_s,
                "confidence": event.confidence,
                "verdict": event.verdict,
                "judged_at": event.judged_at and event.judged_at.isoformat(),
                "record": _record(event, "verdict", "judged_at"),
                **(event.fall or Fall()).model_dump(exclude={"came"}),
            }
            for position, event in enumerate(events)
        ],
        "add_participants": [
            {
                "event": digest(event.id),
                "entity": digest(clip_id, party.entity),
                "role": party.role,
                "direction": party.direction,
            }
            for event in events
            for party in _parties(event)
        ],
        "add_arrivals": [
            {"event": digest(event.id), "entity": digest(clip_id, a.entity), "time_s": a.time_s}
            for event in events
            for a in (event.fall.came if event.fall else ())
        ],
        "link_events": links(events),
    }


def _parties(event: Event) -> Iterable[Party]:
    known = {party.entity: party for party in event.parties}
    return (known.get(i) or Party(entity=i) for i in dict.fromkeys(event.participants))


def to_clip(record: str) -> Clip:
    return Clip.model_validate(json.loads(record))


def to_outline(outline: str) -> tuple[dict[str, int], dict[Statement, float]]:
    labels, stated = json.loads(outline)
    return labels, {Statement(*words): confidence for *words, confidence in stated}


def to_entity(id: str, label: str, attributes: str, boxes: str | None = None) -> Entity:
    return Entity(
        id=id, label=label, attributes=json.loads(attributes), boxes=json.loads(boxes or "[]")
    )


def to_fact(row: Row) -> Fact:
    subject, predicate, target, has_object, start_s, end_s, confidence, phrase, source = row
    return Fact(
        subject=subject,
        predicate=predicate,
        object=target if has_object else None,
        start_s=start_s,
        end_s=end_s,
        confidence=confidence,
        phrase=phrase,
        source=source,
    )


def to_event(record: str, verdict: Verdict | None = None, judged_at: str | None = None) -> Event:
    return Event.model_validate(json.loads(record) | {"verdict": verdict, "judged_at": judged_at})


def to_statement(subject: str, predicate: str, target: str, has_object: bool) -> Statement:
    return Statement(subject, predicate, target if has_object else None)
