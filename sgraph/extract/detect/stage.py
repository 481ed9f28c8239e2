"""Which frames are worth the detector's time, and what it finds in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from sgraph.extract.cache import OutputCache
from sgraph.extract.detect import fallen
from sgraph.extract.detect.colours import appearances, vehicle_colours
from sgraph.extract.detect.cuts import with_cuts
from sgraph.extract.observations import Look
from sgraph.extract.tuned import Section
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.models.vision.detector import Detector
from sgraph.video import Frame

Item = TypeVar("Item")
_DETECT = Section("detect")


def wants_detection(frame: Frame, latest: Look | None) -> bool:
    """Every changed frame, and some between while there are vehicles, which come and go fast."""
    if frame.changed or latest is None:
        return True
    return frame.time_s - latest.time_s >= _DETECT.vehicles_every_s and any(
        d.label in kinds.VEHICLES and d.score >= _DETECT.vehicle_score for d in latest.detections
    )


@dataclass(frozen=True)
class Detecting:
    detector: Detector
    cache: OutputCache

    def sampled(
        self, frames: Iterable[Frame], finds_cuts: bool
    ) -> Iterator[tuple[Frame, Look | None]]:
        """Each frame, with a look if the detector saw it.

        Only adaptive frames are close enough in time to tell a cut from a pan.
        """
        latest: Look | None = None
        people = fallen.PeopleFinder(self.detector, self.cache)
        marked = with_cuts(frames) if finds_cuts else ((frame, False) for frame in frames)
        for batch in self._batches(marked):
            likely = _forecast([frame for frame, _ in batch], latest)
            forecast = dict(zip(map(id, likely), self._upright(likely), strict=True))
            for frame, is_cut in batch:
                if is_cut:
                    people = fallen.PeopleFinder(self.detector, self.cache)
                if not wants_detection(frame, latest):
                    yield frame, None
                    continue
                found = forecast[id(frame)] if id(frame) in forecast else self._upright([frame])[0]
                completed = people.completed(frame, found)
                colours = vehicle_colours(frame.image, completed)
                latest = Look(frame.time_s, completed, colours, (), frame.changed, is_cut)
                yield frame, latest._replace(appearances=appearances(frame.image, completed))

    def added(self, frames: Iterable[Frame]) -> Iterator[Look]:
        """Looks at frames that lie between the sampled ones."""
        for batch in self._batches(frames):
            for frame, found in zip(batch, self._upright(batch), strict=True):
                yield Look(frame.time_s, tuple(fallen.without_parts(found)), is_keyframe=False)

    def _batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        left = iter(items)
        return iter(lambda: list(islice(left, self.detector.batch_size)), [])

    def _upright(self, frames: list[Frame]) -> list[list[Detection]]:
        outputs = self.cache.through(
            frames,
            lambda frame: (self.detector.name, frame.time_s, "upright"),
            lambda new: self.detector.detect([frame.image for frame in new]),
        )
        return [[Detection(*row) for row in rows] for rows in outputs]


def _forecast(frames: list[Frame], latest: Look | None) -> list[Frame]:
    """Those that will be wanted if the same things stay in view."""
    likely = []
    for frame in frames:
        if wants_detection(frame, latest):
            likely.append(frame)
            latest = Look(frame.time_s, latest.detections if latest else ())
    return likely
