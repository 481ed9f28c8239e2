"""When and by which camera a file says it was recorded."""

from collections.abc import Mapping
from datetime import UTC, datetime

# An unset clock counts from 1904, 1970 or 1980. Digital cameras came later.
FIRST_REAL_YEAR = 1990
MAX_NAME_LENGTH = 200
_TIME_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
_CAMERA_TAGS = (
    ("com.apple.quicktime.make", "com.apple.quicktime.model"),
    ("com.android.manufacturer", "com.android.model"),
    ("make", "model"),
)


def recorded_at(tags: Mapping[str, str]) -> datetime | None:
    """Tags are in lower case. A time without a zone is in UTC, as MP4 and Matroska define it."""
    for tag in _TIME_TAGS:
        try:
            time = datetime.fromisoformat(tags.get(tag, ""))
        except ValueError:
            continue
        if time.year >= FIRST_REAL_YEAR:
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def camera(tags: Mapping[str, str]) -> str | None:
    for pair in _CAMERA_TAGS:
        make, model = (" ".join(tags.get(tag, "").replace("\0", " ").split()) for tag in pair)
        if model:
            name = model if model.lower().startswith(make.lower()) else f"{make} {model}"
            return name[:MAX_NAME_LENGTH]
    return None
