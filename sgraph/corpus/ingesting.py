"""Files into the store: each whole or not at all, and none twice."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from sgraph.cluster.driver import Cluster
from sgraph.corpus.lookup import qualified, reference
from sgraph.corpus.results import Outcome, Progress
from sgraph.corpus.rules import apply_rules, keep_rules, write_with_events
from sgraph.errors import FormatError, ModelError, UsageError, VideoError
from sgraph.events.rules import Rule
from sgraph.extract.pipeline import extract_steps
from sgraph.extract.settings import Settings, is_current
from sgraph.graph import Clip
from sgraph.graph.types import MAX_TEXT_LENGTH
from sgraph.language.names import synonyms
from sgraph.language.vocabulary import read_vocabulary
from sgraph.store import Draft, Store
from sgraph.textfile import storable
from sgraph.video import Video, content_id, open_video

log = logging.getLogger(__name__)

# When the model fails on this many files in a row, the fault is not in the files.
_MODEL_FAILURES = 3


@dataclass(frozen=True)
class Request:
    settings: Settings
    rules: Sequence[Rule]
    camera: str | None
    recorded_at: datetime | Literal["file"] | None
    on_progress: Callable[[Progress], None]
    on_outcome: Callable[[Outcome], None]
    ray: str | None


@dataclass(frozen=True)
class _Source:
    path: Path
    id: str
    stamp: dict[str, Any]
    """Where the file is, and what tells cheaply that it has not changed."""


def ingest(store: Store, paths: Sequence[Path], request: Request) -> list[Outcome]:
    if isinstance(request.recorded_at, datetime) and len(set(paths)) > 1:
        raise UsageError(
            f"--recorded-at gives one start time, and there are {len(set(paths))} files; "
            "ingest each with its own time"
        )
    if len(request.camera or "") > MAX_TEXT_LENGTH:
        raise UsageError(f"a camera's name has up to {MAX_TEXT_LENGTH:,} characters; shorten it")
    keep_rules(store, request.rules)
    results: dict[Path, tuple[Outcome, Clip | None]] = {}

    def report(path: Path, status: Any, clip: Clip | None = None, error: object = None) -> None:
        outcome = Outcome(
            path=storable(str(path)),
            clip=clip and reference(store, clip),
            status=status,
            error=storable(str(error)) if error else None,
            notes=clip.notes if clip else (),
        )
        results[path] = outcome, clip
        request.on_outcome(outcome)

    waiting: list[tuple[_Source, Video]] = []
    for path in paths:
        try:
            source = _identify(store, path)
            if clip := _refresh(store, source, request):
                report(path, "unchanged", clip)
            else:
                waiting.append((source, open_video(path)))
        except (VideoError, FormatError) as error:
            report(path, "failed", error=error)

    lengths_s = [max(video.duration_s, 1) for _, video in waiting]
    total_s, done_s, model_failures = sum(lengths_s), 0.0, 0
    with ExitStack() as stack:
        sources = []
        if request.ray is not None and waiting:
            videos = [(video, source.id) for source, video in waiting]
            sources.append(stack.enter_context(Cluster(request.ray, videos, request.settings)))
        for (source, video), length_s in zip(waiting, lengths_s, strict=True):

            def on_progress(
                time_s: float, path: Path = source.path, base_s: float = done_s
            ) -> None:
                request.on_progress(Progress(path, base_s + time_s, total_s))

            on_progress(0)
            try:
                # A copy earlier in this run, or another ingest, may have done it meanwhile.
                if clip := _refresh(store, source, request):
                    report(source.path, "unchanged", clip)
                else:
                    with closing(Draft()) as draft:
                        made = extract_steps(
                            video, source.id, request.settings, draft.add, on_progress, sources
                        )
                        on_progress(length_s)  # The caller's last chance to stop it.
                        _check_unchanged(source)
                        report(source.path, "ingested", _store(store, made, draft, source, request))
                    model_failures = 0
            except ModelError as error:
                model_failures += 1
                if model_failures == min(_MODEL_FAILURES, len(waiting)):
                    raise
                report(source.path, "failed", error=error)
            except (VideoError, FormatError) as error:
                report(source.path, "failed", error=error)
            done_s += length_s
            on_progress(length_s)
    # A later file may have come to share an earlier one's name.
    return [
        outcome.model_copy(update={"clip": clip and reference(store, clip)})
        for outcome, clip in map(results.__getitem__, paths)
    ]


def video_of(clip: Clip) -> Video:
    """The clip's own video, never another file that has taken its place."""
    if clip.path is None:
        raise VideoError(f"clip {clip.name} has no video; ingest the video, or use graph mode")
    path = Path(clip.path)
    if not path.is_file():
        raise VideoError(f"{path} is gone; run `sgraph ingest` on its new place, or use graph mode")
    if not _has_stamp(clip, _stamp(path)) and content_id(path) != clip.id:
        raise VideoError(f"{path} has changed since it was ingested; ingest it again")
    return open_video(path)


