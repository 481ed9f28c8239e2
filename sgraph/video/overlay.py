"""Telling a clock printed on the picture from something that moves in it."""

import numpy as np

from sgraph.video.difference import Patch, Region

# Shares of the picture's height. Text is lower than the smallest figure that must be seen.
MAX_TEXT_HEIGHT = 0.08
MARGIN = 0.17
# Real movement shows in one look after another. A clock rests between its ticks.
FLOW_S = 0.5
# Changes in one place belong together while they come at least this often.
MAX_BEAT_S = 2.3
# Away from the margins, the third tick is the first to be taken for one.
PROVEN_BEAT_S = 1.5
# A counter of frames or milliseconds never rests, and is known by staying where it is.
PROVEN_COUNTER_S = 3.0


class Overlays:
    """Remembers, for each pixel of the thumbnail, how it has been changing."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._height = shape[0]
        self._last_s = np.full(shape, -np.inf)
        self._since_s = np.zeros(shape)
        self._flowed_s = np.full(shape, -np.inf)
        self._look_s = -np.inf

    def ticks(self, time_s: float, patches: list[Patch]) -> list[Patch]:
        """Those of the changes since the previous look that are an overlay's."""
        ticks = [patch for patch in patches if self._is_tick(time_s, patch.region)]
        for region, _ in patches:
            rested_s = time_s - self._last_s[region]
            self._since_s[region][rested_s > MAX_BEAT_S] = time_s
            if rested_s.min() < FLOW_S or not self._is_thin(region):
                self._flowed_s[region] = time_s
        for region, _ in patches:
            self._last_s[region] = time_s
        self._look_s = time_s
        return ticks

    def _is_thin(self, region: Region) -> bool:
        return bool(region[0].stop - region[0].start <= MAX_TEXT_HEIGHT * self._height + 1)

    def _is_tick(self, time_s: float, region: Region) -> bool:
        if not self._is_thin(region):
            return False
        near = padded(region)
        rested_s = time_s - self._last_s[near]
        running_s = time_s - self._since_s[near][rested_s <= MAX_BEAT_S].min(initial=time_s)
        rows, margin = region[0], MARGIN * self._height
        if rows.stop <= margin or rows.start >= self._height - margin:
            sudden = rested_s.min() >= FLOW_S > time_s - self._look_s
            return bool(sudden or running_s >= PROVEN_COUNTER_S)
        flowed = time_s - self._flowed_s[near].max() <= MAX_BEAT_S
        return bool(running_s >= PROVEN_BEAT_S and rested_s.min() >= FLOW_S and not flowed)


def padded(region: Region) -> Region:
    """With the faint fringe that scaling leaves around a change."""
    rows, columns = region
    return (
        slice(max(rows.start - 1, 0), rows.stop + 1),
        slice(max(columns.start - 2, 0), columns.stop + 2),
    )
