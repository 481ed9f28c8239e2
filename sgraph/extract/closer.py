"""Detecting again, more densely, around a possible collision or fall."""

import math
from collections.abc import Iterable, Iterator, Sequence

from sgraph.extract.chunks import Chunk, chunks
from sgraph.extract.detect.stage import Detecting
from sgraph.extract.facts.collisions import jolt_windows
from sgraph.extract.facts.entities import Entities
from sgraph.extract.facts.falls import going_down
from sgraph.extract.facts.intervals import described_facts
from sgraph.extract.observations import Look
from sgraph.extract.smoothing import ADAPTIVE_LEAD_S
from sgraph.extract.source import Footage
from sgraph.extract.track.identity import Identities, Numbering
from sgraph.extract.track.trajectories import trajectories
from sgraph.graph import Window

# At 5 a second a jolt can be suspected; it takes this many to tell it from a jittery box.
JOLT_FPS = 15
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
            (fps, Window(max(window.start_s, since_s), min(window.end_s, until_s)))
            for fps, window in _windows(chunk, footage.video.width / footage.video.height)
            if window.end_s > since_s and window.start_s < until_s
        ]
        footage.meter.expect_closer_looks(sum(fps * (w.end_s - w.start_s) for fps, w in wanted))
        due = {look.time_s: look for look in chunk.due}
        for fps, window in wanted:
            new = (
                frame
                for frame in footage.frames_within(window, fps)
                if frame.time_s not in due and since_s <= frame.time_s < until_s
            )
            due |= {look.time_s: look for look in footage.meter.counted(detecting.added(new))}
        yield from (due[time_s] for time_s in sorted(due))
        since_s = until_s


def _windows(chunk: Chunk, aspect: float) -> Sequence[tuple[int, Window]]:
    """The ids made here only tell this chunk's tracks apart, and reach no graph."""
    new_id, span = Numbering(), Window(chunk.looks[0].time_s, chunk.looks[-1].time_s)
    tracks = Identities(new_id).resolve(chunk._replace(first=0, stop=len(chunk.looks)))
    entities = Entities(new_id, str)
    entities.show(tracks)
    said = described_facts(chunk.looks, entities, span, ADAPTIVE_LEAD_S)
    return [
        *((JOLT_FPS, window) for window in jolt_windows(trajectories(tracks, span.end_s, aspect))),
        *((DESCENT_FPS, window) for _, window in going_down(said, entities.labels)),
    ]
