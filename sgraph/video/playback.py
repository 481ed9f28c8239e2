"""Footage in the forms that a browser shows: JPEG frames, and videos on the graph's own clock."""

import io
from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av

from sgraph.errors import VideoError
from sgraph.video.packets import open_container
from sgraph.video.reading import frames_at
from sgraph.video.types import Video

_CONTAINERS = {"mov": "video/mp4", "matroska": "video/webm"}
_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
# The page shows times in tenths of a second.
_MAX_LEAD_S = 0.1
# A copy is for checking facts, so it gives up some detail to be ready sooner.
COPY_SIDE = 960
COPY_FPS = 15
_COPY_BITS_PER_PIXEL = 0.25
_TICK = Fraction(1, 1000)


def jpeg_at(video: Video, time_s: float, max_side: int) -> bytes:
    with closing(frames_at(video, [time_s], max_side=max_side)) as frames:
        frame = next(frames, None)
    if frame is None:
        raise VideoError(f"{video.path.name} is damaged at {time_s:g} s; try another moment")
    data = io.BytesIO()
    frame.image.save(data, "JPEG", quality=85)
    return data.getvalue()


def native_type(video: Video) -> str | None:
    """The media type, if a browser that has the codec plays this file at the graph's times."""
    track = video.track
    if track is None or video.notes or not track.seekable or track.stamps[0] != 0:
        return None
    with open_container(video.path) as container:
        stream, *others = container.streams.video
        if others or stream.codec_context.codec.canonical_name not in _CODECS:
            return None
        # Where an edit starts inside a frame, players count the rest of that frame, and we do not.
        lead_s = float((stream.duration or 0) * track.time_base) - video.duration_s
        if lead_s > _MAX_LEAD_S and next(container.demux(stream)).is_discard:
            return None
        return _CONTAINERS.get(container.format.name.split(",")[0])


def write_copy(video: Video, path: Path, on_progress: Callable[[float], object]) -> None:
    """Silent VP8 in WebM, which even browsers without patented codecs play."""
    times_s = (index / COPY_FPS for index in range(int(video.duration_s * COPY_FPS) + 2))
    with (
        av.open(f"file:{path}", "w", format="webm") as container,
        closing(frames_at(video, times_s, max_side=COPY_SIDE)) as frames,
    ):
        options = {"deadline": "realtime", "cpu-used": "8", "crf": "10", "g": str(2 * COPY_FPS)}
        stream = container.add_stream("libvpx", rate=COPY_FPS, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = video.size_within(COPY_SIDE)
        stream.bit_rate = round(stream.width * stream.height * COPY_FPS * _COPY_BITS_PER_PIXEL)
        stream.codec_context.time_base = _TICK
        for frame in frames:
            picture = av.VideoFrame.from_image(frame.image)  # type: ignore[no-untyped-call]
            picture.pts, picture.time_base = round(frame.time_s / _TICK), _TICK
            container.mux(stream.encode(picture))
            on_progress(frame.time_s)
        container.mux(stream.encode())
