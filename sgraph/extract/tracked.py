"""The default source: detect, track, describe each track, and look closer where it matters."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from sgraph.extract.closer import with_closer_looks
from sgraph.extract.describe.stage import Describer, described
from sgraph.extract.detect.colours import with_embedded_colours
from sgraph.extract.detect.stage import Detecting
from sgraph.extract.observations import Look
from sgraph.extract.source import Footage
from sgraph.extract.track.stage import FramesBetween, followed
from sgraph.extract.track.tracker import Tracker
from sgraph.models.vision.detector import Detector
from sgraph.video import Frame


@dataclass(frozen=True)
class TrackedSource:
    detector: Detector
    describer: Describer
    name: str = "probe"

    def looks(self, footage: Footage) -> Generator[Look, None, None]:
        # Under any other sampling the user chose the frames, so none is added or passed over.
        is_adaptive = footage.sampling.kind == "adaptive"
        detecting, tracker = Detecting(self.detector, footage.cache), Tracker()
        if is_adaptive:
            footage.meter.expect_closer_looks()
        with closing(followed_looks(self.detector, footage)) as found:
            tracked = ((frame, tracker.update(look)) for frame, look in found)
            seen = described(tracked, self.describer, footage.cache, thrifty=is_adaptive)
            looks = footage.meter.counted(with_embedded_colours(seen))
            yield from with_closer_looks(looks, footage, detecting) if is_adaptive else looks


def followed_looks(
    detector: Detector, footage: Footage
) -> Generator[tuple[Frame, Look], None, None]:
    """The frames that the detector saw, with their boxes and how those move."""
    is_adaptive = footage.sampling.kind == "adaptive"
    with (
        closing(footage.frames(ahead=max(4, 2 * detector.batch_size))) as frames,
        closing(FramesBetween(footage)) as between,
    ):
        detected = Detecting(detector, footage.cache).sampled(frames, finds_cuts=is_adaptive)
        yield from followed(detected, between) if is_adaptive else followed(detected)
