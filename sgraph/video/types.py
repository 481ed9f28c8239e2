"""A video that has been opened, and a frame read from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from PIL import Image

OnGap = Callable[[str], None]


@dataclass(frozen=True)
class Frame:
    time_s: float
    """When the frame appears, in seconds from the first frame shown."""
    image: Image.Image
    """RGB, upright, with square pixels."""
    changed: bool = True
    """Different enough from the last changed frame to be worth a model's time."""
    moving: bool = True
    """Different from the frame looked at just before it."""


@dataclass(frozen=True)
class Track:
    """What the decoder needs to find any frame. Stamps count in `time_base`, and ascend."""

    stream: int
    time_base: Fraction
    stamps: Sequence[int]
    keyframes: Sequence[int]
    seekable: bool
    """False when the file's own timestamps are missing, or start again part-way."""
    turn: Image.Transpose | None

    def time_s(self, stamp: int) -> float:
        return (stamp - self.stamps[0]) * self.time_base.numerator / self.time_base.denominator


@dataclass(frozen=True)
class Video:
    """Holds no open file, so it can be sent to another process. Sizes are as displayed."""

    path: Path
    width: int
    height: int
    duration_s: float
    recorded_at: datetime | None = None
    camera: str | None = None
    notes: tuple[str, ...] = ()
    track: Track | None = field(default=None, repr=False, compare=False)
    """None for a still image."""

    def size_within(self, max_side: int) -> tuple[int, int]:
        scale = min(1.0, max_side / max(self.width, self.height))
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))
