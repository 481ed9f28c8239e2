"""An entity's boxes as arrays over the looks, with the camera's own movement taken out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags, Floats
from sgraph.extract.track.identity import Tracks
from sgraph.graph import Fact
from sgraph.language import kinds

# Something unseen for longer than both of these was away, and not just missed.
_HOLE_S = 3.0
_HOLE_LOOKS = 3
# Velocity is measured from this long before a look to this long after it, to average out jitter.
_HALF_SPAN_S = 0.3
# In frame heights: about 24 pixels at the size that the detector sees.
_SMALLEST_CLEAR = 0.06
# A state shorter than this, or a break in one, is flicker.
FLICKER_S = 0.5


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One unbroken stay in view. Each array has a row for every look of the stay."""

    id: str
    label: str
    confidence: float
    first: int
    """The index of its first look among all the clip's looks."""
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
        return boxes.size(self.boxes) > _SMALLEST_CLEAR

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
        shortest_s: float = FLICKER_S,
    ) -> Iterator[Fact]:
        """A fact for each spell in which `holds` does."""
        confidence = certainty * min(self.confidence, (other or self).confidence)
        for spell in spells(holds, self.times_s, self.until_s, shortest_s):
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


def trajectories(
    tracks: Tracks, times_s: Sequence[float], end_s: float, aspect: float
) -> list[Trajectory]:
    """Every stay of every entity, in order of their first looks."""
    times = np.array(times_s, dtype=float)
    until = np.append(times[1:], max([end_s, *times_s[-1:]]))
    sightings = {entity.id: np.array(entity.boxes) for entity in tracks.entities}
    looks = {name: np.searchsorted(times, rows[:, 0]) for name, rows in sightings.items()}
    fixtures = [entity.id for entity in tracks.entities if entity.label in kinds.FIXTURES]
    camera = _camera([(looks[name], sightings[name][:, 1:]) for name in fixtures], len(times))
    found = []
    for entity in tracks.entities:
        at, rows = looks[entity.id], sightings[entity.id]
        away = (np.diff(rows[:, 0]) > _HOLE_S) & (np.diff(at) > _HOLE_LOOKS)
        breaks = np.flatnonzero(away & (entity.label not in kinds.FIXTURES)) + 1
        for stay, seen in zip(np.split(at, breaks), np.split(rows[:, 1:], breaks), strict=True):
            span = np.arange(stay[0], stay[-1] + 1)
            steady = np.stack([np.interp(span, stay, e) for e in (seen - camera[stay]).T], axis=1)
            framed, steady = steady + camera[span], steady * (aspect, 1, aspect, 1)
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
                    velocity=boxes.agreed(_rate(times[span], steady, boxes.cut_off(framed))),
                )
            )
    return sorted(found, key=lambda trajectory: trajectory.first)


def _rate(times_s: Floats, edges: Floats, cut_off: Flags) -> Floats:
    """How fast each edge moves. One that the border cuts off takes its opposite edge's rate."""
    index = np.arange(len(times_s))
    before = np.minimum(np.searchsorted(times_s, times_s - _HALF_SPAN_S), np.maximum(index - 1, 0))
    after = np.maximum(np.searchsorted(times_s, times_s + _HALF_SPAN_S, "right") - 1, index + 1)
    after = np.minimum(after, index[-1])
    span_s = np.maximum(times_s[after] - times_s[before], 1e-6)
    rates: Floats = (edges[after] - edges[before]) / span_s[:, None]
    np.copyto(rates, rates[:, [2, 3, 0, 1]], where=cut_off[before] | cut_off[after])
    return rates


def spells(
    holds: Flags, times_s: Floats, until_s: Floats, shortest_s: float = FLICKER_S
) -> Iterator[slice]:
    """The stretches of looks in which something holds, without flicker either way."""
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).tolist()
    joined: list[slice] = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if joined and times_s[start] - times_s[joined[-1].stop] < FLICKER_S:
            start = joined.pop().start
        joined.append(slice(start, stop))
    for spell in joined:
        whole = spell == slice(0, len(holds))
        if whole or until_s[spell.stop - 1] - times_s[spell.start] >= shortest_s:
            yield spell


def _camera(fixtures: Sequence[tuple[np.ndarray, Floats]], looks: int) -> Floats:
    """How far the picture has shifted at each look, as the step of each edge of a box."""
    steps = defaultdict(list)
    for at, seen in fixtures:
        for (look, box), (next_look, next_box) in pairwise(zip(at, seen, strict=True)):
            if next_look == look + 1:
                steps[next_look].append(next_box - box)
    shifts = np.zeros((looks, 2))
    for look, moved in steps.items():
        if (shift := boxes.common_shift(moved)) is not None:
            shifts[look] = shift
    return np.tile(shifts.cumsum(axis=0), 2)
