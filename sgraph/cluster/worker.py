"""What runs in a Ray worker: one model, watching one part at a time."""

import socket
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sgraph.errors import SgraphError, VideoError
from sgraph.extract.pipeline import Watched, watch
from sgraph.extract.settings import Settings, describe
from sgraph.graph import Window
from sgraph.video import Video, content_id

_REPORT_EVERY_S = 1


class Plan(NamedTuple):
    """The settings with nothing left for a worker to choose or look up."""

    settings: Settings
    vocabulary_json: str | None
    described: dict[str, str]


class Job(NamedTuple):
    video: Video
    clip_id: str
    part: Window


Report = float | Watched | SgraphError
"""How far watching has got, as a time in the footage, or how it ended."""


class Worker:
    _work: Future[Watched]

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._thread = ThreadPoolExecutor(1)
        self._time_s = 0.0

    def ready(self) -> None:
        """Returns once Ray has found this worker a machine."""

    def start(self, job: Job) -> Report:
        self._time_s = job.part.start_s
        self._work = self._thread.submit(self._watch, job)
        return self.report()

    def report(self) -> Report:
        if not wait([self._work], _REPORT_EVERY_S).done:
            return self._time_s
        host = socket.gethostname()
        try:
            return self._work.result()
        except SgraphError as error:
            kind = VideoError if isinstance(error, VideoError) else SgraphError
            return kind(f"on worker {host}: {error}")

    def _watch(self, job: Job) -> Watched:
        _check_same(job)
        settings = self._plan.settings
        with tempfile.TemporaryDirectory(prefix="sgraph-") as folder:
            if self._plan.vocabulary_json:
                file = Path(folder, "vocabulary.json")
                file.write_text(self._plan.vocabulary_json, "utf-8")
                settings = settings.model_copy(update={"vocabulary": file})
            if (described := describe(settings)) != self._plan.described:
                raise SgraphError(
                    f"sgraph here would use {described}, not {self._plan.described}; install the "
                    "same version, and any model folder at the same path, on every machine"
                )
            try:
                # `remove` could not erase a cache on this machine, so none is written.
                watched = watch(job.video, None, settings, job.part, self._reached)
            except SgraphError:
                raise
            except Exception as error:
                raise VideoError(f"{job.video.path.name} could not be read ({error!r})") from error
        _check_same(job)
        return watched

    def _reached(self, time_s: float) -> None:
        self._time_s = float(time_s)


def _check_same(job: Job) -> None:
    path = job.video.path
    remedy = "mount the videos at the same path on every machine"
    try:
        status = path.stat()
    except OSError as error:
        raise VideoError(f"{path} cannot be read ({error.strerror}); {remedy}") from error
    if _content_id(path, status.st_size, status.st_mtime_ns) != job.clip_id:
        raise VideoError(f"{path} is not the video that the driver read; {remedy}")


@lru_cache(maxsize=16)
def _content_id(path: Path, *stamp: int) -> str:
    """A long video is read through once, not once for each part."""
    return content_id(path)
