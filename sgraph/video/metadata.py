"""When and by which camera a file says it was recorded."""

from collections.abc import Mapping
from datetime import datetime, timedelta

# An unset clock counts from 1904, 1970 or 1980. Digital cameras came later.
FIRST_REAL_YEAR = 1990
MAX_NAME_LENGTH = 200
_TIME_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
_CAMERA_TAGS = (
    ("com.apple.quicktime.make", "com.apple.quicktime.model"),
    ("com.android.manufacturer", "com.android.model"),
    ("make", "model"),
)


def recorded_at(tags: Mapping[str, str], duration_s: float = 0) -> datetime | None:
    """When the recording began. Tags are in lower case.

    FFmpeg marks UTC where a format defines it, as MP4 and Matroska do. A time without a zone, such
    as an AVI's, is from the camera's own clock, and is read in this machine's zone.
    """
    for tag in _TIME_TAGS:
        try:
            time = datetime.fromisoformat(tags.get(tag, ""))
            if time.year < FIRST_REAL_YEAR:
                continue
            time = time if time.tzinfo else time.astimezone()
        except (ValueError, OverflowError, OSError):
            continue
        # Android's recorder reads the clock as it closes the file.
        return time - timedelta(seconds=duration_s if "com.android.version" in tags else 0)
    return None


def camera(tags: Mapping[str, str]) -> str | None:
    for pair in _CAMERA_TAGS:
        make, model = (" ".join(tags.get(tag, "").replace("\0", " ").split()) for tag in pair)
        if model:
            name = model if model.lower().startswith(make.lower()) else f"{make} {model}"
            return name[:MAX_NAME_LENGTH]
    return None
