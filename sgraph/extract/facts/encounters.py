"""How two road users move before and after each tick at which they are close."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags, Floats
from sgraph.extract.track.tracklets import TICKS_PER_S, Tracklet
from sgraph.extract.track.trajectories import in_view_together
from sgraph.extract.tuned import Section
from sgraph.language import kinds

_ENCOUNTER = Section("encounter")
_TINY = 1e-6


class Party(NamedTuple):
    """One of the two. Velocities are means, in the pair's mean size a second."""

    tracklet: Tracklet
    boxes: Floats
    before: Floats
    after: Floats
    later: Floats
    to_other: Floats
    """A unit vector."""

    def change(self) -> Floats:
        return boxes.length(self.after - self.before)

    def advance(self) -> Floats:
        """Its speed towards the other, before."""
        return np.asarray((self.before * self.to_other).sum(axis=1))

    def swerve(self) -> Floats:
        """Its speed afterwards, across its heading before."""
        across = self.before[:, 0] * self.after[:, 1] - self.before[:, 1] * self.after[:, 0]
        return np.asarray(abs(across) / (boxes.length(self.before) + _ENCOUNTER.least_speed))


class Encounter(NamedTuple):
    """Each array has a row for every tick at which the two are close and their motion is known."""

    one: Party
    other: Party
    times_s: Floats
    gap: Floats

    def in_contact(self) -> Flags:
        return self.gap < _ENCOUNTER.contact

    def features(self) -> dict[str, Floats]:
        """What the collision model weighs. An impact changes the motion of both, throws them off
        their headings and stops them. Passing behind a vehicle drags the flow of only one."""
        a, b = self.one, self.other
        speed = boxes.length(a.before) + boxes.length(b.before) + 0.1
        confidence = min(a.tracklet.confidence, b.tracklet.confidence)
        return {
            "gap": self.gap,
            "lesser_change": _log(np.minimum(a.change(), b.change())),
            "swerve": _log(np.maximum(a.swerve(), b.swerve())),
            "speed_kept": ((boxes.length(a.after) + boxes.length(b.after)) / speed).clip(0, 1.5),
            "speed_later": ((boxes.length(a.later) + boxes.length(b.later)) / speed).clip(0, 1.5),
            "detection": np.full(len(speed), confidence),
        }


def encounters(tracklets: Sequence[Tracklet]) -> Iterator[Encounter]:
    """Those of a vehicle with a vehicle or a person."""
    for a, b in in_view_together(tracklets):
        if {a.label, b.label} & kinds.VEHICLES and (found := _encounter(a, b)):
            yield found


def _encounter(a: Tracklet, b: Tracklet) -> Encounter | None:
    ticks = np.arange(max(a.first, b.first), min(a.stop, b.stop))
    one, other = a.boxes[ticks - a.first], b.boxes[ticks - b.first]
    sizes = np.array([boxes.size(one), boxes.size(other)])
    gap = boxes.gap(one, other) / sizes.mean(axis=0)
    if gap.min() >= _ENCOUNTER.reach:
        return None
    close = (gap < _ENCOUNTER.reach) & (sizes.min(axis=0) > _ENCOUNTER.least_size)
    close &= boxes.level(one, other, _ENCOUNTER.same_depth)
    close &= boxes.overlap(one, other) < _ENCOUNTER.same_thing
    scales = sizes / sizes.mean(axis=0)
    own, others = (
        _velocities(tracklet, ticks) * scale[:, None]
        for tracklet, scale in zip((a, b), scales, strict=True)
    )
    close &= np.isfinite(own + others).all(axis=(0, 2))
    close &= boxes.length(own[0] - others[0]) > _ENCOUNTER.least_speed
    if not close.any():
        return None
    offset = boxes.centre(other - one)[close]
    offset /= boxes.length(offset)[:, None] + _TINY
    return Encounter(
        Party._make((a, one[close], *own[:, close], offset)),
        Party._make((b, other[close], *others[:, close], -offset)),
        ticks[close] / TICKS_PER_S,
        gap[close],
    )


def _velocities(tracklet: Tracklet, ticks: np.ndarray) -> Floats:
    """Before, after and later; NaN where too few points were followed."""
    weights = np.minimum(2 * tracklet.support, 1)[:, None]
    sums = np.vstack([np.zeros(3), np.hstack([tracklet.velocity * weights, weights]).cumsum(0)])

    def mean(start_s: float, end_s: float, least_s: float) -> Floats:
        start, end = (
            sums[(ticks - tracklet.first + round(edge_s * TICKS_PER_S)).clip(0, len(weights))]
            for edge_s in (start_s, end_s)
        )
        total = end - start
        known = np.where(total[:, 2:] >= least_s * TICKS_PER_S, total[:, 2:], np.nan)
        return np.asarray(total[:, :2] / known)

    before = mean(-_ENCOUNTER.before_s, 0, _ENCOUNTER.least_before_s)
    after = mean(1 / TICKS_PER_S, _ENCOUNTER.after_s, _ENCOUNTER.least_after_s)
    later = mean(_ENCOUNTER.after_s, _ENCOUNTER.later_s, _ENCOUNTER.least_after_s)
    return np.array([before, after, np.where(np.isnan(later), after, later)])


def _log(speed: Floats) -> Floats:
    return np.log(np.maximum(speed, 0) + 0.1)
