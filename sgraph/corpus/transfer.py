"""Graphs between files and stores."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sgraph.corpus.lookup import references
from sgraph.corpus.results import Outcome
from sgraph.corpus.rules import adopt_rules, rules_in_force, with_events
from sgraph.errors import FormatError, SgraphError
from sgraph.events.ids import for_other_clip, is_from_rule
from sgraph.events.rules import SUFFIX, read_rules
from sgraph.folders import private
from sgraph.graph import Clip, Event, Graph
from sgraph.graph.file import graph_id, graph_text, parse_graph
from sgraph.graph.versions import Counterparts, same_event
from sgraph.store import Store
from sgraph.store.records import digest
from sgraph.textfile import storable, write_whole

# Stores load fastest in large transactions; this bounds the memory that one takes.
_FACTS_AT_ONCE = 50_000
_RULES_FOLDER = "sgraph-rules"


def import_files(store: Store, paths: Sequence[Path]) -> list[Outcome]:
    kept = [folder for path in paths if path.is_dir() for folder in path.rglob(_RULES_FOLDER)]
    files = sorted(file for folder in kept for file in folder.glob(f"[!.]*{SUFFIX}"))
    adopt_rules(store, {rule.kind: rule.text for rule in read_rules(files)})
    rules = rules_in_force(store)
    names = {clip.id: clip.name for clip in store.clips()}
    in_store = set(names)
    owners: dict[str, str] = {}
    read: list[tuple[Path, str, str | None, tuple[str, ...]]] = []

    def graphs() -> Iterator[Graph]:
        for path in _graph_files(paths):
            try:
                given = _with_free_event_ids(_identified(read_graph(path), names), store, owners)
                graph = with_events(given, rules)
            except FormatError as error:
                read.append((path, "", str(error), ()))
                continue
            stored = store.events(clip_id=graph.clip.id) if graph.clip.id in names else []
            if graph.clip.id in in_store and not graph.keyframes:
                graph = _with_stored_keyframes(graph, store)
            names[graph.clip.id] = graph.clip.name
            notes = (*_notes(given, graph), *_left_out([event for _, event in stored], graph))
            read.append((path, graph.clip.id, None, notes))
            yield graph

    write_in_batches(store, graphs())
    named = references(store.clips())
    return [
        Outcome(
            path=storable(str(path)),
            clip=named.get(clip_id),
            status="failed" if error else "imported",
            error=error and storable(error),
            notes=notes,
        )
        for path, clip_id, error, notes in read
    ]


def copy_clips(source: Store, target: Store, clips: Sequence[Clip]) -> None:
    """The target's own rules apply, and the events that were added to it by hand stay."""
    texts = source.rules()
    adopt_rules(target, texts)
    own = {kind for kind, text in target.rules().items() if texts.get(kind) != text}
    rules = [rule for rule in rules_in_force(target) if rule.kind in own]
    by_hand = {clip.id for clip, event in target.events() if not is_from_rule(event, clip.id)}
    owners: dict[str, str] = {}

    def graphs() -> Iterator[Graph]:
        for clip in clips:
            graph = _with_free_event_ids(source.read(clip.id, keyframes=True), target, owners)
            if clip.id in by_hand:
                old = target.read(clip.id)
                mine = (e for e in old.events if not is_from_rule(e, clip.id))
                moved = map(Counterparts(old, graph).moved, mine)
                kept = [e for e in moved if not _is_in(e, graph)]
                graph = graph.model_copy(update={"events": (*graph.events, *kept)})
            yield with_events(graph, rules) if rules else graph

    write_in_batches(target, graphs())


def _with_stored_keyframes(graph: Graph, store: Store) -> Graph:
    """What `show` prints has no keyframes, and importing an edit of it must not erase them."""
    if not (stored := store.keyframes(graph.clip.id)):
        return graph
    find = Counterparts(store.read(graph.clip.id), graph).find
    moved = ((k, k.entity and find(k.entity, k.time_s)) for k in stored)
    kept = (k.model_copy(update={"entity": new}) for k, new in moved if new or not k.entity)
    return graph.model_copy(update={"keyframes": tuple(kept)})


def _is_in(event: Event, graph: Graph) -> bool:
    return any(other.id == event.id or same_event(event, other) for other in graph.events)


