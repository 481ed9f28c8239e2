"""Linking each look's detections to the tracks so far, at any spacing of looks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sgraph.extract import boxes, kinds
from sgraph.extract.boxes import Floats
from sgraph.extract.echoes import Look, Sighting, echoes, join_echoes
from sgraph.models.detector import Detection

# As in ByteTrack: a weak detection, or an echo, may continue a track, but not begin one.
_STRONG = 0.6
_WEAK_OVERLAP = 0.2
# A longer gap between looks is stillness, in which tracks neither age nor drift.
_LONGEST_STEP_S = 1.0
_LONGEST_COAST_S = 0.6
_VELOCITY_MEMORY_S = 0.25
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


@dataclass
class _Track:
    box: Floats
    label: str
    seen_s: float
    sightings: list[Sighting]
    velocity: Floats = field(default_factory=lambda: np.zeros(2))

    def see(self, sighting: Sighting, detection: Detection, now_s: float) -> None:
        box, step_s = np.array(detection[2:]), now_s - self.seen_s
        if step_s > 0:
            measured = (boxes.centre(box) - boxes.centre(self.box)) / step_s
            weight = 1 if len(self.sightings) == 1 else 1 - np.exp(-step_s / _VELOCITY_MEMORY_S)
            self.velocity += weight * (measured - self.velocity)
        self.box, self.seen_s = box, now_s
        self.sightings.append(sighting)

    def memory_s(self) -> float:
        inside = self.label in kinds.PEOPLE and not boxes.cut_off(self.box)[::2].any()
        return _PERSON_MEMORY_S if inside else _MEMORY_S

    def is_driving_out(self) -> bool:
        outwards = np.concatenate([-self.velocity, self.velocity])[boxes.cut_off(self.box)]
        fast = outwards > _STILL_SPEED * boxes.size(self.box)
        return self.label in kinds.VEHICLES and bool(fast.any())

    def is_sought(self, now_s: float, step_s: float) -> bool:
        # Or it would be taken for the next vehicle to come the other way.
        if now_s - self.seen_s > step_s + _EXIT_S and self.is_driving_out():
            return False
        if self.label not in kinds.MOVERS or now_s - self.seen_s <= self.memory_s():
            return True
        still = boxes.length(self.velocity) < _STILL_SPEED * boxes.size(self.box)
        return bool(still) and len(self.sightings) > 1 and not boxes.cut_off(self.box).any()


def link(looks: Sequence[Look]) -> list[list[Sighting]]:
    """The sightings of each thing, in order of first appearance."""
    every: list[_Track] = []
    live: list[_Track] = []
    now_s = 0.0
    for index, (time_s, detections) in enumerate(looks):
        step_s = min(time_s - looks[index - 1][0], _LONGEST_STEP_S) if index else 0.0
        now_s += step_s
        live = sorted((t for t in live if t.is_sought(now_s, step_s)), key=lambda t: -t.seen_s)
        del live[_MAX_TRACKS:]
        detections = [
            d._replace(score=d.score * _STRONG) if echo.any() else d
            for d, echo in zip(detections, echoes(detections), strict=True)
        ]
        matches = _match(live, detections, now_s, step_s)
        if (pan := _pan(live, detections, matches)) is not None:
            for track in live:
                track.box = track.box + np.tile(pan, 2)
            matches = _match(live, detections, now_s, step_s)
        for column, detection in enumerate(detections):
            if column in matches:
                live[matches[column]].see((index, column), detection, now_s)
            elif detection.score >= _STRONG:
                born = _Track(np.array(detection[2:]), detection.label, now_s, [(index, column)])
                live.append(born)
                every.append(born)
    return join_echoes([track.sightings for track in every], looks)


def _pan(
    tracks: Sequence[_Track], detections: Sequence[Detection], matches: dict[int, int]
) -> Floats | None:
    steps = [
        np.array(detections[column][2:]) - tracks[row].box
        for column, row in matches.items()
        if tracks[row].label in kinds.FIXTURES and tracks[row].seen_s == tracks[0].seen_s
    ]
    return boxes.common_shift(steps)


def _match(
    tracks: Sequence[_Track], detections: Sequence[Detection], now_s: float, step_s: float
) -> dict[int, int]:
    """The index of each matched detection's track."""
    from scipy.optimize import linear_sum_assignment

    if not tracks or not detections:
        return {}
    costs = _costs(tracks, detections, now_s, step_s)
    # Scoring against a ceiling lets one good match beat two poor ones.
    gains = np.maximum(_WORST_COST - costs, 0)
    rows, columns = linear_sum_assignment(gains, maximize=True)
    return {int(c): int(r) for r, c in zip(rows, columns, strict=True) if gains[r, c] > 0}


def _costs(
    tracks: Sequence[_Track], detections: Sequence[Detection], now_s: float, step_s: float
) -> Floats:
    def each(values: Sequence[object]) -> Floats:
        return np.array(values)[:, None]

    found = np.array([d[2:] for d in detections])[None]
    last = each([t.box for t in tracks])
    lost_s = now_s - each([t.seen_s for t in tracks])
    drift = each([t.velocity * (t.label not in kinds.FIXTURES) for t in tracks])
    expected = last + np.tile(drift, 2) * np.minimum(lost_s, _LONGEST_COAST_S)[..., None]
    overlap = np.maximum(boxes.overlap(expected, found), boxes.overlap(last, found) / 2)
    in_place = boxes.overlap(last, found)

    speed = each([_unexpected_speed(t) for t in tracks])
    reach = _SLACK + speed * np.minimum(lost_s, _LONGEST_REACH_S)
    yardstick = (boxes.size(last) + boxes.size(found)) / 2
    distance = boxes.length(boxes.centre(found) - boxes.centre(expected)) / yardstick / reach
    growth = np.abs(np.log(boxes.size(found) / boxes.size(last))) / np.log(_LARGEST_GROWTH)
    remembered = lost_s <= each([t.memory_s() for t in tracks])
    within_reach = remembered & (distance < 1) & (growth < 1)

    families = np.array([kinds.family(d.label) for d in detections])
    related = each([kinds.family(t.label) for t in tracks]) == families
    either_moves = np.logical_or(
        each([t.label in kinds.MOVERS for t in tracks]),
        [d.label in kinds.MOVERS for d in detections],
    )
    scores = np.array([d.score for d in detections])
    plausible = np.where(scores >= _STRONG, within_reach, within_reach & (overlap > _WEAK_OVERLAP))
    allowed = related & (plausible | (in_place > _SAME_PLACE))
    allowed |= ~either_moves & (in_place > _SAME_BOX)

    renamed = each([t.label for t in tracks]) != np.array([d.label for d in detections])
    missed = np.minimum((lost_s - step_s) / _LONGEST_STEP_S, 1)
    unproven = each([1 / len(t.sightings) for t in tracks])
    doubts = (np.minimum(growth, 1) + missed + (renamed + unproven) / 2) / 2
    costs = (1 - overlap) + np.minimum(distance, 1) + (1 - scores) + doubts
    return np.where(allowed, costs, _WORST_COST)


def _unexpected_speed(track: _Track) -> float:
    if track.label in kinds.FIXTURES:
        return 0.0
    if track.label not in kinds.MOVERS:
        return _CARRIED_SPEED
    unknown = len(track.sightings) == 1 and track.label not in kinds.PEOPLE
    return _UNKNOWN_SPEED if unknown else _SPEED_CHANGE
