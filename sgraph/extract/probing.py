"""The probe extractor: find what is in a frame, then have the model complete sentences about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import islice
from typing import NamedTuple

from PIL.Image import Image

from sgraph.extract import kinds
from sgraph.extract.cache import OutputCache
from sgraph.extract.cadence import wants_detection
from sgraph.extract.colours import vehicle_colours
from sgraph.extract.observations import Look
from sgraph.extract.probes import Probes
from sgraph.models.detector import Detection, load_detector
from sgraph.models.protocol import Completion, Probe, Prober
from sgraph.video import Frame

# The model costs about half a second a subject on a CPU, so it looks at the largest few. Below
# this size, a crop is too blurred to read, and boxes alone speak for the subject.
_MOST_SUBJECTS = 3
_LEAST_SIDE = 0.15
_LEAST_SCORE = 0.6
_MARGIN = 1.25
# Places and furniture change slowly.
_SCENE_EVERY_S = 4.0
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
    probes: Probes
    cache: OutputCache

    def looks(self, frames: Iterable[Frame]) -> Iterator[Look]:
        waiting: list[tuple[Look, list[_View]]] = []
        count, last, scene_s = 0, None, -_SCENE_EVERY_S
        for frame in frames:
            if last and not wants_detection(frame, last.time_s, last.detections):
                continue
            last = self.detect(frame)
            views = []
            if frame.changed:
                # A picture that has come to rest may stay so for hours: see it once as it is.
                scene = frame.time_s - scene_s >= _SCENE_EVERY_S or not frame.moving
                scene_s = frame.time_s if scene else scene_s
                views = self._views(frame, last.detections, scene)
                last = last._replace(
                    sightings=vehicle_colours(frame.image, last.detections), examined=True
                )
            waiting.append((last, views))
            if (count := count + len(views)) >= self.model.batch_size:
                yield from self._examine(waiting)
                waiting, count = [], 0
        yield from self._examine(waiting)

    def detect(self, frame: Frame) -> Look:
        (found,) = self.cache.through(
            [frame],
            lambda frame: (self.detector, frame.time_s),
            lambda frames: load_detector(self.detector).detect([frames[0].image]),
        )
        return Look(frame.time_s, tuple(Detection(*row) for row in found), examined=False)

    def _views(self, frame: Frame, detections: Sequence[Detection], scene: bool) -> list[_View]:
        subjects = [
            index
            for index, d in enumerate(detections)
            if d.label in kinds.PEOPLE | kinds.ANIMALS
            and d.score >= _LEAST_SCORE
            and max(d.right - d.left, d.bottom - d.top) >= _LEAST_SIDE
        ]
        subjects.sort(key=lambda index: -_area(detections[index]))
        views = [
            _View(
                frame,
                index,
                _around(detections[index], frame.image),
                self.probes.of_subject(detections[index].label, scene),
            )
            for index in subjects[:_MOST_SUBJECTS]
        ]
        return views + [_View(frame, None, _WHOLE_FRAME, self.probes.of_scene())] * scene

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
                sightings.append(self.probes.read(view.detection, replies))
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
