"""An entity's boxes as arrays over the looks, with the camera's own movement taken out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags, Floats
from sgraph.extract.smoothing import spells
from sgraph.extract.track.identity import Tracks
from sgraph.extract.track.tracklets import Tracklet
from sgraph.extract.tuned import Section
from sgraph.graph import Fact
from sgraph.language import kinds

_TRAJECTORY = Section("trajectory")


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One unbroken stay in view. Each array has a row for every look of the stay."""

    id: str
    label: str
    confidence: float
    first: int
    """The index of its first look among all the looks."""
    times_s: Floats
    until_s: Floats
    """When the next look comes: what a look saw holds until then."""
    seen: Flags
    """False where the detector missed it, and its box is interpolated."""
    framed: Floats
    """Boxes in fractions of the frame."""
    boxes: Floats
    """Boxes in frame heights, as a camera that stood still would have seen them."""
    velocity: Floats
    """In frame heights a second."""

    @property
    def stop(self) -> int:
        return self.first + len(self.times_s)

    def is_clear(self) -> Flags:
        """Where it is large enough in the picture for its box to say what it does."""
        return boxes.size(self.boxes) > _TRAJECTORY.smallest_clear

    def beside(self, other: "Trajectory") -> "Trajectory":
        """The part of this stay that the other shares."""
        first, stop = max(self.first, other.first), min(self.stop, other.stop)
        rows = slice(first - self.first, stop - self.first)
        arrays = {name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return Trajectory(self.id, self.label, self.confidence, first, **arrays)

    def facts(
        self,
        predicate: str,
        holds: Flags,
        other: "Trajectory | None" = None,
        certainty: float = 1.0,
    ) -> Iterator[Fact]:
        """A fact for each spell in which `holds` does."""
        confidence = certainty * min(self.confidence, (other or self).confidence)
        for spell in spells(holds, self.times_s, self.until_s):
            yield Fact(
                subject=self.id,
                predicate=predicate,
                object=other.id if other else None,
                start_s=self.times_s[spell.start],
                end_s=self.until_s[spell.stop - 1],
                confidence=round(confidence, 3),
            )

    def moment(self, predicate: str, time_s: float, certainty: float = 1.0) -> Fact:
        return Fact(
            subject=self.id,
            predicate=predicate,
            start_s=time_s,
            end_s=time_s,
            confidence=round(certainty * self.confidence, 3),
        )


Stay = TypeVar("Stay", Trajectory, Tracklet)


def trajectories(tracks: Tracks, end_s: float, aspect: float) -> list[Trajectory]:
    """Every stay of every entity, in order of their first looks. `aspect` is width over height."""
    times = np.array([look.time_s for look in tracks.looks], dtype=float)
    until = np.append(times[1:], max(end_s, times[-1]))
    camera = np.tile(np.cumsum([look.pan for look in tracks.looks], axis=0), 2)
    still = {
        (name, at)
        for at, (look, ids) in enumerate(zip(tracks.looks, tracks.ids, strict=True))
        for name, detection, flow in zip(ids, look.detections, look.flows, strict=False)
        if name and len(flow) > 1 and _is_still(np.array(detection[2:]), np.array(flow))
    }
    found = []
    for entity in tracks.entities:
        rows = np.array(entity.boxes)
        at = np.searchsorted(times, rows[:, 0])
        away = (np.diff(rows[:, 0]) > _TRAJECTORY.hole_s) & (np.diff(at) > _TRAJECTORY.hole_looks)
        breaks = np.flatnonzero(away & (entity.label not in kinds.FIXTURES)) + 1
        for stay, seen in zip(np.split(at, breaks), np.split(rows[:, 1:], breaks), strict=True):
            span = np.arange(stay[0], stay[-1] + 1)
            steady = np.stack([np.interp(span, stay, e) for e in (seen - camera[stay]).T], axis=1)
            framed, steady = steady + camera[span], steady * (aspect, 1, aspect, 1)
            moves = np.interp(span, stay, [(entity.id, at) not in still for at in stay]) > 0
            rates = _rate(times[span], steady, boxes.cut_off(framed))
            found.append(
                Trajectory(
                    id=entity.id,
                    label=entity.label,
                    confidence=tracks.confidences[entity.id],
                    first=int(stay[0]),
                    times_s=times[span],
                    until_s=until[span],
                    seen=np.isin(span, stay),
                    framed=framed,
                    boxes=steady,
                    velocity=boxes.agreed(rates) * moves[:, None],
                )
            )
    return sorted(found, key=lambda trajectory: trajectory.first)


def _is_still(box: Floats, flow: Floats) -> bool:
    """Boxes jump as things are hidden, or as the camera turns. Their flow does not."""
    duration_s, *extent, _ = np.ptp(flow, axis=0)
    is_slow = np.hypot(*extent) < _TRAJECTORY.still_speed * boxes.size(box) * duration_s
    return bool(is_slow and np.median(flow[:, -1]) >= _TRAJECTORY.still_support)


def _rate(times_s: Floats, edges: Floats, cut_off: Flags) -> Floats:
    """How fast each edge moves. One that the border cuts off takes its opposite edge's rate."""
    index = np.arange(len(times_s))
    before = np.minimum(
        np.searchsorted(times_s, times_s - _TRAJECTORY.half_span_s), np.maximum(index - 1, 0)
    )
    after = np.maximum(
        np.searchsorted(times_s, times_s + _TRAJECTORY.half_span_s, "right") - 1, index + 1
    )
    after = np.minimum(after, index[-1])
    span_s = np.maximum(times_s[after] - times_s[before], 1e-6)
    rates: Floats = (edges[after] - edges[before]) / span_s[:, None]
    np.copyto(rates, rates[:, [2, 3, 0, 1]], where=cut_off[before] | cut_off[after])
    return rates


def in_view_together(paths: Sequence[Stay]) -> Iterator[tuple[Stay, Stay]]:
    in_view: list[Stay] = []
    for path in paths:
        in_view = [other for other in in_view if other.stop > path.first]
        yield from ((other, path) for other in in_view)
        in_view.append(path)
