"""Arithmetic on arrays of boxes, whose last axis is left, top, right, bottom."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# A box this close to the frame's border, in fractions of the frame, is cut off by it.
_BORDER = 0.015
_TINY = 1e-6


def centre(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sides(boxes: Floats) -> Floats:
    return np.maximum(boxes[..., 2:] - boxes[..., :2], _TINY)


def area(boxes: Floats) -> Floats:
    return np.asarray(sides(boxes).prod(axis=-1))


def size(boxes: Floats) -> Floats:
    """The side of a square of the same area: the yardstick that cancels out perspective."""
    return np.sqrt(area(boxes))


def shared_sides(a: Floats, b: Floats) -> Floats:
    """Width and height of the intersection; negative by the distance where there is none."""
    return np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])


def shared_area(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.maximum(shared_sides(a, b), 0).prod(axis=-1))


def overlap(a: Floats, b: Floats) -> Floats:
    """Intersection over union."""
    shared = shared_area(a, b)
    return shared / (area(a) + area(b) - shared)


def length(vectors: Floats) -> Floats:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def gap(a: Floats, b: Floats) -> Floats:
    return length(np.minimum(shared_sides(a, b), 0))


def level(a: Floats, b: Floats, tolerance: float) -> Flags:
    """Two things on one ground at one depth have their feet at about one height in the picture."""
    taller = np.maximum(sides(a), sides(b))[..., 1]
    return np.asarray(abs(a[..., 3] - b[..., 3]) < tolerance * taller)


def cut_off(boxes: Floats, margin: float = _BORDER) -> Flags:
    """Which of the four edges lie on the frame's border, for boxes in fractions of the frame."""
    return np.concatenate([boxes[..., :2] < margin, boxes[..., 2:] > 1 - margin], axis=-1)


def at_a_side(box: Floats) -> bool:
    """Whether a box touches the left or right border, by which people come and go."""
    return bool(cut_off(box)[::2].any())


def agreed(steps: Floats) -> Floats:
    """The part of a box's step that opposite edges share: a shift, and not a change of shape."""
    one, other = steps[..., :2], steps[..., 2:]
    return np.where(one * other > 0, np.sign(one) * np.minimum(abs(one), abs(other)), 0.0)
