"""The probe extractor: find what is in a frame, then have the model complete sentences about it."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from sgraph.extract import kinds, probes
from sgraph.extract.boxes import overlap
from sgraph.extract.cache import OutputCache
from sgraph.extract.cadence import wants_detection
from sgraph.extract.colours import vehicle_colours
from sgraph.extract.interpreting import Interpreter
from sgraph.extract.lying import in_disguise, someone_is_missing, with_lying_people
from sgraph.extract.observations import Look
from sgraph.models.detector import Detection, Detector, load_detector
from sgraph.models.protocol import Completion, Probe, Prober
from sgraph.video import Frame

# The model costs about half a second a subject on a CPU, so it looks at the largest few. Below
# this size, a crop is too blurred to read, and boxes alone speak for the subject.
_MOST_SUBJECTS = 3
_LEAST_SIDE = 0.15
_LEAST_SCORE = 0.6
_MARGIN = 1.25
# Places and furniture change slowly.
_SCENE_S, _SETTLED_SCENE_S = 8.0, 3.0
# Someone whose box has hardly moved is looked at in every other frame.
_UNMOVED, _FRESH_S = 0.8, 1.5
_MOST_WAITING = 256
_WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)

Region = tuple[float, float, float, float]


class _View(NamedTuple):
    """A part of a frame, and what to ask about it."""

    frame: Frame
    detection: int | None
    region: Region
    probes: dict[str, Probe]


@dataclass(frozen=True)
class ProbeExtractor:
    model: Prober
    detector: str
    interpreter: Interpreter
    cache: OutputCache
    thrifty: bool
    """Whether frames may be passed over. Not when the user chose them."""

    def looks(self, frames: Iterable[Frame]) -> Iterator[Look]:
        waiting: list[tuple[Look, list[_View]]] = []
        recent: deque[Look] = deque(maxlen=8)
        viewed: deque[tuple[float, Detection]] = deque(maxlen=2 * _MOST_SUBJECTS)
        scene_s = -math.inf
        for frame in frames:
            if recent and not wants_detection(frame, recent[-1].time_s, recent[-1].detections):
                continue
            look = self.detect(frame, [earlier.detections for earlier in recent])
            recent.append(look)
            views = []
            if frame.changed:
                # A picture that has come to rest may stay so for hours: see it once as it is.
                settled = self.thrifty and not frame.moving
                if scene := frame.time_s - scene_s >= (_SETTLED_SCENE_S if settled else _SCENE_S):
                    scene_s = frame.time_s
                fresh = [d for time_s, d in viewed if frame.time_s - time_s < _FRESH_S]
                skip = fresh if self.thrifty and not (scene or settled) else []
                views = self._views(frame, look.detections, scene, skip)
                viewed += [
                    (frame.time_s, look.detections[v.detection])
                    for v in views
                    if v.detection is not None
                ]
                look = look._replace(
                    sightings=vehicle_colours(frame.image, look.detections), examined=True
                )
            waiting.append((look, views))
            if (
                sum(len(views) for _, views in waiting) >= self.model.batch_size
                or len(waiting) >= _MOST_WAITING
            ):
                yield from self._examine(waiting)
                waiting = []
        yield from self._examine(waiting)

    def detect(self, frame: Frame, earlier: Sequence[Sequence[Detection]] | None = None) -> Look:
        """Given the `earlier` detections, it searches harder for someone who has just vanished."""

        def cached(step: str, work: Callable[[Detector], list[Detection]]) -> list[Detection]:
            key = (self.detector, frame.time_s, step)
            (rows,) = self.cache.through(
                [key], list, lambda _: [work(load_detector(self.detector))]
            )
            return [Detection(*row) for row in rows]

        found = upright = cached("upright", lambda detector: detector.detect([frame.image])[0])
        if earlier is not None and someone_is_missing(frame, upright, earlier):
            found = cached("turned", lambda d: with_lying_people(d, frame.image, upright))
            found = in_disguise(found, earlier)
        return Look(frame.time_s, tuple(found), examined=False)

    def _views(
        self, frame: Frame, detections: Sequence[Detection], scene: bool, skip: list[Detection]
    ) -> list[_View]:
        vocabulary = self.interpreter.vocabulary
        subjects = [
            index
            for index, d in enumerate(detections)
            if d.label in kinds.PEOPLE | kinds.ANIMALS
            and d.score >= _LEAST_SCORE
            and max(d.right - d.left, d.bottom - d.top) >= _LEAST_SIDE
        ]
        subjects.sort(key=lambda index: -_area(detections[index]))
        views = []
        for index in subjects[:_MOST_SUBJECTS]:
            subject = detections[index]
            if all(overlap(np.array(subject[2:]), np.array(d[2:])) < _UNMOVED for d in skip):
                asked = probes.of_subject(subject.label, scene, vocabulary)
                views.append(_View(frame, index, _around(subject, frame.image), asked))
        if scene:
            views.append(_View(frame, None, _WHOLE_FRAME, probes.of_scene(detections, vocabulary)))
        return views

    def _examine(self, waiting: list[tuple[Look, list[_View]]]) -> Iterator[Look]:
        outputs = iter(
            self.cache.through(
                [view for _, views in waiting for view in views],
                lambda v: (
                    self.model.name,
                    v.frame.time_s,
                    v.region,
                    [astuple(p) for p in v.probes.values()],
                ),
                lambda views: self.model.probe(
                    [(_crop(v), list(v.probes.values())) for v in views]
                ),
            )
        )
        for look, views in waiting:
            sightings = list(look.sightings)
            for view, output in zip(views, islice(outputs, len(views)), strict=True):
                replies = {
                    name: [Completion(*c) for c in found]
                    for name, found in zip(view.probes, output, strict=True)
                }
                if view.detection is None:
                    sightings.append(self.interpreter.scene(replies, look.detections))
                else:
                    sightings.append(self.interpreter.subject(view.detection, replies))
            yield look._replace(sightings=tuple(sightings))


def _area(detection: Detection) -> float:
    return (detection.right - detection.left) * (detection.bottom - detection.top)


def _around(detection: Detection, image: Image) -> Region:
    """A square with room for what the subject holds and rests on."""
    left, top, right, bottom = detection[2:]
    side = max((right - left) * image.width, (bottom - top) * image.height) * _MARGIN
    width, height = min(side / image.width, 1), min(side / image.height, 1)
    x = min(max((left + right - width) / 2, 0), 1 - width)
    y = min(max((top + bottom - height) / 2, 0), 1 - height)
    return x, y, x + width, y + height


def _crop(view: _View) -> Image:
    image = view.frame.image
    left, top, right, bottom = (
        round(edge * side) for edge, side in zip(view.region, image.size * 2, strict=True)
    )
    return image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
