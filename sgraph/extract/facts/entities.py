"""Who is who in a clip: tracked entities, and those that only the model names."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from sgraph.extract.boxes import gap, overlap, shared_area
from sgraph.extract.observations import Look
from sgraph.extract.track.identity import Tracks
from sgraph.graph import Box, Entity, Window

# An attribute must average this much over the frames that offered one.
_SURE_TRAIT = 0.3
_UNMOVED = 0.6


class Cast:
    def __init__(
        self,
        looks: Sequence[Look],
        tracks: Tracks,
        rename: Callable[[str], str],
        counts: Counter[str],
    ) -> None:
        """`counts` numbers the entities of each label, and carries on from shot to shot."""
        self._counts = counts
        self._looks = looks
        self._entities: dict[str, Entity] = {}
        self._by_label: dict[str, list[Entity]] = defaultdict(list)
        self._untracked: dict[str, str] = {}
        self.ids = {e.id: self._add(rename(e.label), e.boxes) for e in tracks.entities}
        """From the tracker's ids to the graph's."""
        self._detections = {look.time_s: row for look, row in zip(looks, tracks.ids, strict=True)}

    def tracked(self, look: Look, detection: int | None) -> str | None:
        if detection is None:
            return None
        return self.ids.get(self._detections[look.time_s][detection] or "")

    def named(self, label: str, window: Window, beside: str | None = None) -> str:
        """The entity that the model means by a label: the one in view, nearest to `beside`."""
        others = [entity for entity in self._by_label[label] if entity.id != beside]
        in_view = [(entity, box) for entity in others if (box := _box_in(entity, window))]

        def distance(pair: tuple[Entity, Box]) -> float:
            moment = Window(pair[1].time_s, pair[1].time_s)
            own = self._entities[beside] if beside else None
            return _distance(
                pair[1], (_box_in(own, moment) or _box_in(own, window)) if own else None
            )

        if in_view:
            return min(in_view, key=distance)[0].id
        if len(others) == 1:
            return others[0].id
        if label not in self._untracked:
            self._untracked[label] = self._add(label, ())
        return self._untracked[label]

    def unmoved(self, entity_id: str, spans: Sequence[tuple[float, float]]) -> list[bool]:
        """For each span, whether the entity's box is much as it was in the span before."""
        boxes = [_box_in(self._entities[entity_id], Window(*span)) for span in spans]
        return [False] + [
            bool(a and b and overlap(np.array(a[1:]), np.array(b[1:])) >= _UNMOVED)
            for a, b in pairwise(boxes)
        ]

    def entities(self, wanted: Iterable[str]) -> tuple[Entity, ...]:
        """The wanted ones, each with the attributes that most of its frames agree on."""
        votes: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for look in self._looks:
            for sighting in look.sightings:
                for trait in sighting.traits:
                    owner = self.tracked(look, sighting.detection)
                    if trait.subject:
                        owner = self.named(trait.subject, Window(look.time_s, look.time_s), owner)
                    if owner:
                        votes[owner, trait.name][trait.value].append(trait.confidence)
        attributes: dict[str, dict[str, str]] = defaultdict(dict)
        for (owner, name), values in votes.items():
            value = max(values, key=lambda value: sum(values[value]))
            if sum(values[value]) / sum(map(len, values.values())) >= _SURE_TRAIT:
                attributes[owner][name] = value
        kept = set(wanted)
        return tuple(
            entity.model_copy(update={"attributes": attributes[entity.id]})
            for entity in self._entities.values()
            if entity.id in kept
        )

    def _add(self, label: str, boxes: tuple[Box, ...]) -> str:
        stem = label.replace(" ", "_")
        self._counts[stem] += 1
        entity = Entity(id=f"{stem}_{self._counts[stem]}", label=label, boxes=boxes)
        self._by_label[label].append(entity)
        self._entities[entity.id] = entity
        return entity.id


def _box_in(entity: Entity, window: Window) -> Box | None:
    first = bisect_left(entity.boxes, window.start_s, key=lambda box: box.time_s)
    stop = bisect_right(entity.boxes, window.end_s, key=lambda box: box.time_s)
    return entity.boxes[(first + stop) // 2] if first < stop else None


def _distance(box: Box, origin: Box | None) -> float:
    """Negative for boxes that overlap, and the more so the more they share."""
    own = np.array(box[1:])
    other = own if origin is None else np.array(origin[1:])
    return float(gap(own, other) - shared_area(own, other))
