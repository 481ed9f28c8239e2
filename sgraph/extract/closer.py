"""Detecting again, more densely, around a possible fall."""

import math
from collections.abc import Iterable, Iterator

from sgraph.extract.chunks import Chunk, chunks
from sgraph.extract.detect.stage import Detecting
from sgraph.extract.facts.entities import Entities
from sgraph.extract.facts.falls import going_down
from sgraph.extract.facts.intervals import described_facts
from sgraph.extract.observations import Look
from sgraph.extract.smoothing import ADAPTIVE_LEAD_S
from sgraph.extract.source import Footage
from sgraph.extract.track.identity import Identities, Numbering
from sgraph.graph import Window
from sgraph.language import kinds

DESCENT_FPS = 5
# The margin is longer than any window, so a window is known before its first frame is due.
_STEP_S, _MARGIN_S = 20.0, 10.0


def with_closer_looks(
    looks: Iterable[Look], footage: Footage, detecting: Detecting
) -> Iterator[Look]:
    """Tracked and described looks, with untracked ones put between them."""
    since_s = -math.inf
    for chunk in chunks(looks, _STEP_S, _MARGIN_S):
        until_s = math.inf if chunk.next_s is None else chunk.next_s
        wanted = [
            Window(max(window.start_s, since_s), min(window.end_s, until_s))
            for window in _windows(chunk)
            if window.end_s > since_s and window.start_s < until_s
        ]
        footage.meter.expect_closer_looks(DESCENT_FPS * sum(w.end_s - w.start_s for w in wanted))
        due = {look.time_s: look for look in chunk.due}
        most = max(map(_tracked_people, chunk.looks))
        for window in wanted:
            new = (
                frame
                for frame in footage.frames_within(window, DESCENT_FPS)
                if frame.time_s not in due and since_s <= frame.time_s < until_s
            )
            for look in footage.meter.counted(detecting.added(new)):
                due[look.time_s] = _with_at_most(most, look)
        yield from (due[time_s] for time_s in sorted(due))
        since_s = until_s


def _tracked_people(look: Look) -> int:
    pairs = zip(look.detections, look.tracks, strict=True)
    return sum(d.label in kinds.PEOPLE and track is not None for d, track in pairs)


def _with_at_most(count: int, look: Look) -> Look:
    """A closer look times a descent. A body in mid-fall, boxed twice, must bring in nobody new."""
    people = (d for d in look.detections if d.label in kinds.PEOPLE)
    extra = sorted(people, key=lambda d: -d.score)[count:]
    return look._replace(detections=tuple(d for d in look.detections if d not in extra))


def _windows(chunk: Chunk) -> list[Window]:
    """The ids made here only tell this chunk's tracks apart, and reach no graph."""
    new_id, span = Numbering(), Window(chunk.looks[0].time_s, chunk.looks[-1].time_s)
    tracks = Identities(new_id).resolve(chunk._replace(first=0, stop=len(chunk.looks)))
    entities = Entities(new_id, str)
    entities.show(tracks)
    said = described_facts(chunk.looks, entities, span, ADAPTIVE_LEAD_S)
    return [window for _, window in going_down(said, entities.labels)]
