"""Linking detections into tracks as looks arrive, at any spacing.

Each track's centre has a constant-velocity Kalman filter that counts seconds, and detections go to
tracks by the best assignment overall.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.chunks import LONGEST_STEP_S
from sgraph.extract.observations import Look
from sgraph.extract.track.duplicates import repeats
from sgraph.language import kinds

# As in ByteTrack: a weak detection, or a duplicate, may continue a track, but not begin one.
_STRONG = 0.6
_WEAK_OVERLAP = 0.2
_LONGEST_COAST_S = 0.6
# Variances of a new track's velocity and of its change in a second, where a box's jitter has 1.
# Chosen on the tuning half of the falls and collisions.
_NEW_VELOCITY = 10_000.0
_ACCELERATION = 100.0
# How long a lost track is sought away from its last place. A fallen person is often missed.
_PERSON_MEMORY_S = 8.0
_MEMORY_S = 2.0
_EXIT_S = 0.15
# How far a thing may be from where it was expected: in its own sizes, plus sizes a second.
_SLACK = 0.5
_UNKNOWN_SPEED = 4.0
_SPEED_CHANGE = 1.5
_CARRIED_SPEED = 2.0
_LONGEST_REACH_S = 1.5
_LARGEST_GROWTH = 2.5
# What is found again in the same place is the same thing, however long it was hidden.
_SAME_PLACE = 0.45
_SAME_BOX = 0.7
_STILL_SPEED = 0.25
_PROVEN_HITS = 4
# Bounds the work per look. The tracks that have been lost longest go first.
_MAX_TRACKS = 200
_WORST_COST = 4.0


class _Found(NamedTuple):
    label: str
    score: float
    box: Floats


class _Track:
    def __init__(self, number: int, found: _Found, now_s: float) -> None:
        self.number, self.hits = number, 1
        self.label, self.box, self.seen_s = found.label, found.box, now_s
        # Position, then velocity. Both axes have the same covariance.
        self.state = np.array([boxes.centre(found.box), np.zeros(2)])
        self._covariance = np.diag([1.0, _NEW_VELOCITY])

    def predict(self, now_s: float, step_s: float) -> None:
        coasts = self.label not in kinds.FIXTURES and now_s - self.seen_s < _LONGEST_COAST_S
        motion = np.array([[1, step_s * coasts], [0, 1]])
        noise = np.array([[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]])
        self.state = motion @ self.state
        self._covariance = motion @ self._covariance @ motion.T + noise * _ACCELERATION

    def correct(self, found: _Found, now_s: float) -> None:
        gain = self._covariance[:, :1] / (self._covariance[0, 0] + 1)
        self.state = self.state + gain * (boxes.centre(found.box) - self.state[0])
        self._covariance = self._covariance - gain * self._covariance[0]
        self.label, self.box, self.seen_s = found.label, found.box, now_s
        self.hits += 1

    def memory_s(self) -> float:
        inside = self.label in kinds.PEOPLE and not boxes.at_a_side(self.box)
        return _PERSON_MEMORY_S if inside else _MEMORY_S

    def is_sought(self, now_s: float) -> bool:
        lost_s, velocity = now_s - self.seen_s, self.state[1]
        if self.label not in kinds.MOVERS or lost_s <= _EXIT_S:
            return True
        cut_off, slow = boxes.cut_off(self.box), _STILL_SPEED * boxes.size(self.box)
        # A vehicle that drove out would be taken for the next one to come the other way.
        if self.label in kinds.VEHICLES and (np.append(-velocity, velocity)[cut_off] > slow).any():
            return False
        parked = self.hits > 1 and boxes.length(velocity) < slow and not cut_off.any()
        return bool(parked) or lost_s < self.memory_s()

    def unexpected_speed(self) -> float:
        if self.label not in kinds.MOVERS:
            return 0.0 if self.label in kinds.FIXTURES else _CARRIED_SPEED
        return (
            _UNKNOWN_SPEED if self.hits == 1 and self.label not in kinds.PEOPLE else _SPEED_CHANGE
        )


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._numbers = count()
        self._time_s: float | None = None
        # A clock that all but stops while the picture is still, so tracks neither age nor drift.
        self._now_s = 0.0

    def update(self, look: Look) -> Look:
        """The next look, with its tracks and the camera's pan. A cut ends every track."""
        step_s = 0.0 if self._time_s is None else min(look.time_s - self._time_s, LONGEST_STEP_S)
        before_s, self._now_s, self._time_s = self._now_s, self._now_s + step_s, look.time_s
        sought = [] if look.opens_shot else [t for t in self._tracks if t.is_sought(before_s)]
        tracks = sorted(sought, key=lambda track: -track.seen_s)[:_MAX_TRACKS]
        ended = {track.number for track in self._tracks} - {track.number for track in tracks}
        found = [
            _Found(d.label, d.score * _STRONG if repeated.any() else d.score, np.array(d[2:]))
            for d, repeated in zip(look.detections, repeats(look.detections), strict=True)
        ]
        fixtures = [t for t in tracks if t.label in kinds.FIXTURES and t.seen_s == before_s]
        steps = [found[i].box - t.box for i, t in _assign(fixtures, found, self._now_s).items()]
        pan = boxes.common_shift(steps)
        for track in tracks:
            track.state[0] += pan
            track.box = track.box + np.tile(pan, 2)
            track.predict(before_s, step_s)
        owners = _assign(tracks, found, self._now_s)
        for index, one in enumerate(found):
            if index in owners:
                owners[index].correct(one, self._now_s)
            elif one.score >= _STRONG:
                owners[index] = _Track(next(self._numbers), one, self._now_s)
                tracks.append(owners[index])
        self._tracks = tracks
        return look._replace(
            tracks=tuple(owners[i].number if i in owners else None for i in range(len(found))),
            ended=tuple(sorted(ended)),
            pan=(float(pan[0]), float(pan[1])),
        )


