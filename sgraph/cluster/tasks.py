"""Jobs as Ray tasks. Ray places them, and runs one again when its worker or machine dies."""

import logging
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import ray

from sgraph.cluster.worker import Job, Plan, Report, watch
from sgraph.errors import SgraphError, VideoError
from sgraph.models.loading import is_server

log = logging.getLogger(__name__)

# More workers scale better than more threads in one.
_CPUS = 2
# SmolVLM2 and the detector. Reserving it keeps a machine with many cores from running out.
_MEMORY_BYTES = 4e9
_TRIES = 3
_PATIENCE_S = 120
# Tasks that wait fill a machine as soon as it joins, and grow a cluster that scales.
_SPARE_TASKS = 64


class Tasks:
    def __init__(self, plan: Plan, jobs: Iterable[Job]) -> None:
        self._plan = plan
        self._queue = deque(jobs)
        # Without `max_calls`, a worker with a GPU would end after each task, and lose its models.
        self._watch: Any = ray.remote(max_calls=0, max_retries=_TRIES - 1, **_resources(plan))(
            watch
        )
        self._running: dict[Any, Job] = {}
        self._heard_s = time.monotonic()

    def reports(self, wait_s: float) -> Iterator[tuple[Job, Report]]:
        """What tasks have said since the last call."""
        most = _SPARE_TASKS + ray.cluster_resources().get("CPU", 0)
        while self._queue and len(self._running) < most:
            job = self._queue.popleft()
            self._running[self._watch.remote(self._plan, job)] = job
        ray.wait(list(self._running), timeout=wait_s)
        ready, _ = ray.wait(list(self._running), num_returns=len(self._running) or 1, timeout=0)
        for task in filter(self._running.__contains__, ready):
            job, self._heard_s = self._running[task], time.monotonic()
            if not isinstance(report := _next_report(task, job), float):
                del self._running[task]
            if isinstance(report, SgraphError):
                self.cancel(job.clip_id)
            yield job, report
        if time.monotonic() - self._heard_s > _PATIENCE_S:
            self._heard_s = time.monotonic()
            log.warning("Waiting for a Ray worker; `ray status` shows what the cluster has free")

    def cancel(self, clip_id: str | None = None) -> None:
        """The tasks of one clip, or all."""
        self._queue = deque(job for job in self._queue if clip_id not in (None, job.clip_id))
        for task in [t for t, job in self._running.items() if clip_id in (None, job.clip_id)]:
            del self._running[task]
            ray.cancel(task, force=True)


def _next_report(task: Any, job: Job) -> Report:
    try:
        report: Report = ray.get(next(task))
    except ray.exceptions.RayError as error:
        cause = str(error).strip().rpartition("\n")[2]
        # `watch` raises nothing, so it never began.
        if isinstance(error, ray.exceptions.RayTaskError):
            return SgraphError(
                f"Ray workers cannot start ({cause}); install sgraph on every machine"
            )
        message = f"{_TRIES} workers died on {job.video.path.name} ({cause})"
        return VideoError(f"{message}; check their memory, or ingest it without --ray")
    return report


def _resources(plan: Plan) -> dict[str, Any]:
    """What one worker reserves: a GPU if there are any, and never more than some machine has."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
    runs_networks = not is_server(plan.settings.model) or "detector" in plan.described
    with_gpu = [] if plan.on_cpu else [node for node in nodes if node.get("GPU")]
    able = [node for node in with_gpu or nodes if node.get("CPU")]
    best: dict[str, float] = max(able, key=lambda node: node["CPU"], default={})
    return {
        "num_cpus": min(_CPUS if runs_networks else 1, best.get("CPU", _CPUS)),
        "num_gpus": 1 if with_gpu else 0,
        "memory": int(min(_MEMORY_BYTES, best.get("memory", _MEMORY_BYTES))),
    }
