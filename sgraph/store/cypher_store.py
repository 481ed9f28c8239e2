"""The store's logic, written once for both databases."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, partial

from sgraph.errors import NotFoundError, StoreError, UsageError
from sgraph.graph.keyframes import KeyframeBlock
from sgraph.graph.outline import Outline, in_word_order
from sgraph.graph.types import (
    WHOLE,
    Clip,
    Entity,
    Event,
    Fact,
    Graph,
    Keyframe,
    Statement,
    Verdict,
    Window,
    named_ids,
)
from sgraph.graph.versions import SLACK_S, times_of
from sgraph.store import records
from sgraph.store.blocks import blocks_of, with_boxes
from sgraph.store.draft import Draft
from sgraph.store.engine import Engine, Row, Run, run_rows
from sgraph.store.evidence import with_sourced_evidence
from sgraph.store.guard import check_read_only
from sgraph.store.paths import nearest_paths
from sgraph.store.protocol import Expected, Rows, StaleVerdictError
from sgraph.store.records import Properties, digest
from sgraph.store.verdicts import carry_verdicts, was_judged

# Ladybug holds about 0.7 kB for each fact of a transaction.
MANY_FACTS = 20_000
MAX_HOPS = 20
MAX_QUERY_TIME_S = 86_400
# Ladybug compares every row with each item of a list, so a longer one is applied here instead.
_SHORT_LIST = 32
_CLIPS_AT_ONCE = 250
_ANY_TIME = Window(-math.inf, math.inf)


class CypherStore:
    """See `Store` for what each method does."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def close(self) -> None:
        self._engine.close()

    def clips(
        self, *, name: str | None = None, id: str | None = None, path: str | None = None
    ) -> list[Clip]:
        def work(run: Run) -> list[Row]:
            if id is not None:
                return run("clip", clip=id)
            if name is not None:
                return run("clips_by_name", name_key=digest(name))
            if path is not None:
                return run("clips_by_path", path_key=digest(path))
            return run("clips")

        clips = (records.to_clip(record) for (record,) in self._engine.read(work))
        matching = (c for c in clips if name in (None, c.name) and path in (None, c.path))
        return sorted(matching, key=lambda clip: (clip.name, clip.id))

    def write(self, graphs: Sequence[Graph]) -> None:
        latest = {graph.clip.id: graph for graph in graphs}
        if "" in latest:
            raise UsageError(f"clip {latest[''].clip.name!r} has no id; set one before storing it")

        def work(run: Run) -> None:
            final = dict(latest)
            # In one order, so that two writers cannot each hold a clip that the other wants.
            for (clip_id,) in run("claim_clips", clips=sorted(latest)):
                if any(map(was_judged, events := _events(run, clip_id, WHOLE))):
                    old = _around(run, latest[clip_id].clip, events)
                    final[clip_id] = carry_verdicts(old, latest[clip_id])
                _clear(run, clip_id)
            rows = [
                records.graph_rows(i, g.entities, g.facts, blocks_of(g.entities, g.keyframes))
                for i, g in final.items()
            ]
            run_rows(run, "save_clips", (records.clip_row(graph.clip) for graph in final.values()))
            _run_together(run, rows)
            _add_events(run, final.values())

        if latest:
            self._engine.write(work)

    def write_draft(
        self, clip: Clip, draft: Draft, with_events: Callable[[Graph, Graph], Graph]
    ) -> None:
        def work(run: Run) -> None:
            run("claim_clips", clips=[clip.id])
            old = _around(run, clip, _events(run, clip.id, WHOLE))
            new = carry_verdicts(old, with_events(old, draft.around(clip, _windows(old.events))))
            _clear(run, clip.id)
            rows = records.graph_rows(clip.id, draft.entities(), draft.facts(), draft.blocks())
            run("save_clips", rows=[records.clip_row(clip)])
            _run_together(run, [rows])
            _add_events(run, [new])

        (self._engine.write_large if draft.fact_count > MANY_FACTS else self._engine.write)(work)

    def update(self, clip: Clip) -> None:
        def work(run: Run) -> None:
            _lock(run, clip.id)
            run("save_clips", rows=[records.clip_row(clip)])

        self._engine.write(work)

    def revise_events(self, clip_ids: Sequence[str], revise: Callable[[Graph], Graph]) -> None:
        def work(run: Run) -> None:
            for clip_id in sorted(clip_ids):
                _lock(run, clip_id)
                graph = revise(_graph(run, clip_id, WHOLE, boxes=True))
                run("delete_events", clip=clip_id)
                _add_events(run, [graph])

        if clip_ids:
            self._engine.write(work)

    def read(
        self, clip_id: str, window: Window = WHOLE, *, boxes: bool = True, keyframes: bool = False
    ) -> Graph:
        def work(run: Run) -> Graph:
            graph = _graph(run, clip_id, window, boxes)
            if keyframes:
                return graph.model_copy(update={"keyframes": _keyframes(run, clip_id, window)})
            return graph

        return self._engine.read_clip(clip_id, work)

    def keyframes(self, clip_id: str, window: Window = WHOLE) -> tuple[Keyframe, ...]:
        return self._engine.read_clip(
            clip_id, lambda run: _keyframes(run, _clip(run, clip_id).id, window)
        )

    def keyframe_blocks(self, clip_ids: Sequence[str] | None = None) -> Iterator[KeyframeBlock]:
        if clip_ids is None:
            clip_ids = [clip_id for (clip_id,) in self._engine.read(lambda run: run("clip_ids"))]
        ordered = sorted(set(clip_ids))
        for start in range(0, len(ordered), _CLIPS_AT_ONCE):
            some = ordered[start : start + _CLIPS_AT_ONCE]
            yield from self._engine.read(partial(_keyframe_blocks, clip_ids=some, window=WHOLE))

    def outline(self, clip_id: str) -> Outline:
        def work(run: Run) -> Outline:
            for clip, outline in run("outline", clip=clip_id):
                events = tuple(_events(run, clip_id, WHOLE))
                return Outline(records.to_clip(clip), *records.to_outline(outline), events)
            raise _no_clip(clip_id)

        return self._engine.read_clip(clip_id, work)

    def subgraph(
        self,
        clip_id: str,
        statements: Collection[Statement],
        labels: Collection[str] = (),
        window: Window = WHOLE,
        *,
        about: Collection[str] | None = None,
    ) -> Graph:
        def work(run: Run) -> Graph:
            clip, events = _clip(run, clip_id), _events(run, clip_id, WHOLE)
            facts: tuple[Fact, ...] = ()
            if keys := list({digest(*words) for words in statements}):
                facts = _facts_about(run, "facts_stating", clip_id, window, about, statements=keys)
            rows = run("entities_by_label", clip=clip_id, labels=list(labels)) if labels else []
            if missing := named_ids(facts, events) - {row[1] for row in rows}:
                rows += run("entities_by_key", nodes=[digest(clip_id, i) for i in missing])
            return Graph(clip=clip, entities=_entities(rows), facts=facts, events=tuple(events))

        return self._engine.read_clip(clip_id, work)

    def remove(self, clip_id: str) -> None:
        def work(run: Run) -> None:
            _lock(run, clip_id)
            _clear(run, clip_id)
            run("delete_clip", clip=clip_id)

        self._engine.erase(work)

    def events(
        self, *, kind: str | None = None, clip_id: str | None = None, event_id: str | None = None
    ) -> list[tuple[Clip, Event]]:
        def work(run: Run) -> list[Row]:
            if event_id is not None:
                return run("event", event=digest(event_id))
            if clip_id is not None:
                return run("events_of_clip", clip=clip_id)
            return run("events") if kind is None else run("events_of_kind", kind=kind)

        rows = self._engine.read_clip(clip_id, work) if clip_id else self._engine.read(work)
        to_clip = cache(records.to_clip)
        found = ((to_clip(clip), records.to_event(*event)) for clip, *event in rows)
        # A scan on Neo4j can meet an event both before and after its clip is rewritten.
        unique = {
            e.id: (c, e) for c, e in found if kind in (None, e.kind) and clip_id in (None, c.id)
        }
        return sorted(unique.values(), key=lambda p: (p[0].name, p[0].id, p[1].start_s, p[1].id))

    def judge(self, event_id: str, verdict: Verdict | None, *, expected: Expected = "any") -> None:
        if verdict not in ("confirmed", "dismissed", None):
            raise UsageError(f"{verdict!r} is no verdict; give confirmed or dismissed")
        clip_ids = [clip.id for clip, _ in self.events(event_id=event_id)]

        def work(run: Run) -> None:
            for clip_id in clip_ids:
                _lock(run, clip_id)
            rows = run("event", event=digest(event_id))
            if not rows:
                raise NotFoundError(f"no event has the id {event_id!r}; `sgraph events` lists them")
            stored = records.to_event(*rows[0][1:])
            if expected != "any" and stored.verdict not in (expected, verdict):
                raise StaleVerdictError(
                    f"event {event_id} has become {stored.verdict or 'unjudged'} since you saw it; "
                    "look at it again, then give your verdict"
                )
            now = datetime.now(UTC)
            if stored.judged_at:  # It may come from a machine whose clock is ahead.
                now = max(now, stored.judged_at + timedelta(microseconds=1))
            run("judge", event=digest(event_id), verdict=verdict, judged_at=now.isoformat())

        self._engine.write(work)

    def rules(self) -> dict[str, str]:
        return dict(sorted(map(tuple, self._engine.read(lambda run: run("rules")))))

    def save_rules(self, texts: Mapping[str, str]) -> None:
        rows = [{"node": digest(kind), "kind": kind, "text": text} for kind, text in texts.items()]
        if rows:
            self._engine.write(lambda run: run_rows(run, "save_rules", rows))

    def remove_rule(self, kind: str) -> None:
        self._engine.write(lambda run: run("delete_rule", rule=digest(kind)))

    def statements(
        self, *, clip_ids: Sequence[str] | None = None, min_confidence: float = 0
    ) -> list[Statement]:
        if clip_ids is None:
            rows = self._engine.read(lambda run: run("statements", least=float(min_confidence)))
            return in_word_order({records.to_statement(*row) for row in rows})
        rows = self._engine.read(
            lambda run: run("outlines", clips=list(clip_ids)) if clip_ids else []
        )
        stated = (pair for (row,) in rows for pair in records.to_outline(row)[1].items())
        return in_word_order({words for words, best in stated if best >= min_confidence})

    def facts_like(
        self, statements: Sequence[Statement], *, clip_ids: Sequence[str] | None = None, limit: int
    ) -> list[tuple[str, Statement, Fact]]:
        if not statements or limit < 1 or (clip_ids is not None and not clip_ids):
            return []
        wanted = {digest(*words): words for words in statements}

        def work(run: Run) -> list[Row]:
            # Ladybug cannot tell the type of an empty list.
            among = {"everywhere": clip_ids is None, "clips": list(clip_ids or [""])}
            return run("facts_like", statements=list(wanted), most=limit, **among)

        found = defaultdict(list)
        for clip_id, _, key, *fact in sorted(self._engine.read(work), key=lambda row: row[:2]):
            found[key].append((clip_id, wanted[key], records.to_fact(fact)))
        return [
            match
            for key in wanted
            for match in sorted(found[key], key=lambda match: -match[2].confidence)[:limit]
        ]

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
        if not 1 <= max_hops <= MAX_HOPS:
            raise UsageError(f"a path can have 1 to {MAX_HOPS} hops, not {max_hops}")

        def work(run: Run) -> list[tuple[Fact, ...]]:
            def links(about: Collection[str]) -> tuple[Fact, ...]:
                facts = _facts_about(run, "links", clip_id, window, about)
                return tuple(fact for fact in facts if fact not in without) if without else facts

            _clip(run, clip_id)
            return nearest_paths(links, set(sources), set(targets), max_hops, max(limit, 0))

        return self._engine.read_clip(clip_id, work)

    def query(self, cypher: str, *, max_rows: int = 1000, timeout_s: float = 10) -> Rows:
        if max_rows < 1:
            raise UsageError(f"the row limit must be at least 1, not {max_rows}")
        if not 0 < timeout_s <= MAX_QUERY_TIME_S:
            raise UsageError(f"the time limit must be over 0 and at most {MAX_QUERY_TIME_S} s")
        check_read_only(cypher)
        return self._engine.query(cypher, max_rows, timeout_s)


