"""The embedded store.

Ladybug allows one writing process and leaves readers unprotected from it. So a write opens the
database and closes it again under the folder's lock, while a reader stays open between calls for
as long as nobody has written.
"""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sgraph import folders
from sgraph.errors import StoreError
from sgraph.store.engine import FORMAT, Run, T, unreleased_format
from sgraph.store.folder import StoreFolder
from sgraph.store.ladybug_blocks import BlockFile
from sgraph.store.ladybug_file import LadybugFile
from sgraph.store.ladybug_query import query_apart
from sgraph.store.protocol import Rows

logger = logging.getLogger(__name__)

_FAULTS = (OSError, RuntimeError, sqlite3.Error)


class Ladybug:
    def __init__(self, path: Path) -> None:
        self._folder = StoreFolder(path)
        self._threads = threading.Lock()
        self._reader: LadybugFile | None = None
        self._reader_revision = b""
        with self._explained():
            self._folder.check()

    def close(self) -> None:
        with self._threads:
            self._close_reader()

    def read(self, work: Callable[[Run], T]) -> T:
        with (
            self._threads,
            self._explained(),
            self._reading() as reader,
            closing(BlockFile(self._folder.blocks, reader.run)) as blocks,
        ):
            return work(blocks.run)

    def read_clip(self, clip_id: str, work: Callable[[Run], T]) -> T:
        return self.read(work)

    def write(self, work: Callable[[Run], T]) -> T:
        with self._written(work) as (result, _, blocks), suppress(*_FAULTS):
            blocks.sweep()  # The write is safe by now, and a later one sweeps again.
        return result

    def write_large(self, work: Callable[[Run], None]) -> None:
        # A transaction is held in memory, so each query commits by itself, to a copy.
        with (
            self._threads,
            self._explained(),
            self._writing() as writer,
            self._copy_of(writer) as copy,
            closing(BlockFile(self._folder.blocks, copy.run)) as blocks,
        ):
            work(blocks.run)
            blocks.commit()
        with suppress(StoreError):
            self.write(lambda _: None)  # Sweeps.

    def erase(self, work: Callable[[Run], None]) -> None:
        # Ladybug only marks rows as deleted, so their text goes when the file is replaced.
        with self._written(work) as (_, writer, blocks):
            try:
                blocks.sweep()
                with self._replacement() as path:
                    writer.copy_to(path)
                    writer.close()
            except _FAULTS as error:
                logger.warning(
                    "the clip is removed, but traces of it stay in %s until a later removal "
                    "can rewrite its files: %s",
                    self._folder.path,
                    error,
                )

    def query(self, cypher: str, max_rows: int, timeout_s: float) -> Rows:
        self.read(lambda run: None)  # Recovers from a crash, which the query's process cannot.
        if not self._folder.database.exists():
            return query_apart(None, cypher, max_rows, timeout_s)
        with self._explained(), self._folder.locked(writing=False):
            return query_apart(self._folder.database, cypher, max_rows, timeout_s)

    @contextmanager
    def _written(self, work: Callable[[Run], T]) -> Iterator[tuple[T, LadybugFile, BlockFile]]:
        """Commits the work, and keeps the lock for what follows."""
        with (
            self._threads,
            self._explained(),
            self._writing() as writer,
            closing(BlockFile(self._folder.blocks, writer.run)) as blocks,
        ):

            def blocks_first(_: Run) -> T:
                result = work(blocks.run)
                blocks.commit()
                return result

            yield writer.transact(blocks_first), writer, blocks

    @contextmanager
    def _reading(self) -> Iterator[LadybugFile]:
        if not self._folder.database.exists():
            if self._reader is None or self._reader_revision:
                self._close_reader()
                self._reader, self._reader_revision = LadybugFile.empty(None), b""
            yield self._reader
            return
        with self._folder.locked(writing=False):
            if self._folder.format() == FORMAT and (reader := self._current_reader()):
                yield reader
                return
        # The format is old, or a writer died in a checkpoint. Either takes an open for writing.
        with self._writing() as writer:
            yield writer

    def _current_reader(self) -> LadybugFile | None:
        revision = self._folder.revision()
        if self._reader is None or revision != self._reader_revision:
            self._close_reader()
            try:
                self._reader = LadybugFile(self._folder.database, read_only=True)
            except RuntimeError:
                return None
            self._reader_revision = revision
        return self._reader

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None

    @contextmanager
    def _writing(self) -> Iterator[LadybugFile]:
        self._close_reader()
        self._folder.create()
        with self._folder.locked(writing=True):
            shutil.rmtree(self._folder.scratch, ignore_errors=True)
            if not self._folder.database.exists():
                with self._replacement() as path:
                    LadybugFile.empty(path).close()
            if self._folder.format() < FORMAT:
                self._upgrade()
            with closing(LadybugFile(self._folder.database)) as writer:
                yield writer

    def _upgrade(self) -> None:
        """On a copy, so that a failure leaves a store that the older sgraph still opens."""
        with closing(LadybugFile(self._folder.database)) as old, self._copy_of(old) as copy:
            copy.upgrade()
        self._folder.mark_current()

    @contextmanager
    def _copy_of(self, database: LadybugFile) -> Iterator[LadybugFile]:
        """Closes the database. The copy takes its place if nothing fails."""
        database.execute("CHECKPOINT")  # Moves the log into the file.
        database.close()
        with self._replacement() as path:
            shutil.copyfile(self._folder.database, path)
            with closing(LadybugFile(path)) as copy:
                yield copy
                copy.execute("CHECKPOINT")

    @contextmanager
    def _replacement(self) -> Iterator[Path]:
        """A place to build a database, which takes over only once it is complete."""
        path = folders.private(self._folder.scratch) / self._folder.database.name
        try:
            yield path
            path.chmod(0o600)
            with path.open("r+b") as file:
                os.fsync(file.fileno())
            path.replace(self._folder.database)
        finally:
            shutil.rmtree(self._folder.scratch)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            if str(error).startswith("Binder exception"):
                raise unreleased_format(self._folder.path) from error
            raise StoreError(
                f"cannot use the store at {self._folder.path}: {' '.join(str(error).split())}; "
                "check the disk's free space and the folder's permissions, or restore a backup"
            ) from error
