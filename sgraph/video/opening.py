"""Finding out what a file holds, from its packets and its first frame."""

import os
from array import array
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video import VideoFrame, VideoStream

from sgraph.errors import VideoError
from sgraph.video import limits, metadata
from sgraph.video.decoding import decode_packet
from sgraph.video.files import check_readable
from sgraph.video.frame_rate import DEFAULT_FPS, assumed_fps
from sgraph.video.packets import Packets, is_stamped_in_decoding_order, open_container
from sgraph.video.pictures import QUARTER_TURNS, upright_turn
from sgraph.video.stills import open_still
from sgraph.video.types import Track, Video

# Headers of whole files are often a frame or two out.
HEADER_SLACK_S = 0.25
HEADER_SLACK_FRAMES = 2
# A recording cut out of a stream starts at its first keyframe, at most a minute in.
MAX_PACKETS_BEFORE_PICTURE = 3600
# A pause this long, in a video whose frames otherwise come evenly, is lost footage.
HOLE_S = 0.5
HOLE_FRAMES = 5
EVEN_SHARE = 0.9
_HEIF_BRANDS = ("heic", "heix", "mif1")


class _Scan(NamedTuple):
    track: Track
    duration_s: float
    cut_short: bool


def open_video(path: str | os.PathLike[str]) -> Video:
    """Raises VideoError, with one line that names the cause, if the file cannot be used."""
    check_readable(Path(path))
    path = Path(path).absolute()
    if still := open_still(path):
        return still
    with open_container(path) as container:
        stream = _main_stream(path, container)
        first = _first_frame(path, stream)
        aspect = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1
        width, height = max(1, round(first.width * aspect)), first.height
        limits.check_size(path, width, height, limits.MAX_VIDEO_PIXELS)
        tags = {key.lower(): text for key, text in (stream.metadata | container.metadata).items()}
        index, fps = stream.index, assumed_fps(path, stream)
    with open_container(path) as container:
        stream = next(stream for stream in container.streams.video if stream.index == index)
        scan = _scan(path, stream, first, fps or DEFAULT_FPS)
        notes = _shortfall(path, stream, scan) + _holes(scan.track)
    if fps:
        notes += (f"its header gives no frame rate, so {float(fps):.4g} a second was assumed",)
    if scan.track.turn in QUARTER_TURNS:
        width, height = height, width
    recorded_at, camera = metadata.recorded_at(tags, scan.duration_s), metadata.camera(tags)
    return Video(path, width, height, scan.duration_s, recorded_at, camera, notes, scan.track)


def _main_stream(path: Path, container: InputContainer) -> VideoStream:
    if container.metadata.get("major_brand") in _HEIF_BRANDS:
        raise VideoError(f"{path.name} is a HEIC photo, which is not read (export it as JPEG)")
    for stream in container.streams.video:
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise VideoError(f"{path.name} uses a codec that cannot be decoded (convert to H.264)")
        limits.check_size(path, stream.width, stream.height, limits.MAX_VIDEO_PIXELS)
        return stream
    sound = " (audio only)" if container.streams.audio else ""
    raise VideoError(f"{path.name} has no video track{sound}")


def _first_frame(path: Path, stream: VideoStream) -> VideoFrame:
    # Frame threads would hold the first picture back until each had been given a packet.
    stream.codec_context.thread_type = "SLICE"
    for packet in islice(Packets(stream), MAX_PACKETS_BEFORE_PICTURE):
        for frame in decode_packet(stream, packet) or ():
            return frame
    for frame in decode_packet(stream, None) or ():
        return frame
    raise VideoError(
        f"{path.name} is truncated or damaged: no frame can be read (copy or export it again)"
    )