def _bounds(window: Window) -> dict[str, float]:
    return {"from_s": float(window.start_s), "to_s": float(window.end_s)}


def _in_position(rows: list[Row]) -> list[Row]:
    """Sort by the first column and drop it."""
    return [row[1:] for row in sorted(rows, key=lambda row: row[0])]


def _clip(run: Run, clip_id: str) -> Clip:
    for (record,) in run("clip", clip=clip_id):
        return records.to_clip(record)
    raise _no_clip(clip_id)


def _no_clip(clip_id: str) -> NotFoundError:
    return NotFoundError(f"no clip has the id {clip_id!r}; `sgraph clips` lists them")


def _lock(run: Run, clip_id: str) -> None:
    run("lock_clip", clip=clip_id)
    _clip(run, clip_id)


def _graph(run: Run, clip_id: str, window: Window, boxes: bool) -> Graph:
    return Graph(
        clip=_clip(run, clip_id),
        entities=_boxed(run, clip_id) if boxes else _entities(run("entities", clip=clip_id)),
        facts=tuple(
            map(records.to_fact, _in_position(run("facts", clip=clip_id, **_bounds(window))))
        ),
        events=tuple(_events(run, clip_id, window)),
    )


def _boxed(run: Run, clip_id: str, windows: Iterable[Window] = (_ANY_TIME,)) -> tuple[Entity, ...]:
    """All entities, with at least their boxes in these windows."""
    found = (run("blocks", clips=[clip_id], kind="boxes", **_bounds(w)) for w in windows)
    blocks = {position: details for rows in found for _, position, *_, details in rows}
    entities = _entities(run("entities_with_boxes", clip=clip_id))
    return with_boxes(entities, (blocks[position] for position in sorted(blocks)))


