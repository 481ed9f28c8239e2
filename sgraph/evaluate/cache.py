"""Graphs and answers kept between runs, in the cache folder and never in the user's store."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from sgraph.folders import cache_folder, clip_cache, private

log = logging.getLogger(__name__)

Entry = TypeVar("Entry", bound=BaseModel)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Cache:
    def __init__(self, fresh: bool) -> None:
        self._fresh = fresh
        self._written: set[Path] = set()
        self._warned = False

    def get(
        self, kind: type[Entry], clip_id: str, key: object, compute: Callable[[], Entry]
    ) -> tuple[Entry, bool]:
        """The entry, and whether it was there already. It lies with its clip, if it has one."""
        folder = (clip_cache(clip_id) if clip_id else cache_folder()) / "eval"
        path = folder / f"{digest(key)}.json"
        if not self._fresh or path in self._written:
            with suppress(OSError, ValueError):
                return kind.model_validate_json(path.read_bytes()), True
        entry = compute()
        try:
            private(cache_folder())
            with tempfile.NamedTemporaryFile(dir=private(folder), delete=False) as file:
                file.write(entry.model_dump_json().encode())
            Path(file.name).replace(path)
            self._written.add(path)
        except OSError as error:
            if not self._warned:
                log.warning("Cannot write to %s (%s), so this run cannot resume", folder, error)
            self._warned = True
        return entry, False
