"""Who is who in one shot: tracked entities, and those that only the model names."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Container, Sequence
from itertools import pairwise

import numpy as np

from sgraph.extract.boxes import gap, overlap, shared_area
from sgraph.extract.observations import Look, Trait
from sgraph.extract.track.identity import Numbering, Tracks
from sgraph.graph import Box, Entity, Window
from sgraph.models.profiles import LIKELY

_UNMOVED = 0.6


class _Votes:
    def __init__(self) -> None:
        self._totals: dict[str, float] = defaultdict(float)
        self._count = 0

    def add(self, trait: Trait) -> None:
        self._totals[trait.value] += trait.confidence
        self._count += 1

    def winner(self) -> str | None:
        value = max(self._totals, key=self._totals.__getitem__)
        return value if self._totals[value] / self._count >= LIKELY else None


class Entities:
    def __init__(self, new_id: Numbering, rename: Callable[[str], str]) -> None:
        """`rename` gives the graph's name for a detector's label."""
        self._new_id, self._rename = new_id, rename
        self.labels: dict[str, str] = {}
        self._boxes: dict[str, tuple[Box, ...]] = {}
        self._ids: dict[float, list[str | None]] = {}
        # Three are enough to tell whether a label, less one subject, leaves just one entity.
        self._latest: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=3))
        self._untracked: dict[str, str] = {}
        self._votes: dict[str, dict[str, _Votes]] = defaultdict(lambda: defaultdict(_Votes))

    def show(self, tracks: Tracks) -> None:
        """Moves on to the next chunk."""
        self._boxes = {entity.id: entity.boxes for entity in tracks.entities}
        self._ids = {look.time_s: ids for look, ids in zip(tracks.looks, tracks.ids, strict=True)}
        for entity in tracks.entities:
            if entity.id not in self.labels:
                self._add(entity.id, self._rename(entity.label))

    def tracked(self, look: Look, detection: int | None) -> str | None:
        return None if detection is None else self._ids[look.time_s][detection]

    def named(self, label: str, window: Window, beside: str | None = None) -> str:
        """The entity that the model means by a label: the one in view, nearest to `beside`."""
        boxed = (name for name in self._boxes if self.labels[name] == label and name != beside)
        in_view = {name: box for name in boxed if (box := self._box_in(name, window))}

        def distance(name: str) -> float:
            box = in_view[name]
            then = self._box_in(beside, Window(box.time_s, box.time_s))
            return _distance(box, then or self._box_in(beside, window))

        if in_view:
            return min(in_view, key=distance)
        if len(others := [name for name in self._latest[label] if name != beside]) == 1:
            return others[0]
        if label not in self._untracked:
            self._untracked[label] = self._add(self._new_id(label), label)
        return self._untracked[label]

    def unmoved(self, entity_id: str, spans: Sequence[tuple[float, float]]) -> list[bool]:
        """For each span, whether the entity's box is much as it was in the span before."""
        boxes = [self._box_in(entity_id, Window(*span)) for span in spans]
        return [False] + [
            bool(a and b and overlap(np.array(a[1:]), np.array(b[1:])) >= _UNMOVED)
            for a, b in pairwise(boxes)
        ]

    def settle(self, due: Sequence[Look], wanted: Container[str]) -> list[Entity]:
        """The wanted ones, with their boxes in these looks and the attributes voted so far."""
        for look in due:
            for sighting in look.sightings:
                for trait in sighting.traits:
                    owner = self.tracked(look, sighting.detection)
                    if trait.subject:
                        owner = self.named(trait.subject, Window(look.time_s, look.time_s), owner)
                    if owner:
                        self._votes[owner][trait.name].add(trait)
        window = Window(due[0].time_s, due[-1].time_s)
        settled = [
            Entity(
                id=name,
                label=label,
                attributes={
                    k: w for k, votes in self._votes[name].items() if (w := votes.winner())
                },
                boxes=self._boxes_in(name, window),
            )
            for name, label in self.labels.items()
            if name in wanted
        ]
        kept = set(self._boxes).union(self._untracked.values(), *self._latest.values())
        for name in [name for name in self.labels if name not in wanted and name not in kept]:
            del self.labels[name]
            self._votes.pop(name, None)
        return settled

    def _add(self, entity_id: str, label: str) -> str:
        self.labels[entity_id] = label
        self._latest[label].append(entity_id)
        return entity_id

    def _boxes_in(self, entity_id: str | None, window: Window) -> tuple[Box, ...]:
        boxes = self._boxes.get(entity_id or "", ())
        first = bisect_left(boxes, window.start_s, key=lambda box: box.time_s)
        return boxes[first : bisect_right(boxes, window.end_s, key=lambda box: box.time_s)]

    def _box_in(self, entity_id: str | None, window: Window) -> Box | None:
        boxes = self._boxes_in(entity_id, window)
        return boxes[len(boxes) // 2] if boxes else None


def _distance(box: Box, origin: Box | None) -> float:
    """Negative for boxes that overlap, and the more so the more they share."""
    own = np.array(box[1:])
    other = own if origin is None else np.array(origin[1:])
    return float(gap(own, other) - shared_area(own, other))