def _assign(tracks: Sequence[_Track], found: Sequence[_Found], now_s: float) -> dict[int, _Track]:
    """By the index of the detection. Greedy matching would swap vehicles that collide."""
    if not tracks or not found:
        return {}
    gains = np.maximum(_WORST_COST - _costs(tracks, found, now_s), 0)
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return {int(row): tracks[column] for row, column in pairs if gains[row, column] > 0}


def _costs(old: Sequence[_Track], new: Sequence[_Found], now_s: float) -> Floats:
    """A row for each detection and a column for each track."""
    last, found = np.array([t.box for t in old]), np.array([f.box for f in new])[:, None]
    scores = np.array([f.score for f in new])[:, None]
    lost_s = now_s - np.array([track.seen_s for track in old])
    centres = np.array([track.state[0] for track in old])
    expected = last + np.tile(centres - boxes.centre(last), 2)
    in_place = boxes.overlap(last, found)
    overlap = np.maximum(boxes.overlap(expected, found), in_place / 2)

    speeds = np.array([track.unexpected_speed() for track in old])
    reach = _SLACK + speeds * np.minimum(lost_s, _LONGEST_REACH_S)
    yardstick = (boxes.size(last) + boxes.size(found)) / 2
    distance = boxes.length(boxes.centre(found) - centres) / yardstick / reach
    growth = np.abs(np.log(boxes.size(found) / boxes.size(last))) / np.log(_LARGEST_GROWTH)
    plausible = (lost_s <= [track.memory_s() for track in old]) & (distance < 1) & (growth < 1)
    plausible &= (scores >= _STRONG) | (overlap > _WEAK_OVERLAP)

    labels = [f.label for f in new], [track.label for track in old]
    families = [[kinds.family(label) for label in side] for side in labels]
    movers = [[label in kinds.MOVERS for label in side] for side in labels]
    allowed = np.equal.outer(*families) & (plausible | (in_place > _SAME_PLACE))
    allowed |= ~np.logical_or.outer(*movers) & (in_place > _SAME_BOX)

    missed = np.minimum((lost_s - lost_s.min()) / LONGEST_STEP_S, 1)
    unproven = np.array([1 / min(track.hits, _PROVEN_HITS) for track in old])
    doubts = (np.minimum(growth, 1) + missed + (np.not_equal.outer(*labels) + unproven) / 2) / 2
    costs = (1 - overlap) + np.minimum(distance, 1) + (1 - scores) + doubts
    return np.where(allowed, costs, _WORST_COST)
