"""Slow work, done one piece at a time beside the requests."""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from pydantic import BaseModel, PrivateAttr

from sgraph.corpus.uploads import UploadOutcome
from sgraph.errors import NotFoundError, SgraphError

log = logging.getLogger(__name__)

UNEXPECTED = "an unexpected error stopped it; the terminal of `sgraph serve` has the details"
_MOST_KEPT = 200


class _StoppedError(Exception):
    pass


class Job(BaseModel):
    id: str
    name: str
    status: Literal["waiting", "running", "done", "failed"] = "waiting"
    progress: float = 0
    """From 0 to 1."""
    clip: str | None = None
    clip_id: str | None = None
    """For an upload. Unlike the name, it still tells the clip once another is named alike."""
    outcome: UploadOutcome | None = None
    """For an upload: the clip is new, was there already, or was there without its video."""
    error: str | None = None
    _stop: threading.Event = PrivateAttr(default_factory=threading.Event)
    _future: Future[None] = PrivateAttr()

    def advance(self, progress: float) -> None:
        """The work calls this as it goes, which is also where it can be stopped."""
        if self._stop.is_set():
            raise _StoppedError
        self.progress = round(min(progress, 1), 3)

    @property
    def future(self) -> Future[None]:
        return self._future

    def stop(self) -> None:
        self._stop.set()
        if self._future.cancel():
            self.status, self.error = "failed", "stopped"


class Jobs:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}

    def start(self, name: str, work: Callable[[Job], str], job_id: str | None = None) -> Job:
        """`work` returns the clip's name. An unfinished job with this id is joined."""
        with self._lock:
            known = self._jobs.get(job_id or "")
            if known and not known.future.done():
                return known
            for old in [job for job in self._jobs.values() if job.future.done()][:-_MOST_KEPT]:
                del self._jobs[old.id]
            job = Job(id=job_id or secrets.token_hex(8), name=name)
            job._future = self._worker.submit(_run, job, work)
            self._jobs[job.id] = job
            return job

    def all(self) -> list[Job]:
        return list(self._jobs.values())

    def get(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise NotFoundError(f"there is no job {job_id!r}; jobs end with the server that ran them")

    def forget(self, job_id: str) -> Job | None:
        with self._lock:
            job = self._jobs.pop(job_id, None)
        if job:
            job.stop()
        return job

    def close(self) -> None:
        for job in self.all():
            job.stop()
        self._worker.shutdown()


def _run(job: Job, work: Callable[[Job], str]) -> None:
    job.status = "running"
    try:
        job.clip = work(job)
        job.progress = 1
    except _StoppedError:
        job.error = "stopped"
    except SgraphError as error:
        job.error = str(error)
    except Exception:
        log.exception("%s failed", job.name)
        job.error = UNEXPECTED
    job.status = "failed" if job.error else "done"
