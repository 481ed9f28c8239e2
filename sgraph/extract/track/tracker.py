"""Linking detections into tracks as looks arrive, at any spacing.

Optical flow says where a track has gone since the last look. Beyond that, its centre has a
constant-velocity Kalman filter that counts seconds. Detections go to tracks by the best assignment.
"""

from collections.abc import Sequence
from itertools import count, product, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags, Floats
from sgraph.extract.chunks import LONGEST_STEP_S
from sgraph.extract.observations import Look, Waypoint
from sgraph.extract.track.duplicates import repeats
from sgraph.extract.tuned import Section
from sgraph.language import kinds
from sgraph.models.embedder import Vectors
from sgraph.models.vision.packing import unpacked

_TRACK = Section("track")


class _Found(NamedTuple):
    label: str
    score: float
    box: Floats
    flow: Sequence[Waypoint] | None
    appearance: Vectors | None

    def followed_to(self, time_s: float) -> Floats:
        """Where optical flow has its box at another time; NaN if it was not followed so far."""
        if not self.flow:
            return self.box * np.nan
        times_s, *shifts, _ = zip(*self.flow, strict=True)
        shift = [np.interp(time_s, times_s, own, np.nan, np.nan) for own in shifts]
        return np.asarray(self.box + shift * 2)


class _Track:
    def __init__(self, number: int, found: _Found, now_s: float) -> None:
        self.number, self.hits = number, 1
        self.label, self.box, self.seen_s, self.last = found.label, found.box, now_s, found
        self.score, self.appearance = found.score, found.appearance
        self.holders: list[_Track] | None = None
        """Of a portable thing, the people within whose box it has been every time."""
        # Position, then velocity. Both axes have the same covariance.
        self.state = np.array([boxes.centre(found.box), np.zeros(2)])
        self._covariance = np.diag([1.0, _TRACK.new_velocity])

    def predict(self, now_s: float, step_s: float, pan: tuple[float, float]) -> None:
        coasts = self.label not in kinds.FIXTURES and now_s - self.seen_s < _TRACK.longest_coast_s
        motion = np.array([[1, step_s * coasts], [0, 1]])
        noise = np.array([[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]])
        self.state, self.box = motion @ self.state + (pan, (0, 0)), self.box + pan * 2
        self._covariance = motion @ self._covariance @ motion.T + noise * _TRACK.acceleration

    def correct(self, found: _Found, now_s: float) -> None:
        gain = self._covariance[:, :1] / (self._covariance[0, 0] + 1)
        self.state = self.state + gain * (boxes.centre(found.box) - self.state[0])
        self._covariance = self._covariance - gain * self._covariance[0]
        self.label, self.box, self.seen_s, self.last = found.label, found.box, now_s, found
        self.hits += 1
        self.score += (found.score - self.score) / _TRACK.recent_looks
        if found.appearance is not None:
            past = 0 if self.appearance is None else self.appearance * _TRACK.recent_looks
            self.appearance = (mixed := found.appearance + past) / np.linalg.norm(mixed)

    def memory_s(self) -> float:
        inside = self.label in kinds.PEOPLE and not boxes.at_a_side(self.box)
        return _TRACK.person_memory_s if inside else _TRACK.memory_s

    def is_sought(self, now_s: float) -> bool:
        lost_s, velocity = now_s - self.seen_s, self.state[1]
        # What was only ever seen in someone's hands leaves with them.
        if self.holders and lost_s > _TRACK.exit_s:
            return any(now_s - one.seen_s < one.memory_s() for one in self.holders)
        if self.label not in kinds.MOVERS or lost_s <= _TRACK.exit_s:
            return True
        cut_off, slow = boxes.cut_off(self.box), _TRACK.still_speed * boxes.size(self.box)
        # A vehicle that drove out would be taken for the next one to come the other way.
        if self.label in kinds.VEHICLES and (np.append(-velocity, velocity)[cut_off] > slow).any():
            return False
        parked = self.hits > 1 and boxes.length(velocity) < slow and not cut_off.any()
        may_return = self.appearance is not None and lost_s < _TRACK.return_s
        return bool(parked) or may_return or lost_s < self.memory_s()

    def unexpected_speed(self) -> float:
        if self.label not in kinds.MOVERS:
            return 0.0 if self.label in kinds.FIXTURES else _TRACK.carried_speed
        if self.label in kinds.PEOPLE:
            return _TRACK.person_speed
        return _TRACK.unknown_speed if self.hits == 1 else _TRACK.speed_change


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._numbers = count()
        self._time_s: float | None = None
        # A clock that all but stops while the picture is still, so tracks neither age nor drift.
        self._now_s = 0.0

    def update(self, look: Look) -> Look:
        """The next look, with its tracks. A cut ends every track."""
        last_s, before_s = look.time_s if self._time_s is None else self._time_s, self._now_s
        step_s = min(look.time_s - last_s, LONGEST_STEP_S)
        self._now_s, self._time_s = before_s + step_s, look.time_s
        sought = [] if look.opens_shot else [t for t in self._tracks if t.is_sought(before_s)]
        tracks = sorted(sought, key=lambda track: -track.seen_s)[: int(_TRACK.most_tracks)]
        ended = {track.number for track in self._tracks} - {track.number for track in tracks}
        for track in tracks:
            track.predict(before_s, step_s, look.pan)
        found, owners = _found(look), {}
        if tracks and found:
            followed = _followed(tracks, found, last_s, look)
            followed *= [track.seen_s == before_s for track in tracks]
            # Greedy matching would swap vehicles that collide.
            gains = np.maximum(_TRACK.worst_cost - _costs(tracks, found, followed, self._now_s), 0)
            pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
            owners = {int(row): tracks[column] for row, column in pairs if gains[row, column] > 0}
        for index, one in enumerate(found):
            if index in owners:
                owners[index].correct(one, self._now_s)
            elif one.score >= _TRACK.strong:
                owners[index] = _Track(next(self._numbers), one, self._now_s)
                tracks.append(owners[index])
        self._tracks = tracks
        _note_holders(list(owners.values()))
        return look._replace(
            tracks=tuple(owners[i].number if i in owners else None for i in range(len(found))),
            ended=tuple(sorted(ended)),
        )


