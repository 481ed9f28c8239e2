"""Spreading the parts of clips over Ray workers. Each runs the same code as a lone machine."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Any, NoReturn, Self

from pydantic import TypeAdapter

from sgraph.cluster.connection import check_address, connected
from sgraph.cluster.worker import Job, Plan
from sgraph.errors import SgraphError, VideoError
from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.pipeline import Watched, parts, watch
from sgraph.extract.progress import OnProgress
from sgraph.extract.settings import Settings, describe
from sgraph.graph import WHOLE, Window
from sgraph.language.vocabulary import read_vocabulary
from sgraph.models.loading import model_name
from sgraph.video import Video

_WAIT_S = 1
# A worker may still die after its last frame, so only its result completes a part.
_UNWATCHED_S = 1


class Cluster:
    """With no address, parts are watched here, when they are asked for."""

    def __init__(
        self, address: str | None, videos: Sequence[tuple[Video, str]], settings: Settings
    ) -> None:
        self._address = address if videos else None
        self._videos = videos
        self._settings = settings
        self._awaited: dict[tuple[str, Window], Job] = {}
        self._failures: dict[str, VideoError] = {}
        self._watched_s: dict[str, dict[Window, float]] = defaultdict(dict)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._address is not None:
                check_address(self._address)
                from sgraph.cluster.pool import Pool

                plan = _plan(self._settings)
                self._results = _Results(plan)
                for clip_id, video in _first_copies(self._videos).items():
                    for part in parts(video, self._settings, WHOLE):
                        job = Job(replace(video, path=video.path.absolute()), clip_id, part)
                        if self._results.get(clip_id, part) is None:
                            self._awaited[clip_id, part] = job
                        else:
                            self._note(job, part.end_s)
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
        wait_s = 0
        while True:
            if self._awaited:
                self._collect(wait_s)
            ahead = self._watched_s[clip_id].items()
            on_progress(part.start_s + sum(done_s for other, done_s in ahead if other >= part))
            if (clip_id, part) not in self._awaited:
                break
            if clip_id in self._failures:
                raise self._failures[clip_id]
            wait_s = _WAIT_S
        if (watched := self._results.get(clip_id, part)) is None:
            raise VideoError(f"{video.path.name} was removed while it was read; ingest it again")
        return watched

    def _collect(self, wait_s: float) -> None:
        for job, report in self._pool.reports(wait_s):
            if isinstance(report, VideoError):
                self._failures.setdefault(job.clip_id, report)
            elif isinstance(report, SgraphError):
                raise report
            elif isinstance(report, Watched):
                self._results.put(job.clip_id, job.part, report)
                del self._awaited[job.clip_id, job.part]
                self._note(job, job.part.end_s)
            else:
                self._note(job, report - _UNWATCHED_S)

    def _note(self, job: Job, reached_s: float) -> None:
        video, clip_id, part = job
        watched_s = min(reached_s, part.end_s, video.duration_s) - part.start_s
        self._watched_s[clip_id][part] = max(self._watched_s[clip_id].get(part, 0), watched_s)


class _Results:
    """Watched parts, in the driver's cache: a killed driver resumes, and `remove` erases them."""

    def __init__(self, plan: Plan) -> None:
        self._form = TypeAdapter(Watched)
        self._made_by = "watched", plan.described, PROMPTS, self._form.json_schema()
        # Parts with an unusable reply serve this run alone, so that the next one asks again.
        self._faulty: dict[tuple[str, Window], Watched] = {}

    def get(self, clip_id: str, part: Window) -> Watched | None:
        def absent(_: object) -> NoReturn:
            raise KeyError

        if (clip_id, part) in self._faulty:
            return self._faulty[clip_id, part]
        with suppress(KeyError):
            return self._form.validate_python(self._through(clip_id, part, absent))
        return None

    def put(self, clip_id: str, part: Window, watched: Watched) -> None:
        if any(look.fault for look in watched.looks):
            self._faulty[clip_id, part] = watched
        else:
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
