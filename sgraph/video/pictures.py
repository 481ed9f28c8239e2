"""Turning decoded frames into upright pictures."""

import math

import numpy as np
from av.video import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image
from PIL.Image import Transpose

from sgraph.video.hdr import HDR_TRANSFERS, tone_map
from sgraph.video.types import Video

# Small enough to average sensor noise away, and large enough to show a distant person.
THUMBNAIL_AREA = 160 * 90
# By the signs of the display matrix's first two rows, which also tell a mirror from a turn.
_TURNS: dict[tuple[int, ...], Transpose] = {
    (0, -1, 1, 0): Transpose.ROTATE_90,
    (-1, 0, 0, -1): Transpose.ROTATE_180,
    (0, 1, -1, 0): Transpose.ROTATE_270,
    (-1, 0, 0, 1): Transpose.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): Transpose.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): Transpose.TRANSPOSE,
    (0, -1, -1, 0): Transpose.TRANSVERSE,
}
QUARTER_TURNS = tuple(turn for signs, turn in _TURNS.items() if signs[0] == 0)


def upright_turn(frame: VideoFrame) -> Transpose | None:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return None
    corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].astype(float)
    return _TURNS.get(tuple(int(sign) for sign in np.rint(corner / (abs(corner).max() or 1))))


class Painter:
    """Converts the frames of one video, keeping the scalers' tables from frame to frame."""

    def __init__(self, video: Video, max_side: int) -> None:
        self._turn = video.track.turn if video.track else None
        self._size = video.size_within(max_side)
        shrink = min(1.0, math.sqrt(THUMBNAIL_AREA / (video.width * video.height)))
        self._thumbnail_size = video.size_within(round(max(video.width, video.height) * shrink))
        self._scaler, self._thumbnail_scaler = VideoReformatter(), VideoReformatter()

    def image(self, frame: VideoFrame) -> Image.Image:
        image = self._convert(self._scaler, frame, self._size, "rgb24", "BICUBIC")
        if frame.color_trc in HDR_TRANSFERS:
            return image.filter(tone_map(frame.color_trc))
        return image

    def thumbnail(self, frame: VideoFrame) -> NDArray[np.float32]:
        image = self._convert(self._thumbnail_scaler, frame, self._thumbnail_size, "gray", "AREA")
        return np.asarray(image, np.float32)

    def _convert(
        self, scaler: VideoReformatter, frame: VideoFrame, size: tuple[int, int], to: str, how: str
    ) -> Image.Image:
        width, height = size[::-1] if self._turn in QUARTER_TURNS else size
        scaled = scaler.reformat(frame, width, height, to, interpolation=how, threads=1)
        image = Image.fromarray(scaled.to_ndarray())
        return image if self._turn is None else image.transpose(self._turn)