def read_graph(path: Path) -> Graph:
    """Of any size, since a long clip's export has no bound either."""
    if path.is_dir():
        raise FormatError(f"{path} holds no .json file; name graph files, or their folder")
    try:
        with path.open("rb") as file:
            data = file.read(2**16)
            # What is plainly no graph, such as a video, is refused by its start alone.
            if data.removeprefix(codecs.BOM_UTF8).lstrip()[:1] in (b"{", b""):
                data += file.read()
        return parse_graph(data, str(path))
    except OSError as error:
        raise FormatError(f"cannot read {path}: {error.strerror}; check the path") from error
    except MemoryError as error:
        raise FormatError(
            f"{path} does not fit in memory; import it on a larger machine"
        ) from error


def write_in_batches(store: Store, graphs: Iterable[Graph]) -> None:
    batch, size = [], 0
    for graph in graphs:
        batch.append(graph)
        size += 10 + len(graph.facts) + len(graph.keyframes)
        size += sum(1 + len(e.boxes) // 10 for e in graph.entities)
        if size >= _FACTS_AT_ONCE:
            store.write(batch)
            batch, size = [], 0
    if batch:
        store.write(batch)


def write_folder(folder: Path, graphs: Iterable[Graph], rules: Mapping[str, str]) -> None:
    files = {
        folder / _RULES_FOLDER / f"{_tame(kind)}-{digest(kind)[:6]}{SUFFIX}": text
        for kind, text in rules.items()
    }
    try:
        private(folder)
        if rules:
            private(folder / _RULES_FOLDER)
        # An earlier export's rule must not come back once it has been removed.
        for stale in set(folder.glob(f"{_RULES_FOLDER}/*-{'[0-9a-f]' * 6}{SUFFIX}")) - files.keys():
            stale.unlink()
    except OSError as error:
        raise SgraphError(f"cannot make {folder}: {error.strerror}; name another folder") from error
    for file, text in files.items():
        write_whole(file, text + "\n")
    for graph in graphs:
        write_whole(
            folder / f"{_tame(graph.clip.name)}-{graph.clip.id[:12]}.json", graph_text(graph)
        )


def _tame(name: str) -> str:
    """A name is any text at all, so only these of its characters go into a file name."""
    return re.sub(r"[^\w-]", "_", name)[:50]


def _notes(given: Graph, graph: Graph) -> tuple[str, ...]:
    """Where the stored events are not those that the file lists."""
    by_id = {event.id: event for event in graph.events}
    gone = (e for e in given.events if e.id not in by_id)
    dropped = {e.kind for e in gone if not any(same_event(e, new) for new in graph.events)}
    reset = {
        e.kind
        for e in given.events
        if (new := by_id.get(e.id)) and (new.end_s, new.confidence) != (e.end_s, e.confidence)
    }
    return (
        *(
            f"this store's rule does not find every {kind} that the file lists; if another rule "
            "found them, pass it to `sgraph rules`"
            for kind in sorted(dropped)
        ),
        *(
            f"the rule gives a {kind} another end or confidence than the file does; to keep the "
            "file's, give that event an id of your own"
            for kind in sorted(reset)
        ),
    )


def _left_out(stored: Sequence[Event], graph: Graph) -> Iterator[str]:
    """An older export lacks the events that were added by hand since, just as an edit may."""
    for old in stored:
        if old.verdict or is_from_rule(old, graph.clip.id):
            continue
        if not _is_in(old, graph):
            yield (
                f"the file lacks the {old.kind} from {old.start_s:g} s to {old.end_s:g} s that "
                "was added by hand, so it is removed; to keep it, add it to the file"
            )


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
    events = tuple(for_other_clip(event, clip.id, clip_id) for event in graph.events)
    return graph.model_copy(
        update={"clip": clip.model_copy(update={"id": clip_id}), "events": events}
    )


def _with_free_event_ids(graph: Graph, store: Store, owners: dict[str, str]) -> Graph:
    """An id that a user chose may be in use in another clip, stored or in this import.

    `owners` gathers the clip that each such id belongs to.
    """
    clip_id = graph.clip.id

    def freed(event: Event) -> Event:
        if is_from_rule(event, clip_id):
            return event
        if event.id not in owners:
            stored = store.events(event_id=event.id)
            owners[event.id] = stored[0][0].id if stored else clip_id
        if owners[event.id] == clip_id:
            return event
        return for_other_clip(event, clip_id, clip_id)

    return graph.model_copy(update={"events": tuple(map(freed, graph.events))})
