"""Where sgraph keeps things, readable by the user alone."""

import os
from pathlib import Path

import platformdirs


def private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def data_folder() -> Path:
    return platformdirs.user_data_path("sgraph")


def cache_folder() -> Path:
    return Path(os.environ.get("SGRAPH_CACHE") or platformdirs.user_cache_path("sgraph"))


def clip_cache(clip_id: str) -> Path:
    """Everything cached about one clip lies here, so that removing the clip can erase it."""
    return cache_folder() / "clips" / clip_id


def clip_upload(clip_id: str) -> Path:
    """Where a video that was added through the web page is kept."""
    return data_folder() / "uploads" / clip_id