def _scan(path: Path, stream: VideoStream, first: VideoFrame, fps: Fraction) -> _Scan:
    """`fps` takes the place of FFmpeg's default, in a file that gives no rate."""
    assert stream.time_base is not None
    time_base = stream.time_base * DEFAULT_FPS / fps
    max_span = int(limits.MAX_DURATION_S / time_base)
    shown, keyframes = array("q"), array("q")
    start = last = first.pts or 0
    last_duration, torn = 0, False
    packets = Packets(stream)
    # Where frames are timed by counting them, the count has to begin at the start of the file.
    can_jump = not is_stamped_in_decoding_order(stream)
    for packet in packets:
        stamp = packet.pts or 0
        torn = packet.is_corrupt
        if packet.is_keyframe and can_jump:
            keyframes.append(stamp)
        if packet.is_discard or stamp < start:
            continue
        shown.append(stamp)
        if stamp >= last:
            last, last_duration = stamp, packet.duration or 0
        if stamp - start > max_span or len(shown) > limits.MAX_FRAMES:
            raise limits.too_long(path)
    stamps = array("q", np.union1d(shown, [start]).astype(np.int64).tobytes())
    if not last_duration and len(stamps) > 1:
        last_duration = stamps[-1] - stamps[-2]
    track = Track(
        stream.index,
        time_base,
        stamps,
        array("q", sorted(keyframes)),
        # Most packets of a program stream have no time, and FFmpeg guesses badly after a seek.
        not packets.repaired and stream.container.format.name != "mpeg",
        upright_turn(first),
    )
    return _Scan(track, track.time_s(last + last_duration), torn or packets.failed)


def _shortfall(path: Path, stream: VideoStream, scan: _Scan) -> tuple[str, ...]:
    """A truncated file just ends, so the only sign is a header that promised more."""
    frame_s = scan.duration_s / len(scan.track.stamps)
    enough_s = scan.duration_s + max(HEADER_SLACK_S, HEADER_SLACK_FRAMES * frame_s)
    promised_s = _promised_s(path, stream, scan.track, enough_s) if scan.track.seekable else 0
    if promised_s > enough_s:
        return (f"only the first {scan.duration_s:.1f} s of {promised_s:.1f} s could be read",)
    if scan.cut_short:
        return (f"only the first {scan.duration_s:.1f} s could be read",)
    return ()


def _promised_s(path: Path, stream: VideoStream, track: Track, enough_s: float) -> float:
    container = stream.container
    assert isinstance(container, InputContainer)
    if container.format.name == "avi":
        return float(stream.frames * track.time_base)
    if stream.duration:
        return track.time_s((stream.start_time or 0) + stream.duration)
    start_s = float(track.stamps[0] * track.time_base)
    promised_s = (container.duration or 0) / av.time_base - start_s
    if promised_s > enough_s and len(container.streams) > 1:
        # The container's duration is that of its longest track, which may be the sound.
        sound_s = _last_packet_s(path) - start_s
        if sound_s + HEADER_SLACK_S >= promised_s:
            return 0.0
    return promised_s


def _last_packet_s(path: Path) -> float:
    end_s = 0.0
    with open_container(path) as container, suppress(av.FFmpegError, IndexError):
        for packet in container.demux():
            if packet.pts is not None and packet.time_base:
                end_s = max(end_s, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
    return end_s


def _holes(track: Track) -> tuple[str, ...]:
    """Demuxers step over damage without a word, and leave only a pause in the timeline."""
    steps_s = np.diff(track.stamps) * float(track.time_base)
    if not steps_s.size:
        return ()
    usual_s = float(np.median(steps_s))
    holes = np.flatnonzero(steps_s > max(HOLE_S, HOLE_FRAMES * usual_s))
    if not holes.size or np.isclose(steps_s, usual_s, rtol=0.25).mean() < EVEN_SHARE:
        return ()
    start_s, end_s = (track.time_s(track.stamps[at]) for at in (holes[0], holes[0] + 1))
    more = f", and in {holes.size - 1} more such gaps" if holes.size > 1 else ""
    return (f"there are no frames between {start_s:.1f} s and {end_s:.1f} s{more}",)
