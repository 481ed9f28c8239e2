"""The largest input that is read. Each limit lies well above real use."""

from pathlib import Path

from sgraph.errors import VideoError

MAX_VIDEO_PIXELS = 8192 * 8192
MAX_STILL_PIXELS = 80_000_000
MAX_DURATION_S = 48 * 3600
MAX_FRAMES = MAX_DURATION_S * 60


def check_size(path: Path, width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise VideoError(
            f"{path.name} is {width}x{height}, past the limit of "
            f"{max_pixels / 1e6:.0f} megapixels (scale it down)"
        )


def too_long(path: Path) -> VideoError:
    return VideoError(
        f"{path.name} is past the limit of {MAX_DURATION_S // 3600} hours or "
        f"{MAX_FRAMES:,} frames (split it into parts)"
    )
