"""Reading frames, at given times or by a sampling."""

import logging
import math
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise

from av.video import VideoFrame

from sgraph.graph.types import WHOLE, Window
from sgraph.video.decoding import decode, stamps_at
from sgraph.video.pictures import Painter
from sgraph.video.sampling import Sampling
from sgraph.video.stills import read_still
from sgraph.video.types import Frame, OnGap, Video

MAX_SIDE = 1024

log = logging.getLogger(__name__)


def frames_at(
    video: Video, times: Iterable[float], *, max_side: int = MAX_SIDE, on_gap: OnGap | None = None
) -> Generator[Frame, None, None]:
    """The frame on show at each time, in order and each once. Past the end, the last frame.

    Damage met on the way is described to `on_gap`, or else logged as a warning.
    """
    if video.track is None:
        if any(True for _ in times):
            yield Frame(0.0, read_still(video, max_side))
        return
    painter = Painter(video, max_side)
    for time_s, frame in decode(video, stamps_at(video.track, times), on_gap or _warn(video)):
        yield Frame(time_s, painter.image(frame))


def sample(
    video: Video,
    sampling: Sampling,
    window: Window = WHOLE,
    *,
    max_side: int = MAX_SIDE,
    on_gap: OnGap | None = None,
) -> Generator[Frame, None, None]:
    """Frames of the window, starting with the one on show as it opens, whose time may be earlier.

    No frame later than the window's end is returned or has a say in which are.
    """
    start_s, end_s = max(window.start_s, 0.0), min(window.end_s, video.duration_s)
    if not start_s <= end_s:
        return
    times = sampling.times(start_s, end_s)
    if sampling.kind == "adaptive" and video.track:
        looks = decode(video, stamps_at(video.track, times), on_gap or _warn(video))
        yield from _where_changed(looks, Painter(video, max_side))
    else:
        yield from frames_at(video, times, max_side=max_side, on_gap=on_gap)


def _where_changed(looks: Iterator[tuple[float, VideoFrame]], painter: Painter) -> Iterator[Frame]:
    # SciPy is slow to import, and only this sampling needs it.
    from sgraph.video.adaptive import Watcher

    if (first := next(looks, None)) is None:
        return
    yield Frame(first[0], painter.image(first[1]))
    watcher = Watcher(first[0], painter.thumbnail(first[1]))
    for (time_s, frame), (next_s, _) in pairwise(chain(looks, [(math.inf, first[1])])):
        if choice := watcher.look(time_s, painter.thumbnail(frame), next_s - time_s):
            yield Frame(time_s, painter.image(frame), choice.changed, choice.moving)


def _warn(video: Video) -> OnGap:
    return partial(log.warning, "%s: %s", video.path.name)
