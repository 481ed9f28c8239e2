"""Finding people who lie down. Detectors miss them, or take them for pets and toys."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from PIL import Image

from sgraph.extract import boxes
from sgraph.extract.cache import OutputCache
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.models.vision.detector import Detector
from sgraph.video import Frame

# What DETR called fallen people in the GMDCSA-24 clips.
_LOOKALIKES = frozenset({"teddy bear", "dog", "cat"})
RECENT_LOOKS = 4
_FOUND = 0.6
_SAME_THING = 0.4
_SAME_PLACE = 0.02
# A box this far inside a larger one is a limb, unless the detector is this sure of it.
_INSIDE, _APART = 0.85, 0.98


class PeopleFinder:
    """Is shown the frames of one shot in order."""

    def __init__(self, detector: Detector, cache: OutputCache) -> None:
        self._detector, self._cache = detector, cache
        self._earlier: deque[tuple[Detection, ...]] = deque(maxlen=RECENT_LOOKS)

    def completed(self, frame: Frame, found: list[Detection]) -> tuple[Detection, ...]:
        earlier = list(self._earlier)
        if someone_is_missing(frame, found, earlier):
            (rows,) = self._cache.through(
                [frame],
                lambda _: (self._detector.name, frame.time_s, "turned"),
                lambda _: [with_lying_people(self._detector, frame.image, found)],
            )
            found = in_disguise([Detection(*row) for row in rows], earlier)
        self._earlier.append(tuple(without_parts(found)))
        return self._earlier[-1]


def someone_is_missing(
    frame: Frame, detections: Sequence[Detection], earlier: Sequence[Sequence[Detection]]
) -> bool:
    """Whether `with_lying_people` is worth its two detections. `earlier` is oldest first."""
    if not frame.changed or _people(detections):
        return False
    if any(_people(found) for found in earlier[-RECENT_LOOKS:]):
        return True
    return not earlier or any(d.label in _LOOKALIKES for d in detections)


def with_lying_people(
    detector: Detector, image: Image.Image, detections: Sequence[Detection]
) -> list[Detection]:
    """The detections, with the surest person that shows when the picture is turned on its side."""
    left, right = detector.detect(
        [image.transpose(Image.Transpose.ROTATE_90), image.transpose(Image.Transpose.ROTATE_270)]
    )
    found = [Detection(d.label, d.score, 1 - d.bottom, d.left, 1 - d.top, d.right) for d in left]
    found += [Detection(d.label, d.score, d.top, 1 - d.right, d.bottom, 1 - d.left) for d in right]
    person = max(_people(found), key=lambda d: d.score, default=None)
    if person is None:
        return list(detections)
    others = [
        d
        for d in detections
        if d.label not in _LOOKALIKES | kinds.PEOPLE
        or boxes.overlap(np.array(d[2:]), np.array(person[2:])) < _SAME_THING
    ]
    return sorted([person, *others], key=lambda d: -d.score)


def in_disguise(
    detections: Sequence[Detection], earlier: Sequence[Sequence[Detection]]
) -> list[Detection]:
    """A toy or pet that appears just where a person vanished, is the person."""
    last = next((found for found in reversed(earlier[-RECENT_LOOKS:]) if _people(found)), ())
    was = [np.array(person[2:]) for person in _people(last)]
    already = [np.array(d[2:]) for d in last if d.label in _LOOKALIKES and d.score >= _FOUND]

    def is_person(d: Detection) -> bool:
        box = np.array(d[2:])
        fits = d.label in _LOOKALIKES and any(boxes.gap(box, one) <= _SAME_PLACE for one in was)
        return fits and not any(boxes.overlap(box, one) >= _SAME_THING for one in already)

    found = next((d for d in detections if is_person(d)), None)
    if found is None or _people(detections):
        return list(detections)
    others = [d for d in detections if not is_person(d)]
    return [found._replace(label="person", score=max(found.score, _FOUND)), *others]


def without_parts(detections: Sequence[Detection]) -> list[Detection]:
    """The arms and legs of someone who lies down are boxed as people too, and steal their track."""
    wholes = [np.array(person[2:]) for person in _people(detections)]

    def is_part(d: Detection) -> bool:
        box = np.array(d[2:])
        own = boxes.area(box)
        return any(
            boxes.area(w) > own and boxes.shared_area(box, w) >= _INSIDE * own for w in wholes
        )

    return [
        d for d in detections if d.label not in kinds.PEOPLE or d.score >= _APART or not is_part(d)
    ]


def _people(detections: Sequence[Detection]) -> list[Detection]:
    return [d for d in detections if d.label in kinds.PEOPLE and d.score >= _FOUND]
