"""Which tracks and scenes the model is shown. Each view costs about half a second on a CPU."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from sgraph.extract.boxes import overlap
from sgraph.extract.observations import Look
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.video import Frame

# Below this share of the frame's shorter side a crop is too blurred, and boxes alone must do.
_LEAST_SIDE = 0.15
_MOST_SUBJECTS = 3
_LEAST_SCORE = 0.6
_MARGIN = 1.25
# Places and furniture change slowly. But a picture that has come to rest may stay so for hours.
_SCENE_S, _SETTLED_SCENE_S = 8.0, 3.0
# Someone whose box has hardly moved for a while is looked at in every other frame.
_UNMOVED, _FRESH_S, _EARLIER_S = 0.8, 1.5, 4.0

Region = tuple[float, float, float, float]


class View(NamedTuple):
    frame: Frame
    detections: tuple[Detection, ...]
    detection: int | None
    """The subject's, or None for the whole scene."""
    region: Region
    with_clothing: bool = False

    @property
    def label(self) -> str | None:
        return None if self.detection is None else self.detections[self.detection].label

    def crop(self) -> Image:
        image = self.frame.image
        edges = zip(self.region, image.size * 2, strict=True)
        left, top, right, bottom = (round(edge * side) for edge, side in edges)
        return image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


class ViewChooser:
    """Unless it is `thrifty`, no subject is passed over: the user chose the frames."""

    def __init__(self, thrifty: bool) -> None:
        self._thrifty = thrifty
        self._viewed: deque[tuple[float, int | None, Detection]] = deque(maxlen=2 * _MOST_SUBJECTS)
        self._scene_s = -math.inf

    def views(self, frame: Frame, look: Look) -> list[View]:
        settled = self._thrifty and not frame.moving
        every_s = _SETTLED_SCENE_S if settled or look.opens_shot else _SCENE_S
        with_scene = frame.time_s - self._scene_s >= every_s
        may_skip = self._thrifty and not (with_scene or settled)
        recent = [viewed for viewed in self._viewed if frame.time_s - viewed[0] < _EARLIER_S]
        views = []
        for index in _subjects(look, frame.image):
            subject, track = look.detections[index], look.tracks[index]
            same = [(time_s, d) for time_s, number, d in recent if number == track]
            is_fresh = bool(same) and frame.time_s - same[-1][0] < _FRESH_S
            unmoved = all(_overlap(subject, d) >= _UNMOVED for _, d in same[-2:])
            if not (may_skip and is_fresh and unmoved):
                region = _around(subject, frame.image, [d for _, d in same])
                views.append(View(frame, look.detections, index, region, with_scene))
                self._viewed.append((frame.time_s, track, subject))
        if with_scene:
            self._scene_s = frame.time_s
            views.append(View(frame, look.detections, None, (0.0, 0.0, 1.0, 1.0)))
        return views


def size(detection: Detection, image: Image) -> tuple[float, float]:
    """Width and height, in pixels."""
    _, _, left, top, right, bottom = detection
    return (right - left) * image.width, (bottom - top) * image.height


def _subjects(look: Look, image: Image) -> list[int]:
    """The largest few people and animals that are tracked."""
    detections = look.detections
    subjects = [
        index
        for index, d in enumerate(detections)
        if d.label in kinds.PEOPLE | kinds.ANIMALS
        and look.tracks[index] is not None
        and d.score >= _LEAST_SCORE
        and max(size(d, image)) >= _LEAST_SIDE * min(image.size)
    ]
    return sorted(subjects, key=lambda i: -math.prod(size(detections[i], image)))[:_MOST_SUBJECTS]


def _overlap(one: Detection, other: Detection) -> float:
    return float(overlap(np.array(one[2:]), np.array(other[2:])))


def _around(detection: Detection, image: Image, earlier: Sequence[Detection]) -> Region:
    """A square with room for what the subject holds and rests on."""
    left, top, right, bottom = detection[2:]
    # Of someone on the floor the detector may box only the legs, and a body does not shrink.
    side = max([max(size(detection, image)) * _MARGIN, *(max(size(d, image)) for d in earlier)])
    width, height = min(side / image.width, 1), min(side / image.height, 1)
    x = min(max((left + right - width) / 2, 0), 1 - width)
    y = min(max((top + bottom - height) / 2, 0), 1 - height)
    return x, y, x + width, y + height
