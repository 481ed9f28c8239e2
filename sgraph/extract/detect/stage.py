"""Which frames are worth the detector's time, and what it finds in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from sgraph.extract.cache import OutputCache
from sgraph.extract.detect import fallen
from sgraph.extract.detect.colours import vehicle_colours
from sgraph.extract.detect.cuts import with_cuts
from sgraph.extract.observations import Look
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.models.vision.detector import Detector
from sgraph.video import Frame

Item = TypeVar("Item")
_CONFIDENT = 0.7


def wants_detection(frame: Frame, latest: Sequence[Detection] | None) -> bool:
    """Every changed frame, and those between while there are vehicles, which need more looks."""
    if frame.changed or latest is None:
        return True
    return any(d.label in kinds.VEHICLES and d.score >= _CONFIDENT for d in latest)


@dataclass(frozen=True)
class Detecting:
    detector: Detector
    cache: OutputCache

    def sampled(self, frames: Iterable[Frame], finds_cuts: bool) -> Iterator[tuple[Frame, Look]]:
        """Only adaptive frames are close enough in time to tell a cut from a pan."""
        latest: tuple[Detection, ...] | None = None
        people = fallen.PeopleFinder(self.detector, self.cache)
        marked = with_cuts(frames) if finds_cuts else ((frame, False) for frame in frames)
        for batch in self._batches(marked):
            # Whether a frame is wanted depends on the one before, so a batch is a forecast.
            likely = [frame for frame, _ in batch if wants_detection(frame, latest)]
            forecast = dict(zip(map(id, likely), self._upright(likely), strict=True))
            for frame, is_cut in batch:
                if is_cut:
                    latest, people = None, fallen.PeopleFinder(self.detector, self.cache)
                if wants_detection(frame, latest):
                    found = (
                        forecast[id(frame)] if id(frame) in forecast else self._upright([frame])[0]
                    )
                    latest = people.completed(frame, found)
                    colours = vehicle_colours(frame.image, latest) if frame.changed else ()
                    yield frame, Look(frame.time_s, latest, colours, (), frame.changed, is_cut)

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
