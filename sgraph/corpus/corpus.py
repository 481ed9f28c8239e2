"""A store of clips, and everything that can be done with it."""

import logging
import math
import shutil
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from sgraph.answer.plan import Plan
from sgraph.answer.types import Answer, Mode, Style, question_for
from sgraph.corpus import transfer
from sgraph.corpus.claims import Claims
from sgraph.corpus.lookup import find_clip, listing, reference, references
from sgraph.corpus.places import find_entities, find_event
from sgraph.corpus.results import ClipEvent, ListedClip, Moment, Outcome, OwnRule, Progress, Route
from sgraph.corpus.rules import apply_rules, keep_rules, rules_in_force
from sgraph.corpus.scope import EVERYTHING, Scope, with_zone
from sgraph.errors import NotFoundError, SgraphError, UsageError
from sgraph.events.dismissed import dismissed_facts, without_dismissed
from sgraph.events.rules import Rule, load_rules, read_rules
from sgraph.events.why import Explanation, explain, telling_windows
from sgraph.extract.settings import DETECTOR, Extractor, profile_of, settings_for
from sgraph.folders import clip_cache, store_address
from sgraph.graph import SEEN, WHOLE, Clip, Event, Graph, Verdict, Window
from sgraph.graph.times import time_of_day
from sgraph.graph.types import named_ids
from sgraph.store import Expected, Rows, open_store

if TYPE_CHECKING:
    from sgraph.fit.run import Fit

log = logging.getLogger(__name__)

Paths = str | Path | Iterable[str | Path]


