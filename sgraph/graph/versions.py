"""Recognising entities and events in another version of the same clip."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from sgraph.graph.types import Arrival, Box, Entity, Event, Graph, Party, named_ids

Named = TypeVar("Named", Party, Arrival)

# Other sampling moves an event by up to a frame interval, which is a second at 1 fps.
SLACK_S = 1.0
# Two runs box one thing about alike, while two people side by side share less than this.
_SAME_IOU = 0.3


def same_event(one: Event, other: Event) -> bool:
    """Of one kind, at about one time, among the same entities."""
    return (
        one.kind == other.kind
        and max(one.start_s, other.start_s) <= min(one.end_s, other.end_s) + SLACK_S
        and set(one.participants) == set(other.participants)
    )


def times_of(event: Event) -> dict[str, float]:
    """Each entity that an event names, with the time at which to look for it."""
    came = {arrival.entity: arrival.time_s for arrival in (event.fall.came if event.fall else ())}
    return came | dict.fromkeys(named_ids((), [event]), event.start_s)


class Counterparts:
    """Which entity of a new graph is which of an old one. Ids alone can shift between ingests."""

    def __init__(self, old: Graph, new: Graph) -> None:
        self._old = {entity.id: entity for entity in old.entities}
        self._new = {entity.id: entity for entity in new.entities}
        self._old_alike, self._new_alike = _by_label(old), _by_label(new)

    def moved(self, event: Event) -> Event:
        """An old event in the new graph's ids, less what it says of entities that are gone."""
        found = {old: self.find(old, time_s) for old, time_s in times_of(event).items()}
        ids: dict[str | None, str] = {old: new for old, new in found.items() if new}
        evidence = (
            fact.model_copy(update={"subject": ids[fact.subject], "object": ids.get(fact.object)})
            for fact in event.evidence
            if named_ids([fact]) <= ids.keys()
        )

        def renamed(items: Iterable[Named]) -> tuple[Named, ...]:
            return tuple(
                i.model_copy(update={"entity": ids[i.entity]}) for i in items if i.entity in ids
            )

        changes = {
            "participants": tuple(ids[old] for old in event.participants if old in ids),
            "evidence": tuple(evidence),
            "parties": renamed(event.parties),
            "fall": (fall := event.fall) and fall.model_copy(update={"came": renamed(fall.came)}),
        }
        return event.model_copy(update=changes)

    def find(self, entity_id: str, time_s: float) -> str | None:
        old, namesake = self._old.get(entity_id), self._new.get(entity_id)
        if old is None or old == namesake:
            return namesake.id if namesake else None
        alike = self._new_alike[old.label]
        if len(alike) == len(self._old_alike[old.label]) == 1:
            return alike[0].id
        boxed = [entity for entity in (namesake, *alike) if entity and entity.boxes]
        if old.boxes and boxed:
            box = _nearest(old, time_s)
            best = max(boxed, key=lambda entity: _iou(box, _nearest(entity, box.time_s)))
            return best.id if _iou(box, _nearest(best, box.time_s)) >= _SAME_IOU else None
        return namesake.id if namesake else None


def _by_label(graph: Graph) -> defaultdict[str, list[Entity]]:
    entities = defaultdict(list)
    for entity in graph.entities:
        entities[entity.label].append(entity)
    return entities


def _nearest(entity: Entity, time_s: float) -> Box:
    return min(entity.boxes, key=lambda box: abs(box.time_s - time_s))


def _iou(one: Box, other: Box) -> float:
    width = min(one.right, other.right) - max(one.left, other.left)
    height = min(one.bottom, other.bottom) - max(one.top, other.top)
    if min(width, height) <= 0 or abs(one.time_s - other.time_s) > SLACK_S:
        return 0.0
    areas = sum((box.right - box.left) * (box.bottom - box.top) for box in (one, other))
    return width * height / (areas - width * height)
