"""Ray workers that take jobs from a queue, and are replaced when they die."""

import logging
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any

import ray

from sgraph.cluster.worker import Job, Plan, Report, Worker
from sgraph.errors import SgraphError, VideoError
from sgraph.models.loading import is_server

log = logging.getLogger(__name__)

# More workers scale better than more threads in one.
_CPUS = 2
# SmolVLM2 and the detector. Reserving it keeps a machine with many cores from running out.
_MEMORY_BYTES = 4e9
_TRIES = 3
_PATIENCE_S = 30


class Pool:
    def __init__(self, plan: Plan, jobs: Iterable[Job]) -> None:
        self._plan = plan
        self._queue = deque(jobs)
        self._actor: Any = ray.remote(Worker).options(**_resources(plan))
        # Each worker has one call in flight. Its job is None until it has started.
        self._calls: dict[Any, tuple[Any, Job | None]] = {}
        self._deaths: Counter[object] = Counter()
        self._heard_s = time.monotonic()

    def reports(self, wait_s: float) -> Iterator[tuple[Job, Report]]:
        """What workers have said since the last call. Idle ones are given their next job."""
        self._hire()
        ray.wait(list(self._calls), timeout=wait_s)
        done, _ = ray.wait(list(self._calls), num_returns=len(self._calls) or 1, timeout=0)
        for call in done:
            worker, job = self._calls.pop(call)
            self._heard_s = time.monotonic()
            try:
                report = ray.get(call)
            except ray.exceptions.RayError as error:
                ray.kill(worker)
                yield from self._mourn(job, error)
                continue
            if isinstance(report, float):
                self._calls[worker.report.remote()] = worker, job
            else:
                if isinstance(report, SgraphError) and job:
                    self.drop(job.clip_id)
                self._employ(worker)
            if job:
                yield job, report
            else:
                self._deaths[None] = 0
        if time.monotonic() - self._heard_s > _PATIENCE_S:
            self._heard_s = time.monotonic()
            log.warning("Waiting for a Ray worker; `ray status` shows what the cluster has free")

    def drop(self, clip_id: str) -> None:
        self._queue = deque(job for job in self._queue if job.clip_id != clip_id)

    def close(self) -> None:
        for worker, _ in self._calls.values():
            ray.kill(worker)

    def _hire(self) -> None:
        """Asking for more workers than there are fills any cluster, and grows one that scales."""
        waiting = sum(job is None for _, job in self._calls.values())
        wanted = min(len(self._queue), max(2, len(self._calls) - waiting))
        for _ in range(wanted - waiting):
            worker = self._actor.remote(self._plan)
            self._calls[worker.ready.remote()] = worker, None

    def _employ(self, worker: Any) -> None:
        if self._queue:
            job = self._queue.popleft()
            self._calls[worker.start.remote(job)] = worker, job
        else:
            ray.kill(worker)

    def _mourn(self, job: Job | None, error: Exception) -> Iterator[tuple[Job, Report]]:
        key = job and (job.clip_id, job.part)
        self._deaths[key] += 1
        cause = str(error).strip().rpartition("\n")[2]
        if job is None:
            # Losing a machine takes all its starting workers at once, which is no reason to stop.
            working = any(job for _, job in self._calls.values())
            if self._deaths[key] >= _TRIES and not working:
                raise SgraphError(
                    f"Ray workers cannot start ({cause}); install sgraph on every machine"
                )
        elif self._deaths[key] < _TRIES:
            log.warning("A worker died on %s; another takes over", job.video.path.name)
            self._queue.appendleft(job)
        else:
            self.drop(job.clip_id)
            message = f"{_TRIES} workers died on {job.video.path.name} ({cause})"
            yield job, VideoError(f"{message}; check their memory, or ingest it without --ray")


def _resources(plan: Plan) -> dict[str, Any]:
    """What one worker reserves: a GPU if there are any, and never more than some machine has."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
    remote_model = is_server(plan.settings.model)
    with_gpu = [] if remote_model else [node for node in nodes if node.get("GPU")]
    able = [node for node in with_gpu or nodes if node.get("CPU")]
    best: dict[str, float] = max(able, key=lambda node: node["CPU"], default={})
    return {
        "num_cpus": min(1 if remote_model else _CPUS, best.get("CPU", _CPUS)),
        "num_gpus": 1 if with_gpu else 0,
        "memory": int(min(_MEMORY_BYTES, best.get("memory", _MEMORY_BYTES))),
    }
