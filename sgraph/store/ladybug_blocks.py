"""An embedded store's boxes and keyframes, in an SQLite file beside the graph.

Ladybug rewrites a whole column of long values whenever a row is added to it, so every write would
cost time, memory and disk in proportion to the corpus. The two files have no common transaction.
Instead, blocks are saved first, under a new version, and count once their clip names that version.
"""

import sqlite3
import uuid
from pathlib import Path
from typing import Any

from sgraph.store.engine import Row, Run

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS block(
  clip TEXT, version TEXT, kind TEXT, position INTEGER, start_s REAL, end_s REAL,
  size INTEGER, details TEXT, data BLOB, PRIMARY KEY (clip, version, kind, position));
"""
_ADD = """
INSERT INTO block
VALUES (:clip, :version, :kind, :position, :start_s, :end_s, :size, :details, :data)
"""
_READ = """
SELECT clip, position, size, data, details FROM block
WHERE clip = :clip AND version = :version AND kind = :kind AND start_s <= :to_s AND end_s >= :from_s
"""


class BlockFile:
    """Serves one read or one write of the store, under the folder's lock."""

    def __init__(self, path: Path, graph: Run) -> None:
        self._path, self._graph = path, graph
        self._connection: sqlite3.Connection | None = None
        self._version = uuid.uuid4().hex

    def run(self, query: str, /, **parameters: Any) -> list[Row]:
        """Answers the queries that Neo4j has for blocks, and leaves the others to the graph."""
        if query == "blocks":
            return [
                list(row)
                for clip, version in self._graph("block_versions", clips=parameters["clips"])
                for row in self._open().execute(_READ, dict(parameters, clip=clip, version=version))
            ]
        if query == "add_blocks":
            rows = [dict(row, version=self._version) for row in parameters["rows"]]
            self._open(create=True).executemany(_ADD, rows)
            clips = list({row["clip"] for row in rows})
            return self._graph("set_block_version", clips=clips, version=self._version)
        return self._graph(query, **parameters)

    def commit(self) -> None:
        if self._connection:
            self._connection.commit()

    def sweep(self) -> None:
        """Erase the blocks that no clip names, also those of a write that was killed."""
        if self._path.exists():
            named = set(map(tuple, self._graph("all_block_versions")))
            with self._open() as file:
                stale = set(file.execute("SELECT DISTINCT clip, version FROM block")) - named
                file.executemany("DELETE FROM block WHERE clip = ? AND version = ?", stale)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _open(self, *, create: bool = False) -> sqlite3.Connection:
        if self._connection is None:
            if create:
                self._path.touch(0o600)
            self._connection = sqlite3.connect(f"{self._path.as_uri()}?mode=rw", uri=True)
            self._connection.execute("PRAGMA secure_delete = ON")
            if not self._connection.execute("SELECT name FROM sqlite_master").fetchall():
                self._connection.executescript(_SCHEMA)
        return self._connection
