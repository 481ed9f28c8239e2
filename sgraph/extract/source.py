"""The seam between footage and facts: whatever yields timed observations."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Protocol

from sgraph.extract.cache import OutputCache
from sgraph.extract.observations import Look
from sgraph.extract.progress import Meter
from sgraph.graph import Window
from sgraph.video import Frame, Sampling, Video, prefetch, sample
from sgraph.video.types import OnGap


@dataclass(frozen=True)
class Footage:
    """One part of a video, as a source is given it."""

    video: Video
    part: Window
    sampling: Sampling
    cache: OutputCache
    meter: Meter
    on_gap: OnGap

    def frames(self, ahead: int = 4) -> Generator[Frame, None, None]:
        """Those that the sampling chooses, decoded ahead on a thread. Close the result."""
        report = self.meter.repeat
        chosen = sample(
            self.video, self.sampling, self.part, on_gap=self.on_gap, on_progress=report
        )
        return prefetch(chosen, ahead)

    def frames_within(self, window: Window, fps: float) -> Iterator[Frame]:
        within = Window(max(window.start_s, self.part.start_s), min(window.end_s, self.part.end_s))
        return sample(self.video, Sampling("fps", fps), within, on_gap=self.on_gap)


class Source(Protocol):
    @property
    def name(self) -> str:
        """Recorded as the `source` of each fact that comes of its looks."""

    def looks(self, footage: Footage) -> Generator[Look, None, None]:
        """Looks at ascending times. They must not depend on which parts were watched before."""
