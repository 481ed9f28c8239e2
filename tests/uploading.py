"""Uploads without a model. As a script, this is `sgraph` with an ingest that never ends."""

import os
import threading
import time
from pathlib import Path

import platformdirs

from sgraph.cli import main
from sgraph.corpus import ingesting
from sgraph.extract.cache import OutputCache
from sgraph.extract.settings import describe
from sgraph.graph import Clip


def extraction(go):
    """It caches some output, and then reports half-way for as long as the event is clear."""

    def extract(video, clip_id, settings, on_step, on_progress, *_):
        OutputCache(clip_id).through([0], str, lambda jobs: ["a person"])
        while not go.wait(0.01):
            on_progress(video.duration_s / 2)
        return Clip(id=clip_id, name="x", duration_s=video.duration_s, settings=describe(settings))

    return extract


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def post(api, video, name="door.mp4"):
    """Returns the job's address."""
    return (
        "/api/uploads/"
        + api.post("/api/uploads", params={"name": name}, content=video).json()["id"]
    )


def half_way(api, video):
    url = post(api, video)
    eventually(lambda: api.get(url).json()["progress"])
    return url


def finished(api, url):
    eventually(lambda: api.get(url).json()["status"] in ("done", "failed"))
    return api.get(url).json()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def traces():
    """Whatever uploads have put on disk, but for the lock that they share."""
    folders = (platformdirs.user_data_path("sgraph"), Path(os.environ["SGRAPH_CACHE"]))
    found = (path for folder in folders for path in folder.glob("*/*"))
    return [path for path in found if path.name != "lock"]


if __name__ == "__main__":
    platformdirs.user_data_path = lambda _: Path(os.environ["DATA"])
    ingesting.extract_steps = extraction(threading.Event())
    main()
