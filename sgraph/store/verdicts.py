"""Keeping a reviewer's verdicts when a clip is written again."""

from collections import defaultdict

from sgraph.graph.types import Event, Graph
from sgraph.graph.versions import Counterparts, same_event


def was_judged(event: Event) -> bool:
    """Taking a verdict back counts too, since an older copy must not bring it back."""
    return bool(event.verdict or event.judged_at)


def carry_verdicts(old: Graph, new: Graph) -> Graph:
    """Hand each verdict in `old` to its event's successor in `new`, or else keep the event.

    Events pair off one to one, the closest in time first. Of two verdicts, the later one holds.
    """
    if not any(map(was_judged, old.events)):
        return new
    stored, events = list(map(Counterparts(old, new).moved, old.events)), list(new.events)
    among = defaultdict(list)
    for j, event in enumerate(events):
        among[frozenset(event.participants)].append(j)
    pairs = sorted(
        (_distance(event, events[j]), i, j)
        for i, event in enumerate(stored)
        for j in among[frozenset(event.participants)]
        if same_event(event, events[j])
    )
    unpaired, free = dict(enumerate(stored)), set(range(len(events)))
    for _, i, j in pairs:
        if i in unpaired and j in free:
            free.remove(j)
            events[j] = _with_later_verdict(unpaired.pop(i), events[j])
    taken = {event.id for event in events}
    for event in unpaired.values():
        if event.verdict:
            event_id = event.id
            while event_id in taken:
                event_id += "-kept"
            taken.add(event_id)
            events.append(event.model_copy(update={"id": event_id}))
    return new.model_copy(update={"events": tuple(events)})


def _distance(old: Event, new: Event) -> tuple[float, bool]:
    return abs(old.start_s - new.start_s) + abs(old.end_s - new.end_s), old.id != new.id


def _with_later_verdict(old: Event, new: Event) -> Event:
    """A verdict with no time is the oldest. At one time, `new` is an edited copy of `old`."""
    if old.judged_at and new.judged_at:
        new_holds = new.judged_at > old.judged_at or (
            new.judged_at == old.judged_at and new.verdict
        )
    else:
        new_holds = bool(new.judged_at) or not was_judged(old)
    if new_holds:
        return new
    return new.model_copy(update={"verdict": old.verdict, "judged_at": old.judged_at})
