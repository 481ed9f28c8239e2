"""Linking detections into tracks with Norfair, at any spacing of looks.

Norfair starts, predicts and updates tracks. What matches what, and for how long, is said here.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import norfair
import numpy as np
from norfair import TrackedObject
from scipy.optimize import linear_sum_assignment

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.track.duplicates import Look, Sighting, echoes, join_echoes
from sgraph.language import kinds

# As in ByteTrack: a weak detection, or an echo, may continue a track, but not begin one.
_STRONG = 0.6
_WEAK_OVERLAP = 0.2
# A longer gap between looks is stillness, in which tracks neither age nor drift.
_LONGEST_STEP_S = 1.0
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
# Bounds the work per look. The tracks that have been lost longest go first.
_MAX_TRACKS = 200
_WORST_COST = 4.0


class _Seen(NamedTuple):
    sighting: Sighting
    label: str
    score: float
    box: Floats
    time_s: float


class _Tracker(norfair.Tracker):
    def match_dets_and_objs(self, distance_matrix: Floats, distance_threshold: float) -> Any:
        """The best assignment overall. Norfair's own is greedy, and misses collisions."""
        gains = np.maximum(distance_threshold - distance_matrix, 0)
        pairs = np.array(linear_sum_assignment(gains, maximize=True))
        return pairs[:, gains[*pairs] > 0].tolist()


def link(looks: Sequence[Look]) -> list[list[Sighting]]:
    """The sightings of each thing, in order of first appearance."""
    # Norfair counts a track's life in looks. This many never run out, so `_is_sought` decides.
    life = len(looks) + 1
    filters = norfair.FilterPyKalmanFilterFactory(R=1, P=_NEW_VELOCITY)
    tracker = _Tracker("iou", _WORST_COST, life, 0, filter_factory=filters)
    # Its constructor takes only a name, or a slow function of one pair at a time.
    tracker.distance_function = _Costs()
    tracks: defaultdict[int | None, list[Sighting]] = defaultdict(list)
    now_s = 0.0
    for look, (time_s, detections) in enumerate(looks):
        step_s = min(time_s - looks[look - 1][0], _LONGEST_STEP_S) if look else 0.0
        live = [t for t in tracker.tracked_objects if t.id in tracks and _is_sought(t, now_s)]
        tracker.tracked_objects = sorted(live, key=lambda t: -_last(t).time_s)[:_MAX_TRACKS]
        _set_step(tracker.tracked_objects, now_s, step_s)
        now_s += step_s
        found = []
        for index, (d, echo) in enumerate(zip(detections, echoes(detections), strict=True)):
            score = d.score * _STRONG if echo.any() else d.score
            seen = _Seen((look, index), d.label, score, np.array(d[2:]), now_s)
            found.append(norfair.Detection(boxes.centre(seen.box), data=seen))
        _follow_pan(tracker, found, look)
        for track in tracker.update(found, period=life):
            seen = _last(track)
            if seen.sighting[0] == look and (track.id in tracks or seen.score >= _STRONG):
                tracks[track.id].append(seen.sighting)
    return join_echoes(list(tracks.values()), looks)


def _last(track: TrackedObject) -> _Seen:
    return cast(_Seen, track.last_detection.data)


def _set_step(tracks: Sequence[TrackedObject], now_s: float, step_s: float) -> None:
    """Norfair's Kalman filters take every step for one unit of time. Make them count seconds."""
    noise = np.kron([[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]], np.eye(2))
    for track in tracks:
        seen, kalman = _last(track), cast(Any, track.filter)
        coasts = seen.label not in kinds.FIXTURES and now_s - seen.time_s < _LONGEST_COAST_S
        kalman.F[[0, 1], [2, 3]], kalman.Q = step_s * coasts, noise * _ACCELERATION


