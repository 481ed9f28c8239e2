"""Spreading the parts of clips over Ray workers. Each runs the same code as a lone machine."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Any, NoReturn, Self

from pydantic import TypeAdapter

from sgraph.errors import SgraphError, VideoError
from sgraph.extract.cache import OutputCache
from sgraph.extract.cluster_connection import check_address, connected
from sgraph.extract.cluster_worker import Job, Plan
from sgraph.extract.pipeline import OnProgress, Watched, parts, watch
from sgraph.extract.prompts import PROMPTS
from sgraph.extract.settings import Settings, describe
from sgraph.extract.vocabulary import read_vocabulary
from sgraph.graph import WHOLE, Window
from sgraph.models.loading import model_name
from sgraph.video import Video

_WAIT_S = 1


class Cluster:
    """With no address, parts are watched here, when they are asked for."""

    def __init__(
        self, address: str | None, videos: Sequence[tuple[Video, str]], settings: Settings
    ) -> None:
        self._address = address if videos else None
        self._videos = videos
        self._settings = settings
        self._failures: dict[str, VideoError] = {}
        self._watched_s: dict[str, dict[Window, float]] = defaultdict(dict)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._address is not None:
                check_address(self._address)
                from sgraph.extract.cluster_pool import Pool

                plan = _plan(self._settings)
                self._results = _Results(plan)
                self._awaited = {
                    (clip_id, part): Job(replace(video, path=video.path.absolute()), clip_id, part)
                    for clip_id, video in _first_copies(self._videos).items()
                    for part in parts(video, self._settings, WHOLE)
                    if self._results.get(clip_id, part) is None
                }
                if self._awaited:
                    stack.enter_context(connected(self._address))
                    self._pool = stack.enter_context(closing(Pool(plan, self._awaited.values())))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def watch(
        self, video: Video, clip_id: str, settings: Settings, part: Window, on_progress: OnProgress
    ) -> Watched:
        if self._address is None:
            return watch(video, clip_id, settings, part, on_progress)
        if self._awaited:
            self._collect(0)
        while (clip_id, part) in self._awaited:
            if clip_id in self._failures:
                raise self._failures[clip_id]
            self._collect(_WAIT_S)
            ahead = self._watched_s[clip_id].items()
            on_progress(part.start_s + sum(done_s for other, done_s in ahead if other >= part))
        if (watched := self._results.get(clip_id, part)) is None:
            raise VideoError(f"{video.path.name} was removed while it was read; ingest it again")
        return watched

    def _collect(self, wait_s: float) -> None:
        for (video, clip_id, part), report in self._pool.reports(wait_s):
            if isinstance(report, VideoError):
                self._failures.setdefault(clip_id, report)
                continue
            if isinstance(report, SgraphError):
                raise report
            reached_s = min(part.end_s, video.duration_s)
            if isinstance(report, Watched):
                self._results.put(clip_id, part, report)
                del self._awaited[clip_id, part]
            else:
                reached_s = min(reached_s, report)
            done_s = self._watched_s[clip_id]
            done_s[part] = max(done_s.get(part, 0), reached_s - part.start_s)


class _Results:
    """Watched parts, in the driver's cache: a killed driver resumes, and `remove` erases them."""

    def __init__(self, plan: Plan) -> None:
        self._form = TypeAdapter(Watched)
        self._made_by = "watched", plan.described, PROMPTS, self._form.json_schema()

    def get(self, clip_id: str, part: Window) -> Watched | None:
        def absent(_: object) -> NoReturn:
            raise KeyError

        with suppress(KeyError):
            return self._form.validate_python(self._through(clip_id, part, absent))
        return None

    def put(self, clip_id: str, part: Window, watched: Watched) -> None:
        self._through(clip_id, part, lambda _: [watched])

    def _through(self, clip_id: str, part: Window, work: Any) -> Any:
        return OutputCache(clip_id).through([part], lambda _: (self._made_by, part), work)[0]


def _plan(settings: Settings) -> Plan:
    names = {"model": model_name(settings.model), "detector": model_name(settings.detector)}
    path = settings.vocabulary
    vocabulary = read_vocabulary(path).model_dump_json() if path else None
    return Plan(settings.model_copy(update=names), vocabulary, describe(settings))


def _first_copies(videos: Sequence[tuple[Video, str]]) -> dict[str, Video]:
    first: dict[str, Video] = {}
    for video, clip_id in videos:
        first.setdefault(clip_id, video)
    return first
