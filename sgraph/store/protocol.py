"""What every store does."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from pydantic import JsonValue

from sgraph.errors import SgraphError
from sgraph.graph.keyframes import KeyframeBlock
from sgraph.graph.outline import Outline
from sgraph.graph.types import WHOLE, Clip, Event, Fact, Graph, Keyframe, Statement, Verdict, Window
from sgraph.store.draft import Draft

Expected = Verdict | Literal["any"] | None
"""The verdict that a reviewer last saw on an event, or "any" to judge it whatever it is now."""


class StaleVerdictError(SgraphError):
    """Someone else has judged the event since this reviewer saw it."""


class Rows(NamedTuple):
    """The result of a user's query. `truncated` says that the row limit cut it short."""

    columns: list[str]
    rows: list[dict[str, JsonValue]]
    truncated: bool


class Store(Protocol):
    """Safe to share between threads. An unknown clip or event id raises `NotFoundError`."""

    def close(self) -> None: ...

    def clips(
        self, *, name: str | None = None, id: str | None = None, path: str | None = None
    ) -> list[Clip]:
        """The clips that match every filter exactly, by name and then id."""

    def write(self, graphs: Sequence[Graph]) -> None:
        """Replace the clips with these ids, all or none. Of two verdicts, the later holds."""

    def write_draft(
        self, clip: Clip, draft: Draft, with_events: Callable[[Graph, Graph], Graph]
    ) -> None:
        """Like `write`, for a graph of any size. `with_events` is given the parts of the stored and
        the new graph that lie around the stored events, and adds its events to the new one."""

    def update(self, clip: Clip) -> None:
        """Change a clip's own properties, and nothing in its graph."""

    def revise_events(self, clip_ids: Sequence[str], revise: Callable[[Graph], Graph]) -> None:
        """Replace each clip's events with those that `revise` gives its graph as it is by then."""

    def read(
        self, clip_id: str, window: Window = WHOLE, *, boxes: bool = True, keyframes: bool = False
    ) -> Graph:
        """All of a clip's entities, with the facts, events and keyframes that overlap a window."""

    def keyframes(self, clip_id: str, window: Window = WHOLE) -> tuple[Keyframe, ...]:
        """Those that overlap the window, in the graph's order."""

    def keyframe_blocks(self, clip_ids: Sequence[str] | None = None) -> Iterator[KeyframeBlock]:
        """All keyframes of the corpus or some clips, by clip id. They are fetched as needed."""

    def outline(self, clip_id: str) -> Outline:
        """Kept with the clip, so it takes no longer for more facts or entities."""

    def subgraph(
        self,
        clip_id: str,
        statements: Collection[Statement],
        labels: Collection[str] = (),
        window: Window = WHOLE,
        *,
        about: Collection[str] | None = None,
    ) -> Graph:
        """The facts of these statements that overlap the window, and all the clip's events.

        With `about`, only facts whose subject or object has one of those ids. The entities, without
        boxes, are those that the facts or events name and those with one of `labels`.
        """

    def remove(self, clip_id: str) -> None: ...

    def events(
        self, *, kind: str | None = None, clip_id: str | None = None, event_id: str | None = None
    ) -> list[tuple[Clip, Event]]:
        """The events that match every filter, by clip and then time."""

    def judge(self, event_id: str, verdict: Verdict | None, *, expected: Expected = "any") -> None:
        """Raises `StaleVerdictError` if the event's verdict is neither `expected` nor this one."""

    def rules(self) -> dict[str, str]:
        """The text of the user's rule for each kind, in order of kind."""

    def save_rules(self, texts: Mapping[str, str]) -> None:
        """Add or replace the rules of these kinds."""

    def remove_rule(self, kind: str) -> None: ...

    def statements(
        self, *, clip_ids: Sequence[str] | None = None, min_confidence: float = 0
    ) -> list[Statement]:
        """The distinct statements of the facts in the corpus or some clips, in a fixed order."""

    def facts_like(
        self, statements: Sequence[Statement], *, clip_ids: Sequence[str] | None = None, limit: int
    ) -> list[tuple[str, Statement, Fact]]:
        """For each statement in turn, its `limit` most confident facts, with their clip ids."""

    def paths(
        self,
        clip_id: str,
        sources: Sequence[str],
        targets: Sequence[str],
        *,
        max_hops: int = 4,
        limit: int = 10,
        window: Window = WHOLE,
        without: Collection[Fact] = (),
    ) -> list[tuple[Fact, ...]]:
        """Time-respecting simple paths between entity ids: shortest first, then earliest."""

    def query(self, cypher: str, *, max_rows: int = 1000, timeout_s: float = 10) -> Rows:
        """Run the user's own query, which can read the graph and nothing else."""
