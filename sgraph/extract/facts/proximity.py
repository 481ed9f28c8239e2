"""Facts about two entities' places: near, approaching, touching and on."""

from collections.abc import Iterator

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.facts.motion import is_moving
from sgraph.extract.track.trajectories import Trajectory
from sgraph.graph import Fact
from sgraph.language import kinds

# Distances are in sizes of the subject, and speeds in those sizes a second.
_NEAR = 0.3
_APPROACH_RANGE = 2.0
_APPROACH_SPEED = 0.4
_WITHIN_REACH = 0.1
_SAME_DEPTH = 0.6
# The share of a thing's box that lies within the box of what holds or carries it.
_WITHIN = 0.7
_ENTWINED = 0.2
# Boxes show no depth, so these relations are less certain than the detections behind them.
_FLAT_PICTURE = 0.8


def pair_facts(one: Trajectory, other: Trajectory) -> Iterator[Fact]:
    a, b = sorted((one, other), key=_rank)
    if a.label in kinds.VEHICLES and b.label not in kinds.MOVERS:
        return
    if a.label in kinds.MOVERS:
        yield from _meetings(a.beside(b), b.beside(a))
    elif a.label not in kinds.FIXTURES and b.label in kinds.SURFACES:
        yield from _resting(a.beside(b), b.beside(a))


def _rank(path: Trajectory) -> int:
    """The more active of two is the subject."""
    groups = (kinds.PEOPLE, kinds.MOVERS)
    return next(
        (rank for rank, group in enumerate(groups) if path.label in group),
        3 if path.label in kinds.FIXTURES else 2,
    )


def _meetings(a: Trajectory, b: Trajectory) -> Iterator[Fact]:
    both_move = b.label in kinds.MOVERS
    yardstick = boxes.size(a.boxes)
    if both_move:
        yardstick = (yardstick + boxes.size(b.boxes)) / 2
    gap = boxes.gap(a.boxes, b.boxes) / yardstick
    if gap.min() > _NEAR:
        return
    portable = not both_move and b.label not in kinds.FIXTURES
    if portable:
        near = (gap < _WITHIN_REACH) & a.is_clear()
    else:
        near = (gap < _NEAR) & a.is_clear() & b.is_clear()
        near &= boxes.level(a.boxes, b.boxes, _SAME_DEPTH)
    if a.label in kinds.VEHICLES:
        near &= is_moving(a) | is_moving(b)
    yield from a.facts("near", near, b, _FLAT_PICTURE)
    if both_move and not {a.label, b.label} & kinds.VEHICLES:
        smaller = np.minimum(boxes.area(a.boxes), boxes.area(b.boxes))
        close = boxes.shared_area(a.boxes, b.boxes) > _ENTWINED * smaller
        close &= near & boxes.level(a.boxes, b.boxes, _SAME_DEPTH / 4)
        yield from a.facts("touching", close, b, _FLAT_PICTURE**2)
    if portable:
        within = boxes.shared_area(a.boxes, b.boxes) > _WITHIN * boxes.area(b.boxes)
        yield from a.facts("touching", near & within & is_moving(b), b, _FLAT_PICTURE)
    elif near.any():
        yield from _approaches(a, b, yardstick, gap)
        if both_move:
            yield from _approaches(b, a, yardstick, gap)


def _approaches(
    mover: Trajectory, goal: Trajectory, yardstick: Floats, gap: Floats
) -> Iterator[Fact]:
    offset = boxes.centre(goal.boxes) - boxes.centre(mover.boxes)
    heading = offset / np.maximum(boxes.length(offset), 1e-6)[:, None] / yardstick[:, None]
    own = (mover.velocity * heading).sum(axis=1)
    closing = own - (goal.velocity * heading).sum(axis=1)
    closes = (np.minimum(own, closing) > _APPROACH_SPEED) & (gap < _APPROACH_RANGE)
    yield from mover.facts("approaching", closes, goal, _FLAT_PICTURE)


def _resting(thing: Trajectory, surface: Trajectory) -> Iterator[Fact]:
    x, foot = boxes.centre(thing.boxes)[:, 0], thing.boxes[:, 3]
    left, top, right, bottom = surface.boxes.T
    # The lowest part of a piece of furniture is its legs, and what shows there is on the floor.
    above_legs = (top < foot) & (foot < bottom - (bottom - top) / 5)
    smaller = boxes.area(thing.boxes) < boxes.area(surface.boxes) / 2
    rests = (left < x) & (x < right) & above_legs & smaller & ~is_moving(thing)
    yield from thing.facts("on", rests, surface, _FLAT_PICTURE)
