"""Narrowing a corpus to one camera or a time of day."""

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from sgraph.errors import UsageError
from sgraph.graph import WHOLE, Clip, Window

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scope:
    """A time with no zone is local. A clip with no recording time is outside every time range."""

    camera: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and with_zone(self.since) > with_zone(self.until):
            raise UsageError("since is later than until; swap them")

    def holds(self, clip: Clip, start_s: float, end_s: float) -> bool:
        if not self._has_camera(clip):
            return False
        if clip.recorded_at is None:
            return not (self.since or self.until)
        window = self.window(clip)
        return end_s >= window.start_s and start_s <= window.end_s

    def window(self, clip: Clip) -> Window:
        """The time range in a clip's own seconds, which may reach beyond it on either side."""
        if (origin := clip.recorded_at) is None:
            return WHOLE
        return Window(
            (with_zone(self.since) - origin).total_seconds() if self.since else 0,
            (with_zone(self.until) - origin).total_seconds() if self.until else math.inf,
        )

    def clips(self, clips: Sequence[Clip]) -> list[Clip]:
        undated = sum(clip.recorded_at is None and self._has_camera(clip) for clip in clips)
        if undated and (self.since or self.until):
            log.warning(
                "%d clips have no recording time and are left out; set it with --recorded-at",
                undated,
            )
        if self.camera and not any(map(self._has_camera, clips)):
            cameras = ", ".join(sorted({clip.camera for clip in clips if clip.camera})[:10])
            log.warning(
                "No clip has the camera %r; the cameras are: %s", self.camera, cameras or "none"
            )
        return [clip for clip in clips if self.holds(clip, 0, clip.duration_s)]

    def _has_camera(self, clip: Clip) -> bool:
        return self.camera is None or (clip.camera or "").casefold() == self.camera.casefold()


EVERYTHING = Scope()


def with_zone(moment: datetime) -> datetime:
    """A time with no zone is local. The result has a fixed offset, so differences are exact."""
    try:
        return moment.astimezone(
            None if moment.tzinfo is None else timezone(moment.utcoffset() or timedelta())
        )
    except (OverflowError, OSError, ValueError):  # The system knows no zone for the first years.
        return moment.replace(tzinfo=moment.tzinfo or UTC)


def written(moment: datetime | None, zone: tzinfo | None = None) -> str:
    """As the page writes it, 2026-03-01 22:15:04 UTC+01:00, by default in this machine's zone."""
    if moment is None:
        return ""
    # The calendar's first and last hours are not in every zone.
    with suppress(OverflowError, OSError, ValueError):
        moment = moment.astimezone(zone)
    stamp = moment.isoformat(" ", "seconds")
    return f"{stamp[:19]} UTC{stamp[19:]}"
