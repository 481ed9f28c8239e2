"""Turning decoded frames into upright pictures."""

import numpy as np
from av.video import VideoFrame
from av.video.reformatter import VideoReformatter
from PIL import Image
from PIL.Image import Transpose

from sgraph.video.types import Video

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
    """Converts the frames of one video, keeping the scaler's tables from frame to frame."""

    def __init__(self, video: Video, max_side: int) -> None:
        self._turn = video.track and video.track.turn
        size = video.size_within(max_side)
        self._size = size[::-1] if self._turn in QUARTER_TURNS else size
        self._scaler = VideoReformatter()

    def __call__(self, frame: VideoFrame) -> Image.Image:
        scaled = self._scaler.reformat(
            frame, *self._size, "rgb24", interpolation="BICUBIC", threads=1
        )
        image = Image.fromarray(scaled.to_ndarray())
        return image if self._turn is None else image.transpose(self._turn)