def _follow_pan(tracker: norfair.Tracker, found: list[norfair.Detection], look: int) -> None:
    """Shift every track as far as the furniture has shifted since the look before."""
    fixtures = [t for t in tracker.tracked_objects if _last(t).label in kinds.FIXTURES]
    fixtures = [t for t in fixtures if _last(t).sighting[0] == look - 1]
    pairs = tracker.match_dets_and_objs(_Costs().get_distances(fixtures, found), _WORST_COST)
    steps = [found[i].data.box - _last(fixtures[j]).box for i, j in zip(*pairs, strict=True)]
    if (pan := boxes.common_shift(steps)) is not None:
        for track in tracker.tracked_objects:
            track.filter.x[:2, 0] += pan
            _last(track).box[:] += np.tile(pan, 2)


def _memory_s(seen: _Seen) -> float:
    inside = seen.label in kinds.PEOPLE and not boxes.at_a_side(seen.box)
    return _PERSON_MEMORY_S if inside else _MEMORY_S


def _is_sought(track: TrackedObject, now_s: float) -> bool:
    seen, velocity = _last(track), track.estimate_velocity[0]
    lost_s = now_s - seen.time_s
    if seen.label not in kinds.MOVERS or lost_s <= _EXIT_S:
        return True
    cut_off, slow = boxes.cut_off(seen.box), _STILL_SPEED * boxes.size(seen.box)
    # A vehicle that drove out would be taken for the next one to come the other way.
    if seen.label in kinds.VEHICLES and (np.append(-velocity, velocity)[cut_off] > slow).any():
        return False
    parked = track.last_distance is not None and boxes.length(velocity) < slow and not cut_off.any()
    return bool(parked) or lost_s < _memory_s(seen)


def _unexpected_speed(track: TrackedObject) -> float:
    label = _last(track).label
    if label not in kinds.MOVERS:
        return 0.0 if label in kinds.FIXTURES else _CARRIED_SPEED
    unknown = track.last_distance is None and label not in kinds.PEOPLE
    return _UNKNOWN_SPEED if unknown else _SPEED_CHANGE


class _Costs(norfair.Distance):
    def get_distances(self, objects: Sequence[TrackedObject], candidates: Any) -> Floats:
        """A row for each detection and a column for each track."""
        if not objects or not candidates:
            return np.empty((len(candidates), len(objects)))
        old: list[_Seen] = [_last(track) for track in objects]
        new: list[_Seen] = [candidate.data for candidate in candidates]
        last, found = np.array([s.box for s in old]), np.array([s.box for s in new])[:, None]
        scores = np.array([s.score for s in new])[:, None]
        lost_s = new[0].time_s - np.array([s.time_s for s in old])
        centres = np.array([track.estimate[0] for track in objects])
        expected = last + np.tile(centres - boxes.centre(last), 2)
        in_place = boxes.overlap(last, found)
        overlap = np.maximum(boxes.overlap(expected, found), in_place / 2)

        speeds = np.array([_unexpected_speed(track) for track in objects])
        reach = _SLACK + speeds * np.minimum(lost_s, _LONGEST_REACH_S)
        yardstick = (boxes.size(last) + boxes.size(found)) / 2
        distance = boxes.length(boxes.centre(found) - centres) / yardstick / reach
        growth = np.abs(np.log(boxes.size(found) / boxes.size(last))) / np.log(_LARGEST_GROWTH)
        plausible = (lost_s <= [_memory_s(s) for s in old]) & (distance < 1) & (growth < 1)
        plausible &= (scores >= _STRONG) | (overlap > _WEAK_OVERLAP)

        families = [[kinds.family(s.label) for s in side] for side in (new, old)]
        movers = [[s.label in kinds.MOVERS for s in side] for side in (new, old)]
        allowed = np.equal.outer(*families) & (plausible | (in_place > _SAME_PLACE))
        allowed |= ~np.logical_or.outer(*movers) & (in_place > _SAME_BOX)

        renamed = np.not_equal.outer([s.label for s in new], [s.label for s in old])
        missed = np.minimum((lost_s - lost_s.min()) / _LONGEST_STEP_S, 1)
        unproven = np.array([1 / len(track.past_detections) for track in objects])
        doubts = (np.minimum(growth, 1) + missed + (renamed + unproven) / 2) / 2
        costs = (1 - overlap) + np.minimum(distance, 1) + (1 - scores) + doubts
        return np.where(allowed, costs, _WORST_COST)
