"""Keeping a reviewer's verdicts when a clip is written again."""

from collections.abc import Sequence

from sgraph.graph.types import Event, Graph

# Other sampling moves an event by up to a frame interval, which is a second at 1 fps.
SLACK_S = 1.0


def carry_verdicts(stored: Sequence[Event], graph: Graph) -> Graph:
    """Hand each stored verdict to its event's successor in `graph`, or else keep the event.

    Events pair off one to one, the closest in time first. A successor that comes with a verdict
    of its own keeps it.
    """
    judged = [event for event in stored if event.verdict]
    if not judged:
        return graph
    pairs = sorted(
        (abs(old.start_s - new.start_s) + abs(old.end_s - new.end_s), old.id != new.id, i, j)
        for i, old in enumerate(judged)
        for j, new in enumerate(graph.events)
        if old.kind == new.kind
        and max(old.start_s, new.start_s) <= min(old.end_s, new.end_s) + SLACK_S
    )
    events = list(graph.events)
    orphans, free = dict(enumerate(judged)), set(range(len(events)))
    for *_, i, j in pairs:
        if i in orphans and j in free:
            free.remove(j)
            verdict = orphans.pop(i).verdict
            events[j] = events[j].model_copy(update={"verdict": events[j].verdict or verdict})
    entity_ids, taken = set(graph.labels()), {event.id for event in events}
    for orphan in orphans.values():
        events.append(_kept(orphan, entity_ids, taken))
        taken.add(events[-1].id)
    return graph.model_copy(update={"events": tuple(events)})


def _kept(event: Event, entity_ids: set[str], taken: set[str]) -> Event:
    """The event without what it says of entities that are gone, under an id that is free."""
    event_id = event.id
    while event_id in taken:
        event_id += "-kept"
    evidence = (f for f in event.evidence if {f.subject, f.object or f.subject} <= entity_ids)
    return event.model_copy(
        update={
            "id": event_id,
            "participants": tuple(p for p in event.participants if p in entity_ids),
            "evidence": tuple(evidence),
        }
    )
