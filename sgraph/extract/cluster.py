"""Spreading the parts of clips over Ray workers. Each runs the same code as a lone machine."""

from collections import deque
from collections.abc import Sequence
from typing import Any, Self

from sgraph.extract.pipeline import Watched, parts, watch
from sgraph.extract.settings import Settings
from sgraph.graph import WHOLE, Window
from sgraph.video import Video

# Parts that are sent ahead for each worker, so that none waits while a graph is being stored.
_AHEAD = 3
_CPUS = 2


class Cluster:
    """With no address, parts are watched here, when they are asked for."""

    def __init__(
        self, address: str | None, videos: Sequence[tuple[Video, str]], settings: Settings
    ) -> None:
        self._address = address if videos else None
        self._settings = settings
        self._queue = deque(
            (video, clip_id, part)
            for video, clip_id in videos
            for part in parts(video, settings, WHOLE)
        )
        self._sent: dict[tuple[str, Window], Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def watch(self, *args: Any) -> Watched:
        return watch(*args)