def _around(run: Run, clip: Clip, events: Sequence[Event]) -> Graph:
    """Enough of a stored graph to recognise these events' entities in another version of it."""
    entities = _boxed(run, clip.id, _windows(events)) if events else ()
    return Graph(clip=clip, entities=entities, facts=(), events=tuple(events))


def _windows(events: Iterable[Event]) -> list[Window]:
    times_s = {time_s for event in events for time_s in times_of(event).values()}
    return [Window(time_s - SLACK_S, time_s + SLACK_S) for time_s in times_s]


def _keyframe_blocks(run: Run, clip_ids: list[str], window: Window) -> list[KeyframeBlock]:
    rows = run("blocks", clips=clip_ids, kind="keyframes", **_bounds(window))
    return [KeyframeBlock(row[0], *row[2:]) for row in sorted(rows, key=lambda row: row[:2])]


def _keyframes(run: Run, clip_id: str, window: Window) -> tuple[Keyframe, ...]:
    return tuple(
        keyframe
        for block in _keyframe_blocks(run, [clip_id], window)
        for keyframe in block.keyframes()
        if keyframe.time_s <= window.end_s and keyframe.end_s >= window.start_s
    )


def _events(run: Run, clip_id: str, window: Window) -> list[Event]:
    rows = run("events_in_window", clip=clip_id, **_bounds(window))
    return [records.to_event(*row) for row in _in_position(rows)]


