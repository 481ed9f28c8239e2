"""Facts about two entities' places: near, approaching, touching and on."""

from collections.abc import Iterator, Sequence

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags, Floats
from sgraph.extract.facts.motion import is_moving
from sgraph.extract.smoothing import spells
from sgraph.extract.track.trajectories import Trajectory
from sgraph.extract.tuned import Section
from sgraph.graph import Fact
from sgraph.language import kinds

_PROXIMITY = Section("proximity")


def is_busy(paths: Sequence[Trajectory], looks: int) -> Flags:
    """At which looks so many are in view that nobody would mention who passes whom."""
    counts = np.zeros(looks)
    for path in paths:
        counts[path.first : path.stop] += path.is_clear() & (path.label in kinds.MOVERS)
    return counts >= _PROXIMITY.busy


def pair_facts(
    one: Trajectory, other: Trajectory, busy: Flags, incidents_s: Sequence[float]
) -> Iterator[Fact]:
    """`busy` has a flag for every look, and `incidents_s` are when the two hit or nearly hit."""
    a, b = sorted((one, other), key=_rank)
    if a.label in kinds.VEHICLES and b.label not in kinds.MOVERS:
        return
    if a.label in kinds.MOVERS:
        a, b = a.beside(b), b.beside(a)
        notable = ~busy[a.first : a.stop] | (b.label not in kinds.MOVERS)
        for time_s in incidents_s:
            notable |= _around(a, time_s, time_s)
        yield from _meetings(a, b, notable)
    elif a.label not in kinds.FIXTURES and b.label in kinds.SURFACES:
        yield from _resting(a.beside(b), b.beside(a))


def _rank(path: Trajectory) -> int:
    """The more active of two is the subject."""
    groups = (kinds.PEOPLE, kinds.MOVERS)
    return next(
        (rank for rank, group in enumerate(groups) if path.label in group),
        3 if path.label in kinds.FIXTURES else 2,
    )


def _around(path: Trajectory, start_s: float, end_s: float) -> Flags:
    reach_s = _PROXIMITY.lead_up_s
    return (start_s - reach_s <= path.times_s) & (path.times_s <= end_s + reach_s)


def _meetings(a: Trajectory, b: Trajectory, notable: Flags) -> Iterator[Fact]:
    both_move = b.label in kinds.MOVERS
    yardstick = boxes.size(a.boxes)
    if both_move:
        yardstick = (yardstick + boxes.size(b.boxes)) / 2
    gap = boxes.gap(a.boxes, b.boxes) / yardstick
    if gap.min() > _PROXIMITY.near:
        return
    portable = not both_move and b.label not in kinds.FIXTURES
    if portable:
        near = (gap < _PROXIMITY.within_reach) & a.is_clear()
    else:
        near = (gap < _PROXIMITY.near) & a.is_clear() & b.is_clear()
        near &= boxes.level(a.boxes, b.boxes, _PROXIMITY.same_depth)
    if a.label in kinds.VEHICLES:
        near &= is_moving(a) | is_moving(b)
    else:
        for spell in spells(near, a.times_s, a.until_s, _PROXIMITY.lingers_s):
            notable |= _around(a, a.times_s[spell.start], a.times_s[spell.stop - 1])
    yield from a.facts("near", near & notable, b, _PROXIMITY.flat_picture)
    if both_move and not {a.label, b.label} & kinds.VEHICLES:
        smaller = np.minimum(boxes.area(a.boxes), boxes.area(b.boxes))
        close = boxes.shared_area(a.boxes, b.boxes) > _PROXIMITY.entwined * smaller
        close &= near & notable & boxes.level(a.boxes, b.boxes, _PROXIMITY.same_depth / 4)
        yield from a.facts("touching", close, b, _PROXIMITY.flat_picture**2)
    if portable:
        within = boxes.shared_area(a.boxes, b.boxes) > _PROXIMITY.within * boxes.area(b.boxes)
        yield from a.facts("touching", near & within & is_moving(b), b, _PROXIMITY.flat_picture)
    elif near.any():
        in_range = gap < _PROXIMITY.approach_range
        yield from _approaches(a, b, yardstick, notable & in_range)
        if both_move:
            # A vehicle that heads for a person is news however busy the street.
            notable |= a.label in kinds.PEOPLE and b.label in kinds.VEHICLES
            yield from _approaches(b, a, yardstick, notable & in_range)


def _approaches(
    mover: Trajectory, goal: Trajectory, yardstick: Floats, wanted: Flags
) -> Iterator[Fact]:
    offset = boxes.centre(goal.boxes) - boxes.centre(mover.boxes)
    heading = offset / np.maximum(boxes.length(offset), 1e-6)[:, None] / yardstick[:, None]
    own = (mover.velocity * heading).sum(axis=1)
    closing = own - (goal.velocity * heading).sum(axis=1)
    closes = (np.minimum(own, closing) > _PROXIMITY.approach_speed) & wanted
    yield from mover.facts("approaching", closes, goal, _PROXIMITY.flat_picture)


def _resting(thing: Trajectory, surface: Trajectory) -> Iterator[Fact]:
    x, foot = boxes.centre(thing.boxes)[:, 0], thing.boxes[:, 3]
    left, top, right, bottom = surface.boxes.T
    # The lowest part of a piece of furniture is its legs, and what shows there is on the floor.
    above_legs = (top < foot) & (foot < bottom - (bottom - top) / 5)
    smaller = boxes.area(thing.boxes) < boxes.area(surface.boxes) / 2
    rests = (left < x) & (x < right) & above_legs & smaller & ~is_moving(thing)
    yield from thing.facts("on", rests, surface, _PROXIMITY.flat_picture)