def _note_holders(seen: Sequence[_Track]) -> None:
    people = [track for track in seen if track.label in kinds.PEOPLE]
    for thing in seen:
        if thing.label not in kinds.MOVERS | kinds.FIXTURES:
            least = _TRACK.held * boxes.area(thing.box)
            thing.holders = [
                person
                for person in (people if thing.holders is None else thing.holders)
                if boxes.shared_area(thing.box, person.box) > least
                and thing.seen_s - person.seen_s <= LONGEST_STEP_S
            ]


def _found(look: Look) -> list[_Found]:
    weights = np.where(repeats(look.detections).any(axis=1), _TRACK.strong, 1)
    extras = zip_longest(weights, look.flows, look.appearances)
    return [
        _Found(d.label, d.score * weight, np.array(d[2:]), flow, unpacked([a])[0] if a else None)
        for d, (weight, flow, a) in zip(look.detections, extras, strict=True)
    ]


def _followed(old: Sequence[_Track], new: Sequence[_Found], last_s: float, look: Look) -> Floats:
    """The IoU of each detection (row) and track (column), once either is moved along its flow."""
    onward = np.array([track.last.followed_to(look.time_s) for track in old]) + look.pan * 2
    back = np.array([one.followed_to(last_s) for one in new])[:, None]
    last, found = np.array([t.box for t in old]), np.array([f.box for f in new])[:, None]
    return np.nan_to_num(np.fmax(boxes.overlap(onward, found), boxes.overlap(last, back)))


def _costs(old: Sequence[_Track], new: Sequence[_Found], followed: Floats, now_s: float) -> Floats:
    last, found = np.array([t.box for t in old]), np.array([f.box for f in new])[:, None]
    scores = np.array([f.score for f in new])[:, None]
    lost_s = now_s - np.array([track.seen_s for track in old])
    centres = np.array([track.state[0] for track in old])
    expected = last + np.tile(centres - boxes.centre(last), 2)
    in_place = boxes.overlap(last, found)
    overlap = np.max([boxes.overlap(expected, found), in_place / 2, followed], axis=0)

    speeds = np.array([track.unexpected_speed() for track in old])
    reach = _TRACK.slack + speeds * np.minimum(lost_s, _TRACK.longest_reach_s)
    yardstick = (boxes.size(last) + boxes.size(found)) / 2
    distance = boxes.length(boxes.centre(found) - centres) / yardstick / reach
    growth = np.abs(np.log(boxes.size(found) / boxes.size(last))) / np.log(_TRACK.largest_growth)
    plausible = (lost_s <= [track.memory_s() for track in old]) & (distance < 1) & (growth < 1)
    plausible |= followed > _TRACK.followed
    plausible &= (scores >= _TRACK.strong) | (overlap > _TRACK.weak_overlap)

    labels = [f.label for f in new], [track.label for track in old]
    families = [[kinds.family(label) for label in side] for side in labels]
    movers = [[label in kinds.MOVERS for label in side] for side in labels]
    allowed = np.equal.outer(*families) & (plausible | (in_place > _TRACK.same_place))
    allowed |= ~np.logical_or.outer(*movers) & (in_place > _TRACK.same_box)

    missed = np.minimum((lost_s - lost_s.min()) / LONGEST_STEP_S, 1)
    unproven = np.array([1 / min(track.hits, _TRACK.proven_hits) for track in old])
    doubts = (np.minimum(growth, 1) + missed + (np.not_equal.outer(*labels) + unproven) / 2) / 2
    doubts += _TRACK.weak_track * (1 - np.array([track.score for track in old]))
    unlike = _unlikeness(old, new)
    doubts += np.nan_to_num(np.minimum(unlike / _TRACK.unlike, 1))
    costs = (1 - overlap) + np.minimum(distance, 1 - followed) + (1 - scores) + doubts
    # A poor match that is allowed still beats a new track, and so, last of all, does a return.
    returns = _is_match(unlike) & (scores >= _TRACK.sure)
    return np.where(
        allowed, costs.clip(0, _TRACK.worst_cost - 0.2), _TRACK.worst_cost - returns / 10
    )


def _unlikeness(old: Sequence[_Track], new: Sequence[_Found]) -> Floats:
    """0 for people in the same colours, up to 1; NaN where there is nothing to compare."""
    unlike = np.full((len(new), len(old)), np.nan)
    for (row, found), (column, track) in product(enumerate(new), enumerate(old)):
        if found.appearance is not None and track.appearance is not None:
            unlike[row, column] = 1 - found.appearance @ track.appearance
    return unlike


def _is_match(unlike: Floats) -> Flags:
    """Alike, and clearly more so than any other track. People in uniform are never matched."""
    ranked = np.sort(np.pad(np.nan_to_num(unlike, nan=1), ((0, 0), (0, 1)), constant_values=1))
    return np.asarray((unlike < _TRACK.alike) & (ranked[:, 1:2] > unlike + _TRACK.alike))
