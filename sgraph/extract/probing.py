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
from sgraph.extract.boxes import overlap, shared_area
from sgraph.extract.cache import OutputCache
from sgraph.extract.cadence import wants_detection
from sgraph.extract.colours import vehicle_colours
from sgraph.extract.cuts import with_cuts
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
_INSIDE, _APART = 0.85, 0.98
_MARGIN = 1.25
# Places and furniture change slowly.
_SCENE_S, _SETTLED_SCENE_S = 8.0, 3.0
# Someone whose box has hardly moved is looked at in every other frame.
_UNMOVED, _FRESH_S = 0.8, 1.5
_EARLIER_S = 4.0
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
        # Only adaptive frames are close enough in time to tell a cut from a pan.
        for frame, cut in with_cuts(frames) if self.thrifty else ((f, False) for f in frames):
            if cut:
                recent.clear()
                viewed.clear()
            if recent and not wants_detection(frame, recent[-1].time_s, recent[-1].detections):
                continue
            look = self.detect(frame, [earlier.detections for earlier in recent])
            recent.append(look)
            views = []
            if frame.changed:
                # A picture that has come to rest may stay so for hours: see it once as it is.
                settled = self.thrifty and not frame.moving
                if scene := frame.time_s - scene_s >= (
                    _SETTLED_SCENE_S if settled or cut else _SCENE_S
                ):
                    scene_s = frame.time_s
                fresh = [d for time_s, d in viewed if frame.time_s - time_s < _FRESH_S]
                earlier = [d for time_s, d in viewed if frame.time_s - time_s < _EARLIER_S]
                skip = fresh if self.thrifty and not (scene or settled) else []
                views = self._views(frame, look.detections, scene, skip, earlier)
                viewed += [
                    (frame.time_s, look.detections[v.detection])
                    for v in views
                    if v.detection is not None
                ]
                look = look._replace(
                    sightings=vehicle_colours(frame.image, look.detections),
                    examined=True,
                    opens_shot=cut,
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
        self,
        frame: Frame,
        detections: Sequence[Detection],
        scene: bool,
        skip: list[Detection],
        earlier: list[Detection],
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
        # The detector also boxes the arms and legs of someone who lies down.
        subjects = [
            i
            for n, i in enumerate(subjects)
            if not any(_is_part(detections[i], detections[j]) for j in subjects[:n])
        ]
        views = []
        for index in subjects[:_MOST_SUBJECTS]:
            subject = detections[index]
            if all(_overlap(subject, d) < _UNMOVED for d in skip):
                asked = probes.of_subject(subject.label, scene, vocabulary)
                views.append(_View(frame, index, _around(subject, frame.image, earlier), asked))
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
                    width, height = _size(look.detections[view.detection], view.frame.image)
                    sightings.append(
                        self.interpreter.subject(
                            view.detection, look.detections, replies, width / height
                        )
                    )
            yield look._replace(sightings=tuple(sightings))


def _area(detection: Detection) -> float:
    return (detection.right - detection.left) * (detection.bottom - detection.top)


def _is_part(small: Detection, large: Detection) -> bool:
    inside = float(shared_area(np.array(small[2:]), np.array(large[2:]))) / _area(small)
    return small.label == large.label and inside >= _INSIDE and small.score < _APART


def _size(detection: Detection, image: Image) -> tuple[float, float]:
    _, _, left, top, right, bottom = detection
    return (right - left) * image.width, (bottom - top) * image.height


def _overlap(one: Detection, other: Detection) -> float:
    return float(overlap(np.array(one[2:]), np.array(other[2:])))


def _around(detection: Detection, image: Image, earlier: Sequence[Detection]) -> Region:
    """A square with room for what the subject holds and rests on."""
    left, top, right, bottom = detection[2:]
    # Of someone on the floor the detector may box only the legs, and a body does not shrink.
    lengths = [max(_size(d, image)) for d in earlier if _overlap(d, detection) > 0]
    side = max([max(_size(detection, image)) * _MARGIN, *lengths])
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
