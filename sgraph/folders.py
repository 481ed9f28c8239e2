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


def uploads_folder() -> Path:
    return data_folder() / "uploads"


def clip_upload(clip_id: str) -> Path:
    """Where a video that was added through the web page is kept."""
    return uploads_folder() / clip_id


def claims_folder() -> Path:
    return data_folder() / "claims"


def chosen_store(db: str | Path | None) -> str:
    return str(db or os.environ.get("SGRAPH_DB") or data_folder() / "store")


def store_address(db: str | Path | None) -> str:
    """What tells a store from the others that this user has."""
    address = chosen_store(db)
    if "://" not in address:
        return str(Path(address).expanduser().resolve())
    host = address.partition("://")[2].rpartition("@")[2].rstrip("/").lower()
    return f"neo4j://{host}/{os.environ.get('NEO4J_DATABASE', '')}"
