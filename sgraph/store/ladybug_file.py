"""One open Ladybug database."""

from collections.abc import Callable
from pathlib import Path
from typing import Self, cast

import ladybug

from sgraph.store.engine import Row, Run, T, query_text, schema

# The default reserves 8 TB of address space, which containers and `ulimit -v` refuse.
MAX_SIZE_BYTES = 2**38


class LadybugFile:
    def __init__(
        self, path: Path | None, *, read_only: bool = False, memory_bytes: int = 0
    ) -> None:
        """With no path, the database is in memory."""
        self._database = ladybug.Database(
            path,
            read_only=read_only,
            buffer_pool_size=memory_bytes,
            max_db_size=MAX_SIZE_BYTES,
            # A crash can tear the log's last transaction, which then never happened.
            throw_on_wal_replay_failure=False,
        )
        self._connection = ladybug.Connection(self._database)
        # With the cache, repeating a parameterised query that writes can crash the process.
        self.execute("CALL enable_cached_prepared_statement='NONE'")

    @classmethod
    def empty(cls, path: Path | None, *, memory_bytes: int = 0) -> Self:
        file = cls(path, memory_bytes=memory_bytes)
        for statement in schema("ladybug"):
            file.execute(statement)
        file.execute("CHECKPOINT")
        return file

    def execute(self, cypher: str, /, **parameters: object) -> ladybug.QueryResult:
        return cast(ladybug.QueryResult, self._connection.execute(cypher, parameters))

    def run(self, query: str, /, **parameters: object) -> list[Row]:
        with self.execute(query_text("ladybug", query), **parameters) as result:
            return cast(list[Row], result.get_all())

    def transact(self, work: Callable[[Run], T]) -> T:
        """After a failure the file must be closed, which rolls back."""
        self.execute("BEGIN TRANSACTION")
        result = work(self.run)
        self.execute("COMMIT")
        return result

    def close(self) -> None:
        self._connection.close()
        self._database.close()