def _entities(rows: list[Row]) -> tuple[Entity, ...]:
    return tuple(records.to_entity(*row) for row in _in_position(rows))


def _facts_about(
    run: Run,
    query: str,
    clip_id: str,
    window: Window,
    about: Collection[str] | None,
    **more: object,
) -> tuple[Fact, ...]:
    if about is not None and not about:
        return ()
    few = list(about) if about and len(about) <= _SHORT_LIST else None
    # Ladybug cannot tell the type of an empty list.
    rows = run(query, clip=clip_id, anyone=not few, about=few or [""], **_bounds(window), **more)
    if about and not few:
        ids = set(about)
        rows = [row for row in rows if row[1] in ids or row[3] in ids]
    return tuple(map(records.to_fact, _in_position(rows)))


def _clear(run: Run, clip_id: str) -> None:
    run("delete_events", clip=clip_id)
    run("delete_entities", clip=clip_id)
    run("delete_blocks", clip=clip_id)


def _add_events(run: Run, graphs: Collection[Graph]) -> None:
    _check_event_ids(run, [event.id for graph in graphs for event in graph.events])
    sourced = map(with_sourced_evidence, graphs)
    _run_together(run, [records.event_rows(graph.clip.id, graph.events) for graph in sourced])


def _run_together(run: Run, rows: Sequence[Mapping[str, Iterable[Properties]]]) -> None:
    """Each query takes the rows of all the graphs."""
    for query in rows[0]:
        run_rows(run, query, (row for own in rows for row in own[query]))


def _check_event_ids(run: Run, event_ids: list[str]) -> None:
    taken = [event_id for event_id, count in Counter(event_ids).items() if count > 1]
    if event_ids:
        taken += [row[0] for row in run("event_ids", events=[digest(i) for i in event_ids])]
    if taken:
        raise StoreError(f"two events have the id {taken[0]!r}; give each its own")
