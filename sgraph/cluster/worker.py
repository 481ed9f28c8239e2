"""What runs in a Ray worker. It keeps its models from one part to the next."""

import os
import socket
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sgraph.errors import SgraphError, VideoError
from sgraph.extract.observations import Look
from sgraph.extract.pipeline import footage_of, source_for
from sgraph.extract.settings import Settings, describe
from sgraph.graph import Window
from sgraph.models import DEVICE_VARIABLE
from sgraph.video import Sampling, Video, content_id

# Always this many, since a task that Ray runs again must yield as often as before.
_STEPS = 20


class Plan(NamedTuple):
    """The settings with nothing left for a worker to choose or look up."""

    settings: Settings
    vocabulary_json: str | None
    described: dict[str, str]
    on_cpu: bool
    """Whether to leave the GPUs alone: the user said so, or a model server may need them."""


class Job(NamedTuple):
    video: Video
    clip_id: str
    part: Window


class Watched(NamedTuple):
    looks: list[Look]
    gaps: list[str]


Report = float | Watched | SgraphError
"""The share of a part that has been watched, or how watching ended."""


def watch(plan: Plan, job: Job) -> Iterator[Report]:
    shares = [step / _STEPS for step in range(_STEPS)]
    length_s = min(job.part.end_s, job.video.duration_s) - job.part.start_s
    watched = Watched([], [])
    ending: Report = watched
    try:
        for look in _looks(plan, job, watched.gaps):
            watched.looks.append(look)
            while shares and shares[0] * length_s <= look.time_s - job.part.start_s:
                yield shares.pop(0)
    except SgraphError as error:
        kind = VideoError if isinstance(error, VideoError) else SgraphError
        ending = kind(f"on worker {socket.gethostname()}: {error}")
    except Exception as error:
        cause = f"{job.video.path.name} could not be read ({error!r})"
        ending = VideoError(f"on worker {socket.gethostname()}: {cause}")
    # Ray calls `send`, which `yield from` would pass on to the list.
    while shares:
        yield shares.pop(0)
    yield ending


def _looks(plan: Plan, job: Job, gaps: list[str]) -> Iterator[Look]:
    _check_same(job)
    settings = plan.settings
    os.environ[DEVICE_VARIABLE] = "cpu" if plan.on_cpu else "auto"
    with tempfile.TemporaryDirectory(prefix="sgraph-") as folder:
        if plan.vocabulary_json:
            file = Path(folder, "vocabulary.json")
            file.write_text(plan.vocabulary_json, "utf-8")
            settings = settings.model_copy(update={"vocabulary": file})
        if (described := describe(settings)) != plan.described:
            raise SgraphError(
                f"sgraph here would use {described}, not {plan.described}; install the "
                "same version, and any model folder at the same path, on every machine"
            )
        source = source_for(settings)
    sampling = Sampling.parse(settings.sampling)
    # `remove` could not erase a cache on this machine, so none is written.
    yield from source.looks(
        footage_of(job.video, None, sampling, job.part, lambda _: None, gaps.append)
    )
    _check_same(job)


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
