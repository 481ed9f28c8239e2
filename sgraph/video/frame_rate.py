"""Files that time their frames by a rate, and do not say what it is."""

import re
import struct
from fractions import Fraction
from pathlib import Path

from av.format import Flags
from av.video import VideoStream

# What FFmpeg takes, without a word.
DEFAULT_FPS = Fraction(25)
# An MPEG-4 stream may give its clock's ticks a second in place of a rate.
_MAX_CODEC_FPS = 240
_AVI_HEADER_BYTES = 2**16
_AVI_FRAME_MICROSECONDS = re.compile(rb"avih.{4}(.{4})", re.DOTALL)
_AVI_SCALE_AND_RATE = re.compile(rb"strh.{4}vids.{16}(.{8})", re.DOTALL)


def assumed_fps(path: Path, stream: VideoStream) -> Fraction | None:
    """The rate to read the file at, if it gives none. A frame must have been decoded."""
    form, in_codec = stream.container.format, stream.codec_context.framerate
    if form.name == "avi" and _avi_lacks_rate(path):
        return in_codec if in_codec and in_codec <= _MAX_CODEC_FPS else DEFAULT_FPS
    is_raw = Flags.no_timestamps in Flags(form.flags) or form.name == "jpeg_pipe"
    return DEFAULT_FPS if is_raw and not in_codec else None


def _avi_lacks_rate(path: Path) -> bool:
    """Either of two headers can give it. FFmpeg does not tell whether one did."""
    with path.open("rb") as file:
        head = file.read(_AVI_HEADER_BYTES)
    main, stream = _AVI_FRAME_MICROSECONDS.search(head), _AVI_SCALE_AND_RATE.search(head)
    return bool(main and stream and not any(main[1]) and 0 in struct.unpack("<II", stream[1]))
