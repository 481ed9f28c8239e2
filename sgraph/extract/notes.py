"""What went wrong while a video was watched, and whether too much did."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sgraph.errors import ModelError
from sgraph.extract.observations import Look

_MOST_NOTES = 10
# With more gaps than this, a graph would pass for a record of footage that it mostly missed.
_LEAST_USABLE_SHARE = 0.5
# When this many frames have given nothing, the rest of a long video is not waited for.
_HOPELESS_FRAMES = 20


def brief(notes: Iterable[str]) -> list[str]:
    kept = list(dict.fromkeys(notes))
    if len(kept) > _MOST_NOTES:
        kept[_MOST_NOTES:] = [f"and {len(kept) - _MOST_NOTES} more such gaps"]
    return kept


def checked(looks: Iterable[Look], model: str, video: str) -> Iterator[Look]:
    """Raises ModelError if so many replies were unusable that no graph should be made."""
    faults: Counter[str] = Counter()
    usable = 0
    for look in looks:
        if look.fault:
            faults[look.fault] += 1
        else:
            asked_of = (seen for seen in look.sightings if not seen.is_carried)
            usable += any(seen.detection is None or seen.observations for seen in asked_of)
        if not usable and faults.total() >= _HOPELESS_FRAMES:
            break
        yield look
    if usable < _LEAST_USABLE_SHARE * (asked := usable + faults.total()):
        raise ModelError(
            f"{model} gave no usable reply for {faults.total()} of {asked} frames of {video}: "
            f"{faults.most_common(1)[0][0]}; use a larger model, or on a server check "
            "that it follows JSON schemas and does not shorten replies, and ingest again"
        )
