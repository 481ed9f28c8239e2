"""The image embeddings that a graph keeps."""

from collections.abc import Iterator

from sgraph.extract.chunks import Chunk
from sgraph.extract.track.identity import Tracks
from sgraph.graph import Keyframe


def keyframes(chunk: Chunk, tracks: Tracks, end_s: float) -> Iterator[Keyframe]:
    """Those that are due, latest first. Each lasts until the next of its entity, or while that is
    in view; `end_s` is where the chunk's looks end."""
    times_s = [look.time_s for look in chunk.looks]
    following_s = dict(zip(times_s, [*times_s[1:], end_s], strict=True))
    until_s: dict[str | None, float] = {None: end_s}
    until_s |= {entity.id: following_s[entity.boxes[-1].time_s] for entity in tracks.entities}
    for at in reversed(range(chunk.first, len(chunk.looks))):
        time_s = times_s[at]
        for seen in chunk.looks[at].sightings:
            entity = None if seen.detection is None else tracks.ids[at][seen.detection]
            if seen.embedding and (entity or seen.detection is None):
                if at < chunk.stop:
                    yield Keyframe(
                        time_s=round(time_s, 3),
                        end_s=round(max(time_s, until_s[entity]), 3),
                        entity=entity,
                        embedding=seen.embedding,
                        caption=seen.caption or None,
                    )
                until_s[entity] = time_s
