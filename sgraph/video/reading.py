"""Reading frames, at given times or by a sampling."""

import logging
import math
from collections.abc import Callable, Generator, Iterable, Iterator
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
    on_progress: Callable[[float], object] = lambda time_s: None,
) -> Generator[Frame, None, None]:
    """Frames of the window, starting with the one on show as it opens, whose time may be earlier.

    No frame later than the window's end is returned or has a say in which are. `on_progress`
    is told the time of every frame looked at, as `adaptive` may yield none for hours.
    """
    start_s, end_s = max(window.start_s, 0.0), min(window.end_s, video.duration_s)
    if not start_s <= end_s:
        return
    times = sampling.times(start_s, end_s)
    if sampling.kind == "adaptive" and video.track:
        looks = decode(video, stamps_at(video.track, times), on_gap or _warn(video))
        yield from _where_changed(looks, Painter(video, max_side), on_progress)
        return
    for frame in frames_at(video, times, max_side=max_side, on_gap=on_gap):
        on_progress(frame.time_s)
        yield frame


def _where_changed(
    looks: Iterator[tuple[float, VideoFrame]],
    painter: Painter,
    on_progress: Callable[[float], object],
) -> Iterator[Frame]:
    # SciPy is slow to import, and only this sampling needs it.
    from sgraph.video.adaptive import Watcher

    watcher = None
    for (time_s, frame), (next_s, _) in pairwise(chain(looks, [(math.inf, None)])):
        assert frame is not None
        on_progress(time_s)
        thumbnail = painter.thumbnail(frame)
        if watcher is None:
            watcher = Watcher(time_s, thumbnail)
            yield Frame(time_s, painter.image(frame))
        elif choice := watcher.look(time_s, thumbnail, next_s - time_s):
            yield Frame(time_s, painter.image(frame), choice.changed, choice.moving)


def _warn(video: Video) -> OnGap:
    return partial(log.warning, "%s: %s", video.path.name)
