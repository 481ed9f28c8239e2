"""Working on an endless series of looks a stretch at a time, with a margin on either side."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sgraph.extract.observations import Look

LONGEST_STEP_S = 1.0
"""A longer gap between looks is stillness, in which no more time than this counts as passing."""
# What was seen at a keyframe holds until the next, however long that takes. This many of them
# reach back to the last view of the whole scene.
_KEYFRAMES_KEPT = 16


class Chunk(NamedTuple):
    """Looks of one shot. Those from `first` to `stop` are due, and the rest are their context."""

    looks: list[Look]
    first: int
    stop: int
    next_s: float | None
    """The time of the look after the last that is due, if there is one."""
    kept_s: float = math.inf
    """The time of the first of these looks that the next chunk holds too."""

    @property
    def due(self) -> list[Look]:
        return self.looks[self.first : self.stop]

    @property
    def opens_shot(self) -> bool:
        return self.first == 0

    @property
    def closes_shot(self) -> bool:
        return self.stop == len(self.looks)


def chunks(looks: Iterable[Look], step_s: float, margin_s: float) -> Iterator[Chunk]:
    """Each look is due once: when `margin_s` has passed since its step ended, or at a cut."""
    held: list[Look] = []
    clock_s: list[float] = []
    first = 0
    for look in looks:
        if held and look.opens_shot:
            yield Chunk(held, first, len(held), look.time_s)
            held, clock_s, first = [], [], 0
        passed_s = clock_s[-1] + min(look.time_s - held[-1].time_s, LONGEST_STEP_S) if held else 0
        held.append(look)
        clock_s.append(passed_s)
        stop = bisect_left(clock_s, clock_s[first] + step_s)
        if stop < len(held) and passed_s - clock_s[stop] >= margin_s:
            keyframes = [index for index in range(stop) if held[index].is_keyframe]
            recent = range(min(bisect_left(clock_s, clock_s[stop] - margin_s), stop - 1), len(held))
            kept = sorted({*keyframes[-_KEYFRAMES_KEPT:], *recent})
            yield Chunk(held, first, stop, held[stop].time_s, held[kept[0]].time_s)
            held, clock_s = [held[i] for i in kept], [clock_s[i] for i in kept]
            first = kept.index(stop)
    if held:
        yield Chunk(held, first, len(held), None)
