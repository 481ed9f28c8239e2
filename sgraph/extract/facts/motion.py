"""Facts about one entity's movement: moving, stopped, enters and leaves."""

from collections.abc import Iterator, Sequence

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags
from sgraph.extract.smoothing import spells
from sgraph.extract.track.trajectories import Trajectory
from sgraph.extract.tuned import Section
from sgraph.graph import Fact
from sgraph.language import kinds

_MOTION = Section("motion")


def is_moving(path: Trajectory) -> Flags:
    return boxes.length(path.velocity) > _MOTION.moving_speed * boxes.size(path.boxes)


def motion_facts(path: Trajectory, times_s: Sequence[float]) -> Iterator[Fact]:
    if path.label not in kinds.MOVERS or len(path.times_s) < 2 or not path.is_clear().any():
        return
    moving = np.zeros(len(path.times_s), dtype=bool)
    for spell in spells(is_moving(path), path.times_s, path.until_s):
        moving[spell] = True
    yield from path.facts("moving", moving)
    # A person who stays in one place is described by a posture.
    if path.label in kinds.VEHICLES:
        yield from path.facts("stopped", ~moving)
    if path.times_s[0] - times_s[0] >= _MOTION.shortest_absence_s and _crosses_border(path, 0):
        yield path.moment("enters", path.times_s[0])
    if times_s[-1] - path.times_s[-1] >= _MOTION.shortest_absence_s and _crosses_border(path, -1):
        yield path.moment("leaves", path.until_s[-1])


def _crosses_border(path: Trajectory, end: int) -> bool:
    """Whether the stay ends at a border that it was well clear of at some other time."""
    width, height = boxes.sides(path.boxes[end])
    # Detectors lose people who lie down, and the floor is often at the bottom of the picture.
    if path.label in kinds.PEOPLE and width > height:
        return False
    clearance = np.concatenate([path.framed[:, :2], 1 - path.framed[:, 2:]], axis=1)
    centres = boxes.centre(path.framed)
    inwards = np.concatenate([centres - centres[end], centres[end] - centres], axis=1).max(axis=0)
    own = np.tile(boxes.sides(path.framed).mean(axis=0), 2)
    # A step further out is unseen, so sparse looks widen the doorstep.
    step = np.tile(abs(centres[end] - centres[1 if end == 0 else -2]), 2)
    at_border = clearance[end] < np.maximum(_MOTION.doorstep * own, step)
    grew = clearance.max(axis=0) > clearance[end] + _MOTION.shortest_crossing * own / 2
    return bool((at_border & grew & (inwards > _MOTION.shortest_crossing * own)).any())
