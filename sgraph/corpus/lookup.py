"""Names into clips, and back. Clips that share a name are told apart as NAME@ID."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from sgraph.errors import NotFoundError
from sgraph.graph import Clip
from sgraph.store import Store
from sgraph.textfile import storable

_ID_DIGITS = 8
_MOST_LISTED = 10


def qualified(clip: Clip) -> str:
    return f"{clip.name}@{clip.id[:_ID_DIGITS]}"


def reference(store: Store, clip: Clip) -> str:
    return qualified(clip) if len(store.clips(name=clip.name)) > 1 else clip.name


def references(clips: Sequence[Clip]) -> dict[str, str]:
    """By id, given all of a store's clips."""
    counts = Counter(clip.name for clip in clips)
    return {clip.id: qualified(clip) if counts[clip.name] > 1 else clip.name for clip in clips}


def find_clip(store: Store, name: str) -> Clip:
    """By name, NAME@ID, id, or the path of its video."""
    name = storable(name)
    stem, _, digits = name.rpartition("@")
    found = (
        store.clips(name=name)
        or [clip for clip in store.clips(name=stem) if digits and clip.id.startswith(digits)]
        or store.clips(id=name)
        or store.clips(path=str(Path(name).absolute()))
        or [
            clip for clip in store.clips(name=Path(name).stem) if Path(clip.path or "").name == name
        ]
    )
    if len(found) == 1:
        return found[0]
    if found:
        listed = listing(f"{qualified(clip)} ({clip.path or 'no video'})" for clip in found)
        raise NotFoundError(f"{len(found)} clips are named {name!r}; use one of {listed}")
    known = list(references(store.clips()).values())
    if not known:
        raise NotFoundError(
            f"there is no clip {name!r}: the store is empty; run `sgraph ingest PATH`"
        )
    near = near_names(Path(name).stem, known)
    remedy = f"did you mean {listing(near)}?" if near else "`sgraph clips` lists them all"
    raise NotFoundError(f"there is no clip {name!r}; {remedy}")


def near_names(name: str, known: Sequence[str]) -> list[str]:
    by_lower = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name.lower(), by_lower, n=5, cutoff=0.55)
    close += [candidate for candidate in by_lower if name and name.lower() in candidate]
    return [by_lower[candidate] for candidate in dict.fromkeys(close)][:5]


def listing(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
