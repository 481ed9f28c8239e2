"""Embedding views of tracks and scenes, and putting those that have changed to a model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.descriptions import Description, Descriptions, Replies
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.views import Cropper, View
from sgraph.extract.observations import Look
from sgraph.extract.picture import crops
from sgraph.video import Frame

Item = TypeVar("Item")
_MOST_WAITING = 256


class Describer(Protocol):
    @property
    def batch_size(self) -> int: ...

    @property
    def interpreter(self) -> Interpreter: ...

    def describe(
        self, views: Sequence[View], cache: OutputCache
    ) -> list[tuple[Look, Replies | None]]:
        """For each view, a look with any fault and notes, and the replies if they are usable."""


class _Viewed(NamedTuple):
    view: View
    description: Description | None
    is_new: bool


def described(
    tracked: Iterable[tuple[Frame, Look]], describer: Describer, cache: OutputCache, thrifty: bool
) -> Iterator[Look]:
    descriptions = Descriptions(thrifty)

    def matched(look: Look, views: list[View]) -> tuple[Look, list[_Viewed]]:
        descriptions.forget(look)
        return look, [
            _Viewed(view, *descriptions.of(view) if view.is_described else (None, False))
            for view in views
        ]

    viewed = (matched(*pair) for pair in _embedded(tracked, cache, thrifty))
    for batch in _batches(viewed, lambda one: one.is_new, describer.batch_size):
        new = [one.view for _, own in batch for one in own if one.is_new]
        answers = iter(describer.describe(new, cache))
        for look, own in batch:
            for view, description, is_new in own:
                if description and is_new:
                    said, description.replies = next(answers)
                    description.is_usable = not said.fault
                    look = look._replace(
                        notes=look.notes + said.notes, fault=look.fault or said.fault
                    )
                seen = describer.interpreter.sighting(view, description, is_new)
                look = look._replace(sightings=(*look.sightings, seen))
            yield look


def _embedded(
    tracked: Iterable[tuple[Frame, Look]], cache: OutputCache, thrifty: bool
) -> Iterator[tuple[Look, list[View]]]:
    cropper = Cropper(thrifty)
    cropped = ((look, cropper.views(frame, look)) for frame, look in tracked)
    for batch in _batches(cropped, bool, crops.batch_size()):
        cut = [crops.Crop(view.frame, view.region) for _, views in batch for view in views]
        made = iter(crops.embeddings(cut, cache))
        for look, views in batch:
            yield look, [view._replace(embedding=next(made)) for view in views]


def _batches(
    looks: Iterable[tuple[Look, list[Item]]], is_work: Callable[[Item], bool], size: int
) -> Iterator[list[tuple[Look, list[Item]]]]:
    """A look waits only while some work waits for its batch to fill."""
    batch, work = [], 0
    for look, items in looks:
        batch.append((look, items))
        work += sum(map(is_work, items))
        if not work or work >= size or len(batch) >= _MOST_WAITING:
            yield batch
            batch, work = [], 0
    if batch:
        yield batch
