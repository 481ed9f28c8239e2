"""Decoding chosen frames, and as few others as the codec allows."""

import math
import os
from array import array
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, dropwhile
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video import VideoFrame, VideoStream

from sgraph.video.background import stop_if_abandoned
from sgraph.video.damage import Damage
from sgraph.video.packets import (
    Packet,
    Packets,
    is_broadcast,
    is_stamped_in_decoding_order,
    open_container,
)
from sgraph.video.types import OnGap, Track, Video

# Frames appear on whole ticks, and a time computed in floating point may fall just short of one.
TIME_SLACK_S = 1e-7
# A jump reopens the file and empties the decoder, which costs about this many frames.
MIN_JUMP_FRAMES = 30
# Without seeking, a jump also reads every packet before it, each far quicker than decoding it.
PACKETS_PER_DECODE = 50
# More than any codec holds a frame between decoding and showing it.
SEEK_EARLY_S = 2
# Each thread holds frames of its own, so larger pictures get fewer threads: two for 4K.
MAX_THREADS = 4
MAX_THREADED_PIXELS = 2 * 4096 * 2160


def decode_packet(
    stream: VideoStream, packet: "Packet[VideoStream] | None"
) -> list[VideoFrame] | None:
    """None if the decoder met damage."""
    try:
        return stream.codec_context.decode(packet)
    except av.FFmpegError:
        return None


def stamps_at(track: Track, times: Iterable[float]) -> Sequence[int]:
    """The stamp of the frame on show at each time: ascending, and each once."""
    tick_s, last_s = float(track.time_base), track.time_s(track.stamps[-1])
    chosen = np.zeros(len(track.stamps), bool)
    for time_s in times:
        ticks = math.floor((min(max(time_s, 0), last_s) + TIME_SLACK_S) / tick_s)
        chosen[bisect_right(track.stamps, track.stamps[0] + ticks) - 1] = True
    return array("q", np.asarray(track.stamps)[chosen].tobytes())


def decode(
    video: Video, wanted: Sequence[int], on_gap: OnGap
) -> Generator[tuple[float, VideoFrame], None, None]:
    """The wanted frames with their times. For one that is lost, the last good one before it."""
    track = video.track
    assert track is not None
    damage = Damage(track, on_gap)
    given = track.stamps[0] - 1
    for run in _runs(track, wanted):
        for stamp, frame in _pick(video, track, run, damage):
            if stamp > given:
                given = stamp
                yield track.time_s(stamp), frame
    damage.report()


def _keyframe_before(track: Track, stamp: int, back: int = 0) -> int | None:
    """None where decoding has to begin at the start of the file."""
    index = bisect_right(track.keyframes, stamp) - 1 - back
    return track.keyframes[index] if index > 0 else None


def _runs(track: Track, wanted: Sequence[int]) -> Iterator[Sequence[int]]:
    """Split the wanted stamps wherever jumping to a keyframe beats decoding up to it."""
    start = 0
    for index in range(1, len(wanted)):
        keyframe = _keyframe_before(track, wanted[index])
        if keyframe is None:
            continue
        landing = bisect_left(track.stamps, keyframe)
        cost = MIN_JUMP_FRAMES + (0 if track.seekable else landing / PACKETS_PER_DECODE)
        if landing - bisect_left(track.stamps, wanted[index - 1]) > cost:
            yield wanted[start:index]
            start = index
    if wanted:
        yield wanted[start:]


def _pick(
    video: Video, track: Track, run: Sequence[int], damage: Damage
) -> Iterator[tuple[int, VideoFrame]]:
    held: tuple[int, VideoFrame] | None = None
    done = 0
    for stamp, frame in _frames_from_before(video, track, run, damage):
        while done < len(run) and run[done] < stamp:
            damage.add(run[done])
            done += 1
            if held:
                yield held
        held = stamp, frame
        if done < len(run) and run[done] == stamp:
            done += 1
            yield held
        if done == len(run):
            return
    for lost in run[done:]:
        damage.add(lost)
    if held:
        yield held


def _frames_from_before(
    video: Video, track: Track, run: Sequence[int], damage: Damage
) -> Iterator[tuple[int, VideoFrame]]:
    """Frames that begin no later than the run does, if any can be had.

    A keyframe may be damaged, or may only begin a gradual refresh of the picture, so when one
    gives nothing in time an earlier one is tried.
    """
    back = 0
    while True:
        keyframe = _keyframe_before(track, run[0], back)
        with closing(_frames(video, track, keyframe, run, damage)) as frames:
            first = next(frames, None)
            if keyframe is None or (first and first[0] <= run[0]):
                yield from chain([first] if first else [], frames)
                return
        back = 2 * back + 1


def _frames(
    video: Video, track: Track, keyframe: int | None, run: Sequence[int], damage: Damage
) -> Generator[tuple[int, VideoFrame], None, None]:
    with open_container(video.path) as container:
        stream = cast(VideoStream, container.streams[track.stream])
        codec = stream.codec_context
        affordable = max(1, MAX_THREADED_PIXELS // (video.width * video.height))
        codec.thread_count = min(MAX_THREADS, affordable, os.cpu_count() or 1)
        codec.thread_type = "AUTO"
        restamp = is_stamped_in_decoding_order(stream)
        waiting: deque[int] = deque()
        for packet in chain(_packets_from(stream, track, keyframe), [None]):
            stop_if_abandoned()
            stamp = run[-1] if packet is None else packet.pts or 0
            if restamp:
                waiting.append(stamp)
            else:
                # A frame that is not wanted, and that no other is predicted from, is skipped.
                is_wanted = run[min(bisect_left(run, stamp), len(run) - 1)] == stamp
                codec.skip_frame = "DEFAULT" if is_wanted else "NONREF"
            frames = decode_packet(stream, packet)
            if (frames is None or (packet is not None and packet.is_corrupt)) and stamp >= run[0]:
                damage.add(min(stamp, run[-1]))
            for frame in frames or ():
                shown = _next_stamp(waiting, frame) if waiting else frame.pts
                if shown is None or shown < track.stamps[0]:
                    continue
                if frame.is_corrupt and run[0] <= shown <= run[-1]:
                    damage.add(shown)
                yield shown, frame


def _next_stamp(waiting: deque[int], frame: VideoFrame) -> int:
    """Frames leave the decoder in the order shown. A keyframe puts the count right after a loss."""
    while frame.key_frame and len(waiting) > 1 and waiting[0] < (frame.pts or 0):
        waiting.popleft()
    return waiting.popleft()


def _packets_from(
    stream: VideoStream, track: Track, keyframe: int | None
) -> Iterator["Packet[VideoStream]"]:
    if keyframe is None:
        return iter(Packets(stream))
    if track.seekable:
        # MPEG streams have no index and seek by decoding time, so they can land too late.
        early = int(SEEK_EARLY_S / track.time_base) if is_broadcast(stream.container) else 0
        with suppress(av.FFmpegError):
            cast(InputContainer, stream.container).seek(keyframe - early, stream=stream)
    return dropwhile(
        lambda packet: not packet.is_keyframe or (packet.pts or 0) < keyframe, Packets(stream)
    )
