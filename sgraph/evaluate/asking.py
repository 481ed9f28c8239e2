"""Putting one question to one arm: finding its inputs, timing the work, keeping the result."""

import logging
import time
from collections.abc import Callable, Set
from functools import lru_cache
from pathlib import Path

from sgraph.answer import modes
from sgraph.answer.types import READS_GRAPH, READS_VIDEO, Answer, Mode, Style
from sgraph.corpus.transfer import read_graph
from sgraph.errors import SgraphError, UsageError
from sgraph.evaluate.cache import Cache, digest
from sgraph.evaluate.folder import Folder
from sgraph.evaluate.items import Arm, Item, Prediction
from sgraph.evaluate.scoring import bare_answer, is_correct
from sgraph.evaluate.warming import warm_answering, warm_ingest, warm_keyframes
from sgraph.extract import pipeline
from sgraph.extract.settings import Settings, describe
from sgraph.graph import Frozen, Graph, Window
from sgraph.video import content_id, open_video

log = logging.getLogger(__name__)


class _Ingested(Frozen):
    graph: Graph
    seconds: float


class _CannotStartError(Exception):
    """A trial run failed, as when a model does not load, which would fail every question alike."""


class Asker:
    def __init__(
        self,
        model: str,
        style: Style,
        videos: Folder | None,
        graphs: Folder | None,
        cache: Cache,
        video_names: Set[str],
    ) -> None:
        self._model, self._style, self._cache = model, style, cache
        self._videos, self._graphs = videos, graphs
        self._video_names = video_names
        self._charged: set[tuple[str, str, Window]] = set()
        self._warm: set[object] = set()
        # Questions come video by video, so the last file is all that is worth keeping.
        self._content_id = lru_cache(1)(content_id)
        self._open = lru_cache(1)(open_video)
        self._read_graph = lru_cache(1)(read_graph)

    def predict(self, item: Item, arm: Arm) -> Prediction:
        """A failure becomes the prediction's `error`, unless it is a model that cannot load."""
        blank = Prediction(
            question_id=item.id, mode=arm.mode, arm=arm.name, video=item.video, type=item.type
        )
        try:
            return blank.model_copy(update=self._outcome(item, arm))
        except _CannotStartError as error:
            raise error.args[0] from None
        except Exception as error:
            # Even running out of memory on one video must not end a run of hours.
            log.debug("Question %s failed", item.id, exc_info=True)
            kind = "" if isinstance(error, SgraphError) else f"{type(error).__name__}: "
            why = kind + str(error).strip().partition("\n")[0]
            return blank.model_copy(
                update={"error": why, "correct": False if item.answers else None}
            )

    def _outcome(self, item: Item, arm: Arm) -> dict[str, object]:
        path, clip_id, graph, ingest_s = None, "", None, None
        sees = arm.mode in (*READS_VIDEO, "auto")
        if self._videos and (arm.settings or sees):
            path = self._videos.find(item.video)
            clip_id = self._content_id(path)
        if path and arm.settings:
            ingested = self._ingest(path, clip_id, arm.settings, item.question.window)
            charge = (arm.name, clip_id, item.question.window)
            graph, ingest_s = ingested.graph, 0.0 if charge in self._charged else ingested.seconds
            self._charged.add(charge)
        elif arm.mode in READS_GRAPH:
            graph = self._given_graph(item)
        video = path if sees else None
        answer, cached = self._answer(item, arm.mode, graph, video, clip_id)
        return answer.model_dump(include={"choice", "answer", "seconds", "confidence"}) | {
            "correct": is_correct(item, answer.choice, answer.answer),
            "ingest_s": ingest_s,
            "cached": cached,
        }

    def graph(self, video: str, settings: Settings, window: Window) -> Graph:
        """What ingest makes of a window of a video, from the cache if it is there."""
        if self._videos is None:
            raise UsageError("ingest needs --videos DIR")
        path = self._videos.find(video)
        return self._ingest(path, self._content_id(path), settings, window).graph

    def _given_graph(self, item: Item) -> Graph | None:
        if not self._graphs:
            return item.graph
        stem = item.video and Path(item.video).stem
        # Where questions and videos are both numbered, 2.json is the graph of video 2.
        own = None if item.id in self._video_names else item.id
        return self._read_graph(self._graphs.find(own, item.video, stem))

    def _ingest(self, path: Path, clip_id: str, settings: Settings, window: Window) -> _Ingested:
        def ingest() -> _Ingested:
            self._once(settings, lambda: warm_ingest(settings))
            started = time.perf_counter()
            graph = pipeline.extract(self._open(path), clip_id, settings, window)
            return _Ingested(graph=graph, seconds=time.perf_counter() - started)

        key = ["graph", describe(settings), window]
        return self._cache.get(_Ingested, clip_id, key, ingest)[0]

    def _answer(
        self, item: Item, mode: Mode, graph: Graph | None, path: Path | None, clip_id: str
    ) -> tuple[Answer, bool]:
        def ask() -> Answer:
            video = self._open(path) if path else None
            self._once(mode, lambda: warm_answering(mode, self._model))
            if graph and graph.keyframes and item.question.choices:
                self._once(warm_keyframes, warm_keyframes)
            answer = modes.answer(
                item.question, mode, self._model, graph=graph, video=video, style=self._style
            )
            bare = (
                bare_answer(answer.answer)
                if answer.plan and answer.choice is None
                else answer.answer
            )
            return answer.model_copy(update={"answer": bare, "prompt": "", "evidence": ()})

        key = [
            modes.VERSION,
            self._model,
            mode,
            self._style.model_dump(),
            item.question.model_dump(),
            graph and digest(graph.model_dump_json()),
        ]
        return self._cache.get(Answer, clip_id or (graph.clip.id if graph else ""), key, ask)

    def _once(self, key: object, warm: Callable[[], None]) -> None:
        if key not in self._warm:
            try:
                warm()
            except Exception as error:
                raise _CannotStartError(error) from error
            self._warm.add(key)
