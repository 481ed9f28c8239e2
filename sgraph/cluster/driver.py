"""A source whose looks come from Ray workers. Each runs the same code as a lone machine."""

import os
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, NoReturn, Self

from pydantic import ConfigDict, TypeAdapter

from sgraph.cluster.connection import check_address, connected
from sgraph.cluster.worker import Job, Plan, Watched
from sgraph.errors import SgraphError, VideoError
from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.observations import Look
from sgraph.extract.pipeline import parts
from sgraph.extract.settings import Settings, describe
from sgraph.extract.source import Footage
from sgraph.graph import WHOLE, Window
from sgraph.language.vocabulary import read_vocabulary
from sgraph.models import DEVICE_VARIABLE
from sgraph.models.loading import is_server, model_name
from sgraph.video import Video

_WAIT_S = 1


class Cluster:
    """All parts of these videos are begun on entering it, and handed over when asked for."""

    def __init__(
        self, address: str, videos: Sequence[tuple[Video, str]], settings: Settings
    ) -> None:
        check_address(address)
        self._address, self._plan = address, _plan(settings)
        self.name = self._plan.described["extractor"]
        self._results = _Results(self._plan)
        self._jobs = [
            Job(replace(video, path=video.path.absolute()), clip_id, part)
            for clip_id, video in _first_copies(videos).items()
            for part in parts(video, settings, WHOLE)
            if self._results.get(clip_id, part) is None
        ]
        self._shares = {(job.clip_id, job.part): 0.0 for job in self._jobs}
        self._failures: dict[str, VideoError] = {}

    def __enter__(self) -> Self:
        from sgraph.cluster.tasks import Tasks

        with ExitStack() as stack:
            if self._jobs:
                stack.enter_context(connected(self._address))
                self._tasks = Tasks(self._plan, self._jobs)
                stack.callback(self._tasks.cancel)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def looks(self, footage: Footage) -> Generator[Look, None, None]:
        key = str(footage.cache.clip_id), footage.part
        if self._shares:
            # This keeps the workers busy while parts that are done are handed over.
            self._collect(0)
        while key in self._shares:
            if key[0] in self._failures:
                raise self._failures[key[0]]
            footage.meter.report(self._shares[key])
            self._collect(_WAIT_S)
        if (watched := self._results.get(*key)) is None:
            name = footage.video.path.name
            raise VideoError(f"{name} was removed while it was read; ingest it again")
        footage.meter.report(1)
        for gap in watched.gaps:
            footage.on_gap(gap)
        yield from watched.looks

    def _collect(self, wait_s: float) -> None:
        for job, report in self._tasks.reports(wait_s):
            if isinstance(report, VideoError):
                self._failures.setdefault(job.clip_id, report)
            elif isinstance(report, SgraphError):
                raise report
            elif isinstance(report, Watched):
                self._results.put(job.clip_id, job.part, report)
                del self._shares[job.clip_id, job.part]
            else:
                self._shares[job.clip_id, job.part] = report


class _Results:
    """Watched parts, in the driver's cache: a killed driver resumes, and `remove` erases them."""

    def __init__(self, plan: Plan) -> None:
        config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
        self._form = TypeAdapter(Watched, config=config)
        self._made_by = "watched", plan.described, PROMPTS, self._form.json_schema()
        # Parts with an unusable reply serve this run alone, so that the next one asks again.
        self._faulty: dict[tuple[str, Window], Watched] = {}

    def get(self, clip_id: str, part: Window) -> Watched | None:
        def absent(_: object) -> NoReturn:
            raise KeyError

        if (clip_id, part) in self._faulty:
            return self._faulty[clip_id, part]
        with suppress(KeyError):
            return self._form.validate_json(self._through(clip_id, part, absent))
        return None

    def put(self, clip_id: str, part: Window, watched: Watched) -> None:
        if any(look.fault for look in watched.looks):
            self._faulty[clip_id, part] = watched
        else:
            self._through(clip_id, part, lambda _: [self._form.dump_json(watched).decode()])

    def _through(self, clip_id: str, part: Window, work: Any) -> Any:
        return OutputCache(clip_id).through([part], lambda _: (self._made_by, part), work)[0]


def _plan(settings: Settings) -> Plan:
    names = {"model": model_name(settings.model), "detector": model_name(settings.detector)}
    path = settings.vocabulary
    vocabulary = read_vocabulary(path).model_dump_json() if path else None
    on_cpu = is_server(settings.model) or os.environ.get(DEVICE_VARIABLE, "").lower() == "cpu"
    return Plan(settings.model_copy(update=names), vocabulary, describe(settings), on_cpu)


def _first_copies(videos: Sequence[tuple[Video, str]]) -> dict[str, Video]:
    first: dict[str, Video] = {}
    for video, clip_id in videos:
        first.setdefault(clip_id, video)
    return first
