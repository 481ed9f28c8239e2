"""Which times of a video are looked at."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Literal, Self

from sgraph.errors import UsageError

MIN_FPS = 0.0001
MAX_FPS = 240
MAX_UNIFORM = 100_000
# A two-second incident spans ten looks, and a tracker can still follow a car between two.
ADAPTIVE_FPS = 5


@dataclass(frozen=True)
class Sampling:
    kind: Literal["adaptive", "fps", "uniform"] = "adaptive"
    amount: float = ADAPTIVE_FPS
    """Frames looked at in a second, or for `uniform` in the whole window."""

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, colon, number = text.strip().lower().partition(":")
        try:
            amount = float(number)
        except ValueError:
            amount = math.nan
        if kind == "adaptive" and not colon:
            return cls()
        if kind == "fps" and MIN_FPS <= amount <= MAX_FPS:
            return cls("fps", amount)
        if kind == "uniform" and 1 <= amount <= MAX_UNIFORM and amount.is_integer():
            return cls("uniform", int(amount))
        raise UsageError(
            f"{text!r} is not a sampling; use adaptive, fps:N (N from {MIN_FPS} to {MAX_FPS}) "
            f"or uniform:N (a whole number from 1 to {MAX_UNIFORM})"
        )

    def __str__(self) -> str:
        return self.kind if self.kind == "adaptive" else f"{self.kind}:{self.amount:.15g}"

    def times(self, start_s: float, end_s: float) -> Iterator[float]:
        """Ascending times from `start_s` to `end_s`, which is finite."""
        if self.kind == "uniform":
            steps = int(self.amount) - 1
            shares = (step / steps for step in range(steps + 1)) if steps else (0.5,)
            yield from (min(end_s, start_s + share * (end_s - start_s)) for share in shares)
            return
        yield start_s
        grid = (step / self.amount for step in count(math.floor(start_s * self.amount) + 1))
        yield from takewhile(lambda time_s: time_s <= end_s, grid)
        if self.kind == "adaptive":
            yield end_s
