"""Graphs between files and stores."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sgraph.corpus.lookup import references
from sgraph.corpus.results import Outcome
from sgraph.corpus.rules import with_events
from sgraph.errors import FormatError, SgraphError
from sgraph.events.rules import Rule
from sgraph.folders import private
from sgraph.graph import Graph
from sgraph.graph.file import MAX_FILE_BYTES, graph_id, parse_graph
from sgraph.store import Store
from sgraph.textfile import read_bytes, storable, write_whole

# Stores load fastest in large transactions; this bounds the memory that one takes.
_FACTS_AT_ONCE = 50_000


def import_files(store: Store, paths: Sequence[Path], rules: Sequence[Rule]) -> list[Outcome]:
    names = {clip.id: clip.name for clip in store.clips()}
    read: list[tuple[Path, str, str | None]] = []

    def graphs() -> Iterator[Graph]:
        for path in _graph_files(paths):
            try:
                if path.is_dir():
                    raise FormatError(
                        f"{path} holds no .json file; name graph files, or their folder"
                    )
                graph = parse_graph(read_bytes(path, MAX_FILE_BYTES), str(path))
            except FormatError as error:
                read.append((path, "", str(error)))
                continue
            graph = _identified(graph, names)
            names[graph.clip.id] = graph.clip.name
            read.append((path, graph.clip.id, None))
            yield with_events(graph, rules)

    write_in_batches(store, graphs())
    named = references(store.clips())
    return [
        Outcome(
            path=storable(str(path)),
            clip=named.get(clip_id),
            status="failed" if error else "imported",
            error=error and storable(error),
        )
        for path, clip_id, error in read
    ]


def write_in_batches(store: Store, graphs: Iterable[Graph]) -> None:
    batch, size = [], 0
    for graph in graphs:
        batch.append(graph)
        size += 10 + len(graph.facts) + sum(1 + len(e.boxes) // 10 for e in graph.entities)
        if size >= _FACTS_AT_ONCE:
            store.write(batch)
            batch, size = [], 0
    if batch:
        store.write(batch)


def write_folder(folder: Path, graphs: Iterable[Graph]) -> None:
    try:
        private(folder)
    except OSError as error:
        raise SgraphError(f"cannot make {folder}: {error.strerror}; name another folder") from error
    for graph in graphs:
        # A clip's name is any text at all, so only its tame characters go into a file name.
        stem = re.sub(r"[^\w-]", "_", graph.clip.name)[:50]
        write_whole(folder / f"{stem}-{graph.clip.id[:12]}.json", graph.model_dump_json(indent=1))


def _graph_files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = sorted(path.rglob("*")) if path.is_dir() else []
        files = [
            p for p in inside if p.suffix.lower() == ".json" and p.name[0] != "." and p.is_file()
        ]
        yield from files or [path]


def _identified(graph: Graph, names: dict[str, str]) -> Graph:
    """A file keeps its id, and so replaces the clip it was exported from, unless it was renamed."""
    clip = graph.clip
    if clip.id and names.get(clip.id, clip.name) == clip.name:
        return graph
    clip_id = graph_id(graph)
    events = tuple(
        event.model_copy(
            update={"id": hashlib.sha256(f"{clip_id}{event.id}".encode()).hexdigest()[:12]}
        )
        for event in graph.events
    )
    return graph.model_copy(
        update={"clip": clip.model_copy(update={"id": clip_id}), "events": events}
    )
