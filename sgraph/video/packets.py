"""Opening a container safely, and reading its packets on one unbroken timeline."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import av
from av.container import Container, InputContainer
from av.format import Flags
from av.video import VideoStream

from sgraph.errors import VideoError

# Only formats that hold their own data. FFmpeg would also draw a text file as a film, and
# follow a playlist to other files or to a URL. Sound formats are here to be named as such.
_DEMUXERS = """
    apng asf av1 avi dhav dv flv gif h263 h264 hevc ivf jpeg_pipe live_flv m4v matroska mjpeg mov
    mpeg mpegts mpegvideo mpjpeg mxf nut obu ogg rm vc1 wtv yuv4mpegpipe
    aac ac3 aiff amr caf flac mp3 wav
"""
_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": ",".join(_DEMUXERS.split())}
_PLAYLIST_STARTS = (b"#EXTM3U", b"ffconcat", b"[playlist]", b"v=0")
_MP4_BOXES = (b"ftyp", b"mdat", b"wide")
# Where a format lets its clock be reset, a longer step is a reset and a shorter one a dropout.
MAX_STEP_S = 3600

Packet = av.Packet


def open_container(path: Path) -> InputContainer:
    try:
        # The prefix keeps a name such as "rtsp:door.mp4" from being taken for an address.
        return av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="replace")
    except OSError as error:
        if not path.exists():
            raise VideoError(f"{path} does not exist") from error
        raise _refusal(path) from error
    except av.FFmpegError as error:
        raise _refusal(path) from error


def _refusal(path: Path) -> VideoError:
    with path.open("rb") as file:
        head = file.read(64)
    if head.startswith(_PLAYLIST_STARTS):
        return VideoError(f"{path.name} is a playlist, which is not followed (name its videos)")
    if head[4:8] in _MP4_BOXES or head.startswith(b"\x1aE\xdf\xa3"):
        return VideoError(f"{path.name} is truncated or damaged (copy or export it again)")
    return VideoError(f"{path.name} is not a video or an image in a known format")


def is_broadcast(container: Container) -> bool:
    """True of formats such as MPEG-TS, which have no index and whose clock may be reset."""
    return Flags.ts_discont in Flags(container.format.flags)


def is_stamped_in_decoding_order(stream: VideoStream) -> bool:
    """True where frames are stored out of order and the file does not say when each is shown."""
    codec = stream.codec_context
    return (
        stream.container.format.name in ("avi", "h264", "hevc")
        and codec.name in ("h264", "hevc")
        and bool(codec.has_b_frames)
    )


class Packets:
    """A stream's packets from where the file stands, with missing or reset times repaired."""

    def __init__(self, stream: VideoStream) -> None:
        self.stream = stream
        self.repaired = False
        self.failed = False

    def __iter__(self) -> Iterator["Packet[VideoStream]"]:
        container = cast(InputContainer, self.stream.container)
        tick_s = self.stream.time_base or 1
        step = max(1, round(1 / (self.stream.guessed_rate or 25) / tick_s))
        may_reset = is_broadcast(container)
        max_step = int(MAX_STEP_S / tick_s)
        in_decoding_order = is_stamped_in_decoding_order(self.stream)
        shift, last_dts, end = 0, None, 0
        try:
            for packet in container.demux(self.stream):
                if not packet.size:
                    continue
                pts, dts = packet.pts, packet.dts
                if pts is None or in_decoding_order:
                    self.repaired |= dts is None
                    pts = end - shift if dts is None else dts
                if may_reset and dts is not None:
                    if last_dts is not None and not -step <= dts - last_dts <= max_step:
                        self.repaired = True
                        shift = end - pts
                    last_dts = dts
                packet.pts = pts + shift
                end = max(end, pts + shift + (packet.duration or step))
                yield packet
        except (av.FFmpegError, IndexError):
            # PyAV raises IndexError when damage makes a stream appear part-way through.
            self.failed = True