class Corpus:
    """`db` is a folder or a neo4j:// address; by default `SGRAPH_DB`, else the user's own store.

    Methods that need a model import it when they are called, so that the others start at once.
    """

    def __init__(self, db: str | Path | None = None) -> None:
        self._store = open_store(db)
        self._claims = Claims(store_address(db))

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ingest(
        self,
        paths: Paths,
        *,
        model: str = "auto",
        extractor: Extractor | None = None,
        sampling: str = "adaptive",
        vocabulary: str | Path | None = None,
        detector: str = DETECTOR,
        profile: str | Path | None = None,
        rules: Paths = (),
        camera: str | None = None,
        recorded_at: datetime | Literal["file"] | None = None,
        ray: str | None = None,
        on_progress: Callable[[Progress], None] = lambda _: None,
        on_outcome: Callable[[Outcome], None] = lambda _: None,
    ) -> list[Outcome]:
        """Videos, pictures and folders of them. A bad file is an outcome, not an exception.

        `recorded_at` sets the start of a single file, and "file" goes back to each file's own time.
        """
        from sgraph.corpus import ingesting
        from sgraph.video import find_media

        if not isinstance(recorded_at, datetime) and recorded_at not in ("file", None):
            raise UsageError(f"recorded_at is a datetime or 'file', not {recorded_at!r}")
        settings = settings_for(model, extractor, sampling, vocabulary, detector, profile)
        request = ingesting.Request(
            settings,
            read_rules(_paths(rules)),
            camera,
            with_zone(recorded_at) if isinstance(recorded_at, datetime) else recorded_at,
            on_progress,
            on_outcome,
            ray,
        )
        with self._claims.following(self._store):
            return ingesting.ingest(self._store, find_media(_paths(paths)), request)

    def fit(
        self,
        labels: Paths = (),
        *,
        videos: str | Path | None = None,
        model: str = "auto",
        vocabulary: str | Path | None = None,
        detector: str = DETECTOR,
        on_progress: Callable[[float], object] = lambda _: None,
    ) -> "Fit":
        """A profile for `ingest`, from corrected graph files, tables of falls, and verdicts."""
        from sgraph.fit import labels as labelling
        from sgraph.fit.run import fit

        settings = settings_for(model, None, "adaptive", vocabulary, detector)
        clips = [*labelling.read(_paths(labels), Path(videos) if videos else None)]
        clips += labelling.judged(self._store.events(kind="fall"))
        return fit(clips, settings, profile_of(settings), on_progress)

    def ask(
        self,
        clip: str | Path,
        question: str | Plan | dict[str, Any],
        choices: Sequence[str] = (),
        *,
        mode: Mode = "auto",
        start_s: float = 0,
        end_s: float = math.inf,
        model: str = "auto",
        style: Style = Style(),
    ) -> Answer:
        """A question in words, or its plan. `seconds` leaves out loading models and ingest."""
        from sgraph.corpus.asking import ask

        asked = question_for(question, choices or (), Window(start_s, end_s), mode)
        return ask(self._store, self.clip(clip, ingest_with=model), asked, mode, model, style)

    def clip(self, clip: str | Path, *, ingest_with: str | None = None) -> Clip:
        """One clip, by any name. Given a model to `ingest_with`, a new file goes in first."""
        try:
            if not (ingest_with and Path(clip).is_file()) or self._store.clips(name=str(clip)):
                return find_clip(self._store, str(clip))
        except OSError:  # Too long to be a path.
            return find_clip(self._store, str(clip))
        from sgraph.corpus.ingesting import known_clip

        if known := known_clip(self._store, Path(clip)):
            return known
        log.info("%s is new, so it is ingested first", clip)
        (outcome,) = self.ingest(clip, model=ingest_with)
        if outcome.clip is None:
            raise SgraphError(outcome.error)
        return find_clip(self._store, outcome.clip)

    def clips(self, scope: Scope = EVERYTHING) -> list[ListedClip]:
        clips = self._store.clips()
        names = references(clips)
        return [ListedClip(**dict(clip), clip=names[clip.id]) for clip in scope.clips(clips)]

    def show(self, clip: str | Path) -> Graph:
        """A clip's graph, without its keyframes."""
        return self._store.read(self.clip(clip).id)

    def timeline(
        self,
        clip: str | Path,
        start_s: float = 0,
        end_s: float = math.inf,
        min_confidence: float = SEEN,
    ) -> Graph:
        """The surer facts and the events of a window, with their entities but no boxes."""
        if not 0 <= start_s <= end_s:
            raise UsageError("the window must start at 0 or later, and not after it ends")
        graph = self._store.read(self.clip(clip).id, Window(start_s, end_s), boxes=False)
        facts = tuple(
            fact for fact in without_dismissed(graph).facts if fact.confidence >= min_confidence
        )
        named = named_ids(facts, graph.events)
        entities = tuple(entity for entity in graph.entities if entity.id in named)
        return graph.model_copy(update={"facts": facts, "entities": entities})

    def remove(self, clip: str | Path) -> Clip:
        """Erase a clip's graph, its caches, and an uploaded video that no other store needs."""
        found = self.clip(clip)
        if clip_cache(found.id).exists():
            shutil.rmtree(clip_cache(found.id))
        self._claims.release(found, self._store.clips())
        self._store.remove(found.id)
        return found

    def import_graphs(self, paths: Paths, *, rules: Paths = ()) -> list[Outcome]:
        keep_rules(self._store, read_rules(_paths(rules)))
        with self._claims.following(self._store):
            return transfer.import_files(self._store, _paths(paths))

    def export(self, clip: str | Path, format: str = "json") -> str:
        from sgraph.graph.exports import export_graph

        graph = self._store.read(self.clip(clip).id, keyframes=format == "json")
        # Subtitles are for a viewer. The other formats hold the data as it is stored.
        return export_graph(without_dismissed(graph) if format == "vtt" else graph, format)

    def export_all(self, folder: str | Path) -> int:
        """Write every clip and rule to a file, for `import_graphs`. Returns how many clips."""
        clips = self._store.clips()
        graphs = (self._store.read(clip.id, keyframes=True) for clip in clips)
        transfer.write_folder(Path(folder), graphs, self._store.rules())
        return len(clips)

    def copy_to(self, db: str | Path) -> int:
        """Copy every clip and rule to another store. Returns how many clips."""
        clips = self._store.clips()
        with Corpus(db) as other:
            other._claims.add(clips)
            transfer.copy_clips(self._store, other._store, clips)
        return len(clips)

    def search(self, text: str, *, limit: int = 10, scope: Scope = EVERYTHING) -> list[Moment]:
        from sgraph.corpus.searching import search

        return search(self._store, text, limit, scope)

    def similar(
        self,
        clip: str | Path,
        time_s: float,
        *,
        entity: str | None = None,
        limit: int = 10,
        scope: Scope = EVERYTHING,
    ) -> list[Moment]:
        """Moments that look like a clip's frame at `time_s`, or like one entity in it, by id."""
        from sgraph.corpus.searching import similar

        return similar(self._store, self.clip(clip), time_s, entity, limit, scope)

    def events(
        self, kind: str | None = None, *, clip: str | Path | None = None, scope: Scope = EVERYTHING
    ) -> list[ClipEvent]:
        one = None if clip is None else self.clip(clip)
        clips = [one] if one else self._store.clips()
        names = {one.id: reference(self._store, one)} if one else references(clips)
        in_scope = {clip.id for clip in scope.clips(clips)}
        found = self._store.events(kind=kind, clip_id=one.id if one else None)
        if kind and not found:
            kinds = {rule.kind for rule in rules_in_force(self._store)}
            kinds |= {event.kind for _, event in self._store.events()}
            if kind not in kinds:
                log.warning(
                    "No event is of the kind %r; the kinds are %s", kind, listing(sorted(kinds))
                )
        return [
            _placed(event, clip, names[clip.id])
            for clip, event in found
            if clip.id in in_scope and scope.holds(clip, event.start_s, event.end_s)
        ]

    def event(self, event_id: str) -> ClipEvent:
        for clip, event in self._store.events(event_id=event_id):
            return _placed(event, clip, reference(self._store, clip))
        raise NotFoundError(f"there is no event {event_id!r}; `sgraph events` lists their ids")

    def judge(
        self, event_id: str, verdict: Verdict | None, *, expected: Expected = "any"
    ) -> ClipEvent:
        """Confirm or dismiss an event, or with None, take that back.

        Give the verdict that you last saw as `expected`, and a change that someone has made since
        raises `StaleVerdictError` instead of being overwritten.
        """
        self._store.judge(self.event(event_id).id, verdict, expected=expected)
        return self.event(event_id)

    def report(self, event_id: str) -> str:
        """An event as one HTML page that holds its frames, evidence and chains."""
        from sgraph.corpus.reporting import report_html

        event = self.event(event_id)
        return report_html(self.show(event.clip), event)

    def apply_rules(self, rules: Paths = ()) -> list[ClipEvent]:
        """Apply rules to every stored clip, and keep them for later ones. Returns their events.

        With no files, the rules in force are applied again.
        """
        given = read_rules(_paths(rules))
        applied = given or rules_in_force(self._store)
        self._apply(applied)
        keep_rules(self._store, given)
        kinds = {rule.kind for rule in applied}
        return [event for event in self.events() if event.kind in kinds]

    def rules(self) -> list[OwnRule]:
        """The user's rules that the store keeps."""
        return [OwnRule(kind=kind, text=text) for kind, text in self._store.rules().items()]

    def remove_rule(self, kind: str) -> OwnRule:
        """Its events go too, unless they were judged. A shipped rule that it replaced returns."""
        own, kind = {rule.kind: rule for rule in self.rules()}, kind.lower()
        if kind not in own:
            raise NotFoundError(
                f"the store keeps no rule {kind!r}; it keeps {listing(own) or 'none'}"
            )
        self._apply([rule for rule in load_rules() if rule.kind == kind] or [Rule(kind, ())])
        self._store.remove_rule(kind)
        return own[kind]

    def _apply(self, rules: Sequence[Rule]) -> None:
        apply_rules(self._store, (clip.id for clip in self._store.clips()), rules)

    def why(self, clip: str | Path, event: str | None = None, *, limit: int = 5) -> Explanation:
        """What preceded an event, named by id or kind. By default, the clip's first event."""
        outline = self._store.outline(self.clip(clip).id)
        found = find_event(outline, event)
        parts = [self._store.read(outline.clip.id, w, boxes=False) for w in telling_windows(found)]
        facts = tuple(dict.fromkeys(fact for part in parts[::-1] for fact in part.facts))
        graph = parts[-1].model_copy(update={"facts": facts, "events": outline.events})
        return explain(graph, found, limit)

    def path(
        self, clip: str | Path, source: str, target: str, *, max_hops: int = 4, limit: int = 10
    ) -> list[Route]:
        """Paths that run forward in time, between entities (by id or label) or events."""
        outline = self._store.outline(self.clip(clip).id)
        doubted = named_ids((), [e for e in outline.events if e.verdict == "dismissed"])
        graph = self._store.subgraph(
            outline.clip.id, outline.statements, outline.labels, about=doubted
        )
        (sources, since), (targets, until) = (
            find_entities(graph, name) for name in (source, target)
        )
        window = Window(
            math.nextafter(since.start_s, math.inf) if since else 0,
            until.end_s if until else WHOLE.end_s,
        )
        if window.start_s > window.end_s:
            return []
        paths = self._store.paths(
            graph.clip.id,
            sources,
            targets,
            max_hops=max_hops,
            limit=limit,
            window=window,
            without=dismissed_facts(graph.facts, graph.events),
        )
        return [Route(facts=facts) for facts in paths]

    def cypher(self, query: str, *, max_rows: int = 1000, timeout_s: float = 10) -> Rows:
        return self._store.query(query, max_rows=max_rows, timeout_s=timeout_s)


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))


def _placed(event: Event, clip: Clip, name: str) -> ClipEvent:
    return ClipEvent(
        **dict(event), clip=name, camera=clip.camera, at=time_of_day(clip, event.start_s)
    )