def known_clip(store: Store, path: Path) -> Clip | None:
    """The clip that a file already is, under whatever name and settings."""
    source = _identify(store, path)
    clip = next(iter(store.clips(id=source.id)), None)
    return clip and clip.model_copy(update=source.stamp)


def _stamp(path: Path) -> dict[str, Any]:
    try:
        status = path.stat()
    except OSError as error:
        open_video(path)  # It names the cause better.
        raise VideoError(f"{path.name} cannot be read: {error.strerror}") from error
    where = storable(str(path.absolute()))
    return {"path": where, "size_bytes": status.st_size, "modified_ns": status.st_mtime_ns}


def _has_stamp(clip: Clip, stamp: dict[str, Any]) -> bool:
    return all(getattr(clip, key) == value for key, value in stamp.items())


def _identify(store: Store, path: Path) -> _Source:
    stamp = _stamp(path)
    same = [clip.id for clip in store.clips(path=stamp["path"]) if _has_stamp(clip, stamp)]
    return _Source(path, same[0] if same else content_id(path), stamp)


def _check_unchanged(source: _Source) -> None:
    if _stamp(source.path) != source.stamp:
        raise VideoError(
            f"{source.path.name} changed while it was being read; wait until it is complete"
        )


def _store(store: Store, made: Clip, draft: Draft, source: _Source, request: Request) -> Clip:
    known = next(iter(store.clips(id=source.id)), None)
    own = read_vocabulary(request.settings.vocabulary)
    vocabulary = synonyms((*own.objects, *own.actions, *own.relations))
    details = {"file_recorded_at": made.recorded_at, "vocabulary": vocabulary}
    clip = _described(made.model_copy(update=details), known, source, request)
    write_with_events(store, clip, draft)
    _retire_others(store, source)
    return clip


def _refresh(store: Store, source: _Source, request: Request) -> Clip | None:
    """If the store has this graph already, bring the clip's own details up to date."""
    known = next(iter(store.clips(id=source.id)), None)
    if known is None or not is_current(known.settings, request.settings):
        return None
    own_time = (
        open_video(source.path).recorded_at if request.recorded_at else known.file_recorded_at
    )
    clip = _described(
        known.model_copy(update={"file_recorded_at": own_time}), known, source, request
    )
    if clip != known:
        store.update(clip)
        _retire_others(store, source)
    if request.rules:
        apply_rules(store, [clip.id], request.rules)
    return clip


def _described(clip: Clip, known: Clip | None, source: _Source, request: Request) -> Clip:
    """A moved or renamed video takes its clip along. A mere copy leaves it as it is."""
    details = source.stamp | {"name": storable(source.path.stem)}
    elsewhere = Path(known.path) if known and known.path else source.path
    if known and elsewhere.is_file() and _has_stamp(known, _stamp(elsewhere)):
        details = known.model_dump(include=set(details))
    if known and known.path == details["path"]:
        details["name"] = known.name
    details["camera"] = storable(request.camera or "") or (known and known.camera) or clip.camera
    by_hand = known and known.recorded_at != known.file_recorded_at and known.recorded_at
    chosen = request.recorded_at or by_hand
    details["recorded_at"] = chosen if isinstance(chosen, datetime) else clip.file_recorded_at
    return clip.model_copy(update=details)


def _retire_others(store: Store, source: _Source) -> None:
    """A camera that overwrites its file must not erase what was known of the old footage."""
    for old in store.clips(path=source.stamp["path"]):
        if old.id != source.id:
            store.update(old.model_copy(update={"name": qualified(old), "path": None}))
            log.info(
                "%s has changed; the graph of its old content is kept as %s",
                source.path.name,
                qualified(old),
            )
