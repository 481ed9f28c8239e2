"""Putting views of tracks and scenes to a model, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.views import View, ViewChooser
from sgraph.extract.observations import Look
from sgraph.video import Frame

_MOST_WAITING = 256


class Describer(Protocol):
    @property
    def batch_size(self) -> int: ...

    def describe(self, views: Sequence[View], cache: OutputCache) -> list[Look]:
        """For each view, a look that holds only its sighting, or a fault, and any notes."""


def described(
    tracked: Iterable[tuple[Frame, Look]], describer: Describer, cache: OutputCache, thrifty: bool
) -> Iterator[Look]:
    chooser = ViewChooser(thrifty)
    waiting: list[tuple[Look, list[View]]] = []

    def flushed() -> Iterator[Look]:
        replies = iter(describer.describe([v for _, views in waiting for v in views], cache))
        for look, views in waiting:
            own = [next(replies) for _ in views]
            yield look._replace(
                sightings=sum((reply.sightings for reply in own), look.sightings),
                notes=sum((reply.notes for reply in own), look.notes),
                fault=next((reply.fault for reply in own if reply.fault), None),
            )
        waiting.clear()

    for frame, look in tracked:
        waiting.append((look, chooser.views(frame, look) if look.is_keyframe else []))
        count = sum(len(views) for _, views in waiting)
        if not count or count >= describer.batch_size or len(waiting) >= _MOST_WAITING:
            yield from flushed()
    yield from flushed()
