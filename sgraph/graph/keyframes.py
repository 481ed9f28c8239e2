"""Keyframes packed together, as stores keep them and as a search goes through them."""

import json
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple, Self

from sgraph.graph.types import Keyframe

_MOST_IN_BLOCK = 512


class KeyframeBlock(NamedTuple):
    """Consecutive keyframes of one clip, whose embeddings have one length."""

    clip_id: str
    size: int
    embeddings: bytes
    """One after another: `np.frombuffer(embeddings, np.int8).reshape(size, -1)`."""
    details: str
    """Left as JSON, since a search needs those of only a few blocks."""

    @classmethod
    def of(cls, clip_id: str, keyframes: list[Keyframe]) -> Self:
        details = [(k.time_s, k.end_s, k.entity, k.caption) for k in keyframes]
        embeddings = b"".join(keyframe.embedding for keyframe in keyframes)
        return cls(clip_id, len(keyframes), embeddings, json.dumps(details, separators=(",", ":")))

    def keyframes(self) -> list[Keyframe]:
        length = len(self.embeddings) // self.size
        return [
            Keyframe(
                time_s=time_s,
                end_s=end_s,
                entity=entity,
                embedding=self.embeddings[row * length : (row + 1) * length],
                caption=caption,
            )
            for row, (time_s, end_s, entity, caption) in enumerate(json.loads(self.details))
        ]


def in_blocks(keyframes: Iterable[Keyframe]) -> Iterable[list[Keyframe]]:
    for _, alike in groupby(keyframes, key=lambda keyframe: len(keyframe.embedding)):
        run = list(alike)
        yield from (run[at : at + _MOST_IN_BLOCK] for at in range(0, len(run), _MOST_IN_BLOCK))
