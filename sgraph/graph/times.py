"""Times as a video player shows them, and as people say them."""

from contextlib import suppress
from datetime import datetime, timedelta

from sgraph.graph.types import Clip


def clock_time(time_s: float) -> str:
    """0:04.5, or 1:02:03.0 from an hour on."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"


def clip_time(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def length(length_s: float) -> str:
    if length_s < 10:
        return f"{round(length_s, 1):g} s"
    minutes, seconds = divmod(round(length_s), 60)
    parts = zip((*divmod(minutes, 60), seconds), ("h", "min", "s"), strict=True)
    return " ".join(f"{amount} {unit}" for amount, unit in parts if amount)


def time_of_day(clip: Clip, time_s: float) -> datetime | None:
    try:
        return clip.recorded_at and clip.recorded_at + timedelta(seconds=time_s)
    except OverflowError:
        return None


def local_time(clip: Clip, time_s: float) -> datetime | None:
    """By the clock where the clip was made. A time in UTC seldom says where that was."""
    moment = time_of_day(clip, time_s)
    with suppress(OverflowError, ValueError):  # The calendar's ends are not in every zone.
        return moment.astimezone() if moment and not moment.utcoffset() else moment
    return moment
