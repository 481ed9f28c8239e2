"""Boxes and keyframes, packed into a few rows that know their time."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sgraph.graph.keyframes import KeyframeBlock, in_blocks
from sgraph.graph.types import Entity, Keyframe


class Block(NamedTuple):
    kind: str
    start_s: float
    end_s: float
    size: int
    details: str
    data: bytes = b""


def blocks_of(entities: Sequence[Entity], keyframes: Iterable[Keyframe]) -> Iterator[Block]:
    if times_s := [box.time_s for entity in entities for box in entity.boxes]:
        boxes = json.dumps({e.id: e.boxes for e in entities if e.boxes}, separators=(",", ":"))
        yield Block("boxes", min(times_s), max(times_s), len(times_s), boxes)
    for own in in_blocks(keyframes):
        _, size, embeddings, details = KeyframeBlock.of("", own)
        start_s, end_s = min(k.time_s for k in own), max(k.end_s for k in own)
        yield Block("keyframes", start_s, end_s, size, details, embeddings)


def with_boxes(entities: Iterable[Entity], blocks: Iterable[str]) -> tuple[Entity, ...]:
    """Adds the boxes in these blocks' details. Format 1 kept an entity's boxes with it."""
    boxes: defaultdict[str, list[list[float]]] = defaultdict(list)
    for details in blocks:
        for entity_id, own in json.loads(details).items():
            boxes[entity_id] += own
    return tuple(Entity(**dict(e, boxes=boxes[e.id])) if e.id in boxes else e for e in entities)
