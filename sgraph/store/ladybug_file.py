"""One open Ladybug database."""

import glob
import os
import re
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Self, cast

import ladybug

from sgraph.store.engine import Row, Run, T, query_text, script
from sgraph.store.upgrade import upgrade_clips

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
        # Checkpoints are explicit, so that a failure is seen and none follows a failed write.
        self.execute("CALL force_checkpoint_on_close=false")

    @classmethod
    def empty(cls, path: Path | None, *, memory_bytes: int = 0) -> Self:
        file = cls(path, memory_bytes=memory_bytes)
        file._run_script("format_1")
        file._run_script("format_2")
        return file

    def upgrade(self) -> None:
        self._run_script("format_2")
        upgrade_clips(self.transact)

    def execute(self, cypher: str, /, **parameters: object) -> ladybug.QueryResult:
        try:
            return cast(ladybug.QueryResult, self._connection.execute(cypher, parameters))
        except RuntimeError as error:
            _abandon_unwritable_log(str(error))
            raise

    def run(self, query: str, /, **parameters: object) -> list[Row]:
        with self.execute(query_text("ladybug", query), **parameters) as result:
            return cast(list[Row], result.get_all())

    def transact(self, work: Callable[[Run], T]) -> T:
        """After a failure the file must be closed, which rolls back."""
        self.execute("BEGIN TRANSACTION")
        result = work(self.run)
        self.execute("COMMIT")
        # The write is safe in the log, even if the disk has no room to move it into the database.
        with suppress(RuntimeError):
            self.execute("CHECKPOINT")
        return result

    def copy_to(self, path: Path) -> None:
        """Write a new database that holds nothing deleted, by way of files beside it."""
        folder = path.parent.as_posix()
        self._run_script("dump", folder)
        with closing(self.empty(path)) as copy:
            copy._run_script("load", glob.escape(folder))

    def _run_script(self, name: str, folder: str = "") -> None:
        quoted = folder.replace("\\", "\\\\").replace("'", "\\'")
        for statement in script("ladybug", name):
            self.execute(statement.replace("'$folder", f"'{quoted}"))
        self.execute("CHECKPOINT")

    def close(self) -> None:
        self._connection.close()
        self._database.close()


def _abandon_unwritable_log(error: str) -> None:
    """Ladybug retries a failed write to its log on closing, and aborts the process if it fails
    again. Send that retry nowhere, which leaves the files as a crash would."""
    if failed := re.search(r"Cannot write to file\. path: (.*\.wal) fileDescriptor: (\d+)", error):
        descriptor = int(failed[2])
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            if os.path.samestat(os.fstat(descriptor), Path(failed[1]).stat()):
                os.dup2(nowhere.fileno(), descriptor)
