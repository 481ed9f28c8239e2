"""The id of an event that a rule found, which also tells it from one added by hand."""

import hashlib
import json
import re
from collections.abc import Sequence

from sgraph.graph import Event

# 48 bits: a store of a million events has one chance in 500 of a clash.
_ID_DIGITS = 12
_ID = re.compile(f"[0-9a-f]{{{_ID_DIGITS}}}")


def is_from_rule(event: Event, clip_id: str) -> bool:
    """Whether the event is as a rule left it. One that a user added or corrected is not."""
    return event.id == found_id(clip_id, event.kind, event.participants, event.start_s)


def for_other_clip(event: Event, old_clip_id: str, clip_id: str) -> Event:
    """The event under an id of its own, for a graph that is stored as another clip."""
    # Without the old clip's id, only the event's form tells that a rule found it.
    looks_found = not old_clip_id and event.evidence and _ID.fullmatch(event.id)
    if looks_found or is_from_rule(event, old_clip_id):
        event_id = found_id(clip_id, event.kind, event.participants, event.start_s)
    else:
        event_id = _hashed(f"{clip_id}{event.id}")
    return event.model_copy(update={"id": event_id})


def found_id(clip_id: str, kind: str, participants: Sequence[str], start_s: float) -> str:
    return _hashed(json.dumps([clip_id, kind, sorted(participants), f"{start_s:.3f}"]))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_ID_DIGITS]
