"""The exact motion of vehicles and people: their optical flow, joined along each track."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.track.identity import Tracks
from sgraph.extract.tuned import Section
from sgraph.language import kinds

_FLOW = Section("flow")
TICKS_PER_S = _FLOW.fps


class Tracklet(NamedTuple):
    """An unbroken stretch of one entity's motion. Each array has a row for every tick."""

    id: str
    label: str
    confidence: float
    first: int
    """Its first tick. Tick 0 is the clip's start."""
    boxes: Floats
    """In frame heights."""
    velocity: Floats
    """Across and down in its own sizes a second."""
    support: Floats
    """The share of its points that agreed on that velocity."""

    @property
    def stop(self) -> int:
        return self.first + len(self.boxes)


def tracklets(tracks: Tracks, aspect: float) -> list[Tracklet]:
    """In order of their first ticks. `aspect` is width over height."""
    rows: defaultdict[str, list[Floats]] = defaultdict(list)
    labels = {e.id: e.label for e in tracks.entities if e.label in kinds.VEHICLES | kinds.PEOPLE}
    if not kinds.VEHICLES.intersection(labels.values()):
        return []
    for look, ids in zip(tracks.looks, tracks.ids, strict=True):
        for name, detection, flow in zip(ids, look.detections, look.flows, strict=False):
            if name in labels and len(flow) > 1:
                rows[name].append(
                    _ticks(look.time_s, np.array(detection[2:]), np.array(flow), aspect)
                )
    found = [
        Tracklet(name, labels[name], tracks.confidences[name], *stretch)
        for name, own in rows.items()
        for stretch in _joined(np.vstack(own))
    ]
    return sorted(found, key=lambda tracklet: tracklet.first)


def _ticks(time_s: float, box: Floats, flow: Floats, aspect: float) -> Floats:
    """What one look says of each tick: the tick, a weight, a box, a velocity and its support."""
    times_s = flow[:, 0]
    ticks = np.arange(round(times_s[0] * TICKS_PER_S), round(times_s[-1] * TICKS_PER_S))
    middles_s = (ticks + 0.5) / TICKS_PER_S
    steps = np.searchsorted(times_s, middles_s).clip(1, len(flow) - 1) - 1
    moved = flow[:, 1:3] * (aspect, 1)
    velocity = np.diff(moved, axis=0) / np.diff(times_s)[:, None]
    support = np.where(times_s[1:] <= time_s, flow[:-1, -1], flow[1:, -1])
    placed = box * (aspect, 1, aspect, 1) + np.tile(moved[steps] + moved[steps + 1], 2) / 2
    # Followed boxes drift, so the nearer look counts for more.
    weights = (support[steps] + 0.01) / (abs(middles_s - time_s) + 0.1)
    return np.column_stack([ticks, weights, placed, velocity[steps], support[steps]])


def _joined(rows: Floats) -> Iterator[tuple[int, Floats, Floats, Floats]]:
    ticks, at = np.unique(rows[:, 0].astype(int), return_inverse=True)
    sums = np.zeros((len(ticks), rows.shape[1] - 2))
    np.add.at(sums, at, rows[:, 2:] * rows[:, 1:2])
    means = sums / np.bincount(at, rows[:, 1])[:, None]
    sizes = boxes.size(means[:, :4])
    means[:, 4:6] /= sizes[:, None]
    # A track that jumps from one vehicle to another would pass for a jolt.
    strayed = boxes.length(boxes.centre(rows[:, 2:6] - means[at, :4])) > _FLOW.stray * sizes[at]
    kept = np.bincount(at, strayed) == 0
    breaks = np.flatnonzero(np.diff(ticks[kept]) > 1) + 1
    for own, part in zip(np.split(ticks[kept], breaks), np.split(means[kept], breaks), strict=True):
        if len(own):
            yield int(own[0]), part[:, :4], part[:, 4:6], part[:, 6]
