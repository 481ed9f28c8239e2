"""Telling a collision from vehicles that only pass in front of each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.smoothing import spells
from sgraph.extract.track.trajectories import Trajectory, in_view_together
from sgraph.graph import Fact, Window
from sgraph.language import kinds

# Lengths are in the entity's own sizes, about 3 m for a car, and speeds in sizes a second. The
# values were chosen on one half of a set of traffic-camera clips; see docs/geometry.md.
_CONTACT = 0.05
_SAME_DEPTH = 0.7
_SAME_THING = 0.6
_MIN_CONFIDENCE = 0.85
_CLOSING_SPEED = 0.5
# A jolt belongs to a contact that is at most this far away.
_LEAD_S = 0.25
# The path is fitted this far each way from a moment, and needs this much of it on both sides.
_FIT_S = 0.75
_SHORTEST_SIDE_S = 0.15
_SEEN_SHARE = 0.6
# A change of velocity counts only as far as it exceeds this many of its own standard errors:
# boxes of half-hidden or distant vehicles jump about, but not along two straight lines.
_DOUBT = 4.0
_LEAST_NOISE = 0.01
_JOLT = 0.5
# People are small and start and stop freely, so their jolt must be this many times larger.
_PERSON_FACTOR = 4.0
# With fewer looks than this in the fit, a jolt can be suspected but not confirmed.
_FEWEST_LOOKS = 4
_CONFIRMING_LOOKS = 6
_DENSE_FPS = 8
_SUSPECTED = 0.3
_AROUND_S = 1.0


class _Kink(NamedTuple):
    """A change of velocity, as a multiple of the smallest that is a jolt."""

    measured: float
    assured: float
    dense: bool
    time_s: float


class _Impact(NamedTuple):
    strength: float
    jolts: list[Fact]
    contact: Fact | None
    """None while the jolts are only suspected."""


def jolt_windows(paths: Sequence[Trajectory]) -> list[Window]:
    """The seconds around each possible jolt, which deserve a closer look. They do not overlap."""
    windows: list[Window] = []
    for time_s in sorted(f.start_s for f in impact_facts(paths) if f.predicate == "jolted"):
        start_s = max(0.0, time_s - _AROUND_S)
        if windows and start_s <= windows[-1].end_s:
            start_s = windows.pop().start_s
        windows.append(Window(start_s, time_s + _AROUND_S))
    return windows


def impact_facts(paths: Sequence[Trajectory]) -> Iterator[Fact]:
    """`touching` and `jolted` where two meet with a jolt; a doubtful `jolted` alone if unsure."""
    impacts = [impact for a, b in in_view_together(paths) for impact in _impacts(a, b)]
    jolted_s: defaultdict[str, list[float]] = defaultdict(list)
    # In a crowd a jolted vehicle overlaps several others. The one that was jolted most hit it.
    for impact in sorted(impacts, key=lambda impact: -impact.strength):
        fresh = [
            jolt
            for jolt in impact.jolts
            if all(abs(jolt.start_s - time_s) > _FIT_S for time_s in jolted_s[jolt.subject])
        ]
        for jolt in fresh:
            jolted_s[jolt.subject].append(jolt.start_s)
            yield jolt
        if fresh and impact.contact:
            yield impact.contact


def _impacts(a: Trajectory, b: Trajectory) -> Iterator[_Impact]:
    labels = {a.label, b.label}
    if not labels & kinds.VEHICLES or not labels <= kinds.VEHICLES | kinds.PEOPLE:
        return
    if min(a.confidence, b.confidence) < _MIN_CONFIDENCE:
        return
    one, other = a.beside(b), b.beside(a)
    yardstick = (boxes.size(one.boxes) + boxes.size(other.boxes)) / 2
    contact = (
        (boxes.gap(one.boxes, other.boxes) < _CONTACT * yardstick)
        & boxes.level(one.boxes, other.boxes, _SAME_DEPTH)
        & (boxes.overlap(one.boxes, other.boxes) < _SAME_THING)
        & one.is_clear()
        & other.is_clear()
    )
    closing = boxes.length(one.velocity - other.velocity) > _CLOSING_SPEED * yardstick
    closed_s = np.maximum.accumulate(np.where(closing, one.times_s, -np.inf))
    meeting = contact & (one.times_s - closed_s < _FIT_S)
    for spell in spells(meeting, one.times_s, one.until_s, shortest_s=0):
        yield _impact(a, b, one.times_s[spell.start], one.until_s[spell.stop - 1])


def _impact(a: Trajectory, b: Trajectory, start_s: float, end_s: float) -> _Impact:
    # A person cannot jolt a car. Its box only jumps because they hide a part of it.
    with_person = bool({a.label, b.label} & kinds.PEOPLE)
    moved = [path for path in (a, b) if not (with_person and path.label in kinds.CARS)]
    kinks = {path: _kinks(path, start_s - _LEAD_S, end_s + _LEAD_S) for path in moved}
    best = {path: max(found, key=lambda k: k.assured) for path, found in kinks.items() if found}
    # An impact acts on both, so two half jolts are as telling as one whole.
    strength = sum(max(kink.assured, 0) for kink in best.values())
    if strength <= 1:
        doubts = [
            path.moment("jolted", max(sparse).time_s, _SUSPECTED)
            for path, found in kinks.items()
            if (sparse := [kink for kink in found if not kink.dense and kink.measured > 1])
        ]
        return _Impact(0.0, doubts, None)
    jolts = [
        path.moment("jolted", kink.time_s, 1 - 0.5 / max(kink.assured, 1))
        for path, kink in best.items()
        if kink.assured >= min(1, strength / 2)
    ]
    strongest = max(jolts, key=lambda jolt: jolt.confidence)
    # Boxes overlap well before the vehicles do, so the jolt times the contact.
    start_s = max(start_s, strongest.start_s - _LEAD_S)
    contact = Fact(
        subject=a.id,
        predicate="touching",
        object=b.id,
        start_s=start_s,
        end_s=max(start_s, end_s),
        confidence=strongest.confidence,
    )
    return _Impact(strength, jolts, contact)


def _kinks(path: Trajectory, start_s: float, end_s: float) -> list[_Kink]:
    low, high = np.searchsorted(path.times_s, (start_s, end_s))
    return [kink for time_s in path.times_s[low:high] if (kink := _kink(path, time_s))]


def _kink(path: Trajectory, time_s: float) -> _Kink | None:
    """Fit the path with two straight lines that meet at a time, and compare their slopes."""
    low, high = np.searchsorted(path.times_s, (time_s - _FIT_S, time_s + _FIT_S))
    rows = low + np.flatnonzero(path.seen[low:high])
    offsets_s = path.times_s[rows] - time_s
    if len(rows) < _FEWEST_LOOKS or min(-offsets_s[0], offsets_s[-1]) < _SHORTEST_SIDE_S:
        return None
    cut_off = boxes.cut_off(path.framed[rows]).any(axis=0)
    if cut_off.sum() > 1 or len(rows) < _SEEN_SHARE * (high - low):
        return None
    edges = path.boxes[rows]
    sizes = boxes.size(edges)
    whole = np.where(cut_off, edges[:, [2, 3, 0, 1]], edges)
    # Each step is measured in the size at that moment, or driving nearer would be speeding up.
    steps = np.diff(boxes.centre(whole), axis=0) / ((sizes[1:] + sizes[:-1]) / 2)[:, None]
    places = np.vstack([np.zeros(2), steps.cumsum(axis=0)])
    observed = np.hstack([places, boxes.sides(edges) / sizes.mean() / 2])
    design = np.column_stack([np.ones(len(rows)), offsets_s, np.maximum(offsets_s, 0)])
    spread = np.linalg.pinv(design.T @ design)
    lines = spread @ design.T @ observed
    noise = np.sqrt(((observed - design @ lines) ** 2).sum() / (len(rows) - 3))
    error = max(noise, _LEAST_NOISE) * np.sqrt(spread[2, 2])
    change = float(boxes.length(lines[2, :2]))
    jolt = _JOLT * (_PERSON_FACTOR if path.label in kinds.PEOPLE else 1)
    assured = (change - _DOUBT * error) / jolt if len(rows) >= _CONFIRMING_LOOKS else 0.0
    span_s = path.times_s[high - 1] - path.times_s[low]
    return _Kink(change / jolt, assured, high - 1 - low >= _DENSE_FPS * span_s, time_s)
