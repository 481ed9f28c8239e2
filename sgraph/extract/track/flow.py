"""How the camera and each box move from frame to frame, by Lucas-Kanade optical flow.

Points are complex numbers of pixels, so that a shift, turn and zoom together is `a * point + b`.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags, Floats
from sgraph.extract.tuned import Section

Grey = NDArray[np.uint8]
Points = NDArray[np.complex128]

_FLOW, _CAMERA = Section("flow"), Section("camera")
_GRID = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 4)] * 2), axis=-1).reshape(-1, 2)
_FEWEST_POINTS = 4
_UNTIL = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03


class Camera(NamedTuple):
    """What a movement of the camera does to the points of the background."""

    factor: complex = 1
    shift: complex = 0

    def moved(self, points: Points) -> Points:
        return points * self.factor + self.shift

    def reversed(self) -> "Camera":
        return Camera(1 / self.factor, -self.shift / self.factor)


class Picture(NamedTuple):
    time_s: float
    grey: Grey
    camera: Camera
    """Since the picture before."""


def is_repeat(before: Grey, after: Grey) -> bool:
    return bool(cv2.blur(cv2.absdiff(before, after), (5, 5)).max() <= _FLOW.repeat_contrast)


def background_corners(grey: Grey, movers: Floats) -> Points:
    """Points that can be followed, outside some boxes in pixels."""
    mask = np.ones_like(grey)
    for left, top, right, bottom in movers.astype(int):
        mask[top:bottom, left:right] = 0
    # Spaced out, or the letters of a caption would outvote the scene.
    spacing = _CAMERA.spacing * len(grey)
    corners = cv2.goodFeaturesToTrack(grey, int(_CAMERA.corners), 0.005, spacing, mask=mask)
    return _points(np.zeros((0, 2)) if corners is None else corners[:, 0])


def camera_between(before: Grey, after: Grey, corners: Points) -> Camera:
    if len(corners) < _CAMERA.least_agreeing:
        return Camera()
    moved, found = _matched(before, after, corners, corners, window=15, levels=4)
    if found.sum() < _CAMERA.least_agreeing:
        return Camera()
    fit, agrees = cv2.estimateAffinePartial2D(
        _pairs(corners[found]), _pairs(moved[found]), ransacReprojThreshold=_CAMERA.agreement_px
    )
    needed = max(_CAMERA.least_agreeing, _CAMERA.least_share * found.sum())
    if fit is None or agrees.sum() < needed:
        return Camera()
    return Camera(complex(*fit[:, 0]), complex(*fit[:, 2]))


def follow(pictures: Sequence[Picture], start: Floats) -> Floats:
    """Follows boxes of the first picture through the others, which may run back in time.

    For each box and step: its shift across and down in pixels, and the share of its points that
    agree. The camera's movement is taken out.
    """
    steps = np.zeros((len(start), len(pictures) - 1, 3))
    places, velocity = start.copy(), np.zeros(len(start), complex)
    for index, (one, other) in enumerate(pairwise(pictures)):
        step_s = other.time_s - one.time_s
        camera = other.camera if step_s > 0 else one.camera.reversed()
        spread = _GRID * boxes.sides(places)[:, None] * _FLOW.inner
        points = _points(boxes.centre(places)[:, None] + spread)
        still = camera.moved(points)
        guess = still + velocity[:, None] * step_s
        moved, found = _matched(one.grey, other.grey, points, guess, window=11, levels=2)
        back, _ = _matched(other.grey, one.grey, moved, moved - guess + points, window=11, levels=2)
        found &= abs(back - points) < _FLOW.round_trip_px
        shift, share = _consensus(moved - still, found & ~_hidden(points, places))
        steps[:, index] = np.column_stack([shift.real, shift.imag, share])
        velocity = np.where(share > 0, shift / step_s, velocity)
        places += np.tile(_pairs((still - points).mean(axis=1) + velocity * step_s), 2)
    return steps


def _hidden(points: Points, places: Floats) -> Flags:
    """Which points of each box lie on a thing that stands nearer, and so lower in the picture."""
    offsets = _pairs(points)[:, :, None] - boxes.centre(places)
    within = boxes.length(offsets / boxes.sides(places)) < 0.5
    return np.asarray((within & (places[:, 3] > places[:, None, 3])[:, None]).any(axis=2))


def _consensus(steps: Points, usable: Flags) -> tuple[Points, Floats]:
    """The step that most points of each box share, and how many they are."""
    apart = abs(steps[:, :, None] - steps[:, None])
    typical = np.where(usable, (apart * usable[:, None]).sum(axis=2), np.inf).argmin(axis=1)
    middle = np.take_along_axis(steps, typical[:, None], axis=1)
    near = abs(steps - middle) < _FLOW.agreement_px + _FLOW.agreement_share * abs(middle)
    agree = usable & near
    count = agree.sum(axis=1)
    shift = (steps * agree).sum(axis=1) / np.maximum(count, 1)
    return shift, np.where(count < _FEWEST_POINTS, 0, count / len(_GRID))


def _matched(
    before: Grey, after: Grey, points: Points, guess: Points, window: int, levels: int
) -> tuple[Points, Flags]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        _pairs(points.ravel()),
        _pairs(guess.ravel()),
        winSize=(window, window),
        maxLevel=levels,
        criteria=_UNTIL,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return _points(moved).reshape(points.shape), found.reshape(points.shape) > 0


def _points(pairs: NDArray[np.generic]) -> Points:
    return np.asarray(np.asarray(pairs, float) @ (1, 1j))


def _pairs(points: Points) -> NDArray[np.float32]:
    return np.stack([points.real, points.imag], axis=-1).astype(np.float32)
