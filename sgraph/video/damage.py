"""Telling the caller which stretches of a video did not decode."""

from sgraph.video.types import OnGap, Track

# Faults closer than this are one stretch.
JOIN_S = 2.0
# Past this many, the rest are one stretch, so a badly damaged file gives a short report.
MAX_STRETCHES = 10


class Damage:
    def __init__(self, track: Track, on_gap: OnGap) -> None:
        self._track = track
        self._on_gap = on_gap
        self._stretch: tuple[float, float] | None = None
        self._reported = 0

    def add(self, stamp: int) -> None:
        time_s = self._track.time_s(stamp)
        has_room = self._reported < MAX_STRETCHES - 1
        if self._stretch and time_s > self._stretch[1] + JOIN_S and has_room:
            self.report()
        start_s, end_s = self._stretch or (time_s, time_s)
        self._stretch = min(start_s, time_s), max(end_s, time_s)

    def report(self) -> None:
        if self._stretch is None:
            return
        start, end = (f"{time_s:.1f} s" for time_s in self._stretch)
        where = f"at about {start}" if start == end else f"between about {start} and {end}"
        self._stretch = None
        self._reported += 1
        self._on_gap(f"the video is damaged {where}; frames there are missing or flawed")
