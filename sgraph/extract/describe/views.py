"""Crops of tracks and of the whole scene, each with its image embedding."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from sgraph.extract import boxes
from sgraph.extract.observations import Look
from sgraph.extract.picture.crops import Crop, Region, padded
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.video import Frame

# Below this share of the frame's shorter side a crop is too blurred for the language model.
_LEAST_SIDE = 0.15
_MOST_SUBJECTS = 3
_LEAST_SCORE = 0.6
_MARGIN = 1.25
# A box this much wider than tall gets a band of this many of its heights, most of it below its top.
_FLAT, _FLAT_HEIGHT, _BELOW = 1.4, 1.7, 0.42
_SCENE_S = 2.5
# A body's size is judged from its boxes in this many keyframes.
_RECENT = 4
# Any other track is embedded once, when it has this many pixels a side and has been seen twice.
_LEAST_THING_PX = 20
_MOST_THINGS = 2


class View(NamedTuple):
    frame: Frame
    detections: tuple[Detection, ...]
    detection: int | None
    """None for the whole scene."""
    region: Region
    track: int | None = None
    is_described: bool = True
    """False for a thing that the language model is never asked about."""
    earlier: tuple[tuple[float, Detection], ...] = ()
    """The times and boxes of the subject's last few views."""
    embedding: bytes = b""

    @property
    def label(self) -> str | None:
        return None if self.detection is None else self.detections[self.detection].label

    def crop(self) -> Image:
        return Crop(self.frame, self.region).image()

    def shape(self) -> dict[str, float]:
        """What the subject's boxes say of its posture."""
        assert self.detection is not None
        times_s, found = zip(
            *self.earlier, (self.frame.time_s, self.detections[self.detection]), strict=True
        )
        pixels = np.array([d[2:] for d in found]) * (self.frame.image.size * 2)
        widths, heights = boxes.sides(pixels).T
        speed = 0.0
        if self.earlier:
            shift = boxes.length(boxes.agreed(pixels[-1] - pixels[-2])) / boxes.size(pixels[-1])
            speed = min(float(shift) / (times_s[-1] - times_s[-2]), 1)
        flat, low = math.log(widths[-1] / heights[-1]), math.log(heights.max() / heights[-1])
        return {"flat": flat, "low": low, "speed": speed}


class Cropper:
    """Is shown every look of a part in order."""

    def __init__(self, thrifty: bool) -> None:
        """Unless it is `thrifty`, the user chose the frames, and each gets a view of the scene."""
        self._scene_every_s, self._scene_s = _SCENE_S * thrifty, -math.inf
        self._earlier: dict[int, deque[tuple[float, Detection]]] = defaultdict(
            lambda: deque(maxlen=_RECENT)
        )
        self._seen: set[int] = set()

    def views(self, frame: Frame, look: Look) -> list[View]:
        for ended in look.ended:
            self._earlier.pop(ended, None)
            self._seen.discard(ended)
        tracked = {i: track for i, track in enumerate(look.tracks) if track is not None}
        seen_before, self._seen = self._seen, self._seen | set(tracked.values())
        if not look.is_keyframe:
            return []
        image, found = frame.image, look.detections
        largest = sorted(tracked, key=lambda index: -math.prod(size(found[index], image)))
        subjects = [i for i in largest if _is_subject(found[i], image)][:_MOST_SUBJECTS]
        things = [
            index
            for index in largest
            if index not in subjects
            and tracked[index] in seen_before
            and tracked[index] not in self._earlier
            and min(size(found[index], image)) >= _LEAST_THING_PX
        ]
        views = []
        for index in subjects + things[:_MOST_THINGS]:
            earlier = tuple(self._earlier[tracked[index]])
            region = (
                _around(found[index], image, [d for _, d in earlier])
                if index in subjects
                else padded(found[index])
            )
            views.append(
                View(frame, found, index, region, tracked[index], index in subjects, earlier)
            )
            self._earlier[tracked[index]].append((frame.time_s, found[index]))
        # A picture that has come to rest may stay so for hours.
        if (
            look.opens_shot
            or not frame.moving
            or frame.time_s - self._scene_s >= self._scene_every_s
        ):
            self._scene_s = frame.time_s
            views.append(View(frame, found, None, (0.0, 0.0, 1.0, 1.0)))
        return views


def size(detection: Detection, image: Image) -> tuple[float, float]:
    """Width and height, in pixels."""
    _, _, left, top, right, bottom = detection
    return (right - left) * image.width, (bottom - top) * image.height


def _is_subject(detection: Detection, image: Image) -> bool:
    return (
        detection.label in kinds.PEOPLE | kinds.ANIMALS
        and detection.score >= _LEAST_SCORE
        and max(size(detection, image)) >= _LEAST_SIDE * min(image.size)
    )


def _around(detection: Detection, image: Image, earlier: Sequence[Detection]) -> Region:
    """A square, or a band, with room for what the subject holds and rests on."""
    left, top, right, bottom = detection[2:]
    # Of someone on the floor the detector may box only the legs, and a body does not shrink.
    side = max([max(size(detection, image)) * _MARGIN, *(max(size(d, image)) for d in earlier)])
    width, height = min(side / image.width, 1), min(side / image.height, 1)
    x = min(max((left + right - width) / 2, 0), 1 - width)
    middle = (top + bottom) / 2
    # Above someone who lies is what stands behind them, and both models would put them on that.
    if (own := size(detection, image))[0] > own[1] * _FLAT:
        height = min(height, (bottom - top) * _FLAT_HEIGHT)
        middle = top + height * _BELOW
    y = min(max(middle - height / 2, 0), 1 - height)
    return x, y, x + width, y + height
