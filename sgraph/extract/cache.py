"""Model output on disk, so that no frame is worked on twice and a stopped run resumes."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, TypeVar

from sgraph.errors import SgraphError
from sgraph.extract import settings
from sgraph.folders import cache_folder, clip_cache, private

Job = TypeVar("Job")
_BUSY_S = 60


class OutputCache:
    """One file for each clip. Keys and outputs are JSON values; tuples come back as lists."""

    def __init__(self, clip_id: str | None, section: int = 0) -> None:
        """With no clip, nothing is kept. One section never sees another's output."""
        self.clip_id = clip_id
        self._section = section

    def through(
        self,
        jobs: Sequence[Job],
        key: Callable[[Job], Any],
        work: Callable[[list[Job]], Sequence[Any]],
        is_usable: Callable[[Any], bool] = lambda _: True,
    ) -> list[Any]:
        """The output of each job. Those not on disk are done together, and kept if usable."""
        if not jobs:
            return []
        if self.clip_id is None:
            return list(json.loads(json.dumps(work(list(jobs)))))
        named = (json.dumps([settings.VERSION, self._section, key(job)]) for job in jobs)
        keys = [hashlib.sha256(name.encode()).digest() for name in named]
        query = "SELECT output FROM outputs WHERE key = ?"
        rows = self._transact(lambda db: [db.execute(query, (k,)).fetchone() for k in keys])
        texts = {k: row[0] for k, row in zip(keys, rows, strict=True) if row}
        if missing := {k: job for k, job in zip(keys, jobs, strict=True) if k not in texts}:
            new = dict(zip(missing, map(json.dumps, work(list(missing.values()))), strict=True))
            kept = [(k, text) for k, text in new.items() if is_usable(json.loads(text))]
            self._transact(lambda db: db.executemany("REPLACE INTO outputs VALUES (?, ?)", kept))
            texts |= new
        return [json.loads(texts[k]) for k in keys]

    def _transact(self, step: Callable[[sqlite3.Connection], Any]) -> Any:
        path = clip_cache(str(self.clip_id)) / "outputs.sqlite"
        try:
            private(cache_folder())
            private(path.parent)
            with closing(sqlite3.connect(path, timeout=_BUSY_S)) as db, db:
                db.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, output TEXT)")
                return step(db)
        except (OSError, sqlite3.Error) as error:
            raise SgraphError(
                f"cannot use the cache {path} ({error}); free some space, delete that file, or set "
                "SGRAPH_CACHE to another folder"
            ) from error
