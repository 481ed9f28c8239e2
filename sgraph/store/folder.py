"""The folder of an embedded store: its files, its format and the lock that processes share."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from sgraph import folders
from sgraph.errors import StoreError
from sgraph.store.engine import FORMAT, check_format

POLL_S = 0.005


class StoreFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.database = self.path / "graph.lbdb"
        self.blocks = self.path / "blocks.sqlite"
        self.scratch = self.path / "sgraph.scratch"
        self._format = self.path / "sgraph.format"
        self._revision = self.path / "sgraph.revision"

    def check(self) -> None:
        """Refuse a path that is not, and cannot become, a store of ours. Changes nothing."""
        existing = next(path for path in (self.path, *self.path.parents) if path.exists())
        if not existing.is_dir():
            raise StoreError(f"{existing} is a file, and a store is a folder; give another --db")
        if existing == self.path:
            names = [entry.name for entry in self.path.iterdir()]
            if names and not self._format.exists():
                raise StoreError(f"{self.path} holds other files; give --db a new or empty folder")
            self.format()
        if not os.access(existing, os.W_OK | os.X_OK):
            raise StoreError(f"{existing} is not writable; allow writing or give another --db")

    def create(self) -> None:
        if not self._format.exists():
            self.check()
            folders.private(self.path).chmod(0o700)
            self._format.touch(0o600)

    @contextmanager
    def locked(self, *, writing: bool) -> Iterator[None]:
        """One writer or many readers. The system releases the lock of a process that dies."""
        path = self.path / "sgraph.lock"
        with closing(filelock.ReadWriteLock(path, blocking=False, is_singleton=False)) as lock:
            # Whoever waits holds the queue, so a run of writes or reads cannot starve the others.
            with filelock.FileLock(self.path / "sgraph.queue", mode=0o600).acquire(
                poll_interval=POLL_S
            ):
                # Polled, because a wait inside the lock would not hear Ctrl-C.
                while True:
                    try:
                        lock.acquire_write() if writing else lock.acquire_read()
                        break
                    except filelock.Timeout:
                        time.sleep(POLL_S)
            self.format()
            if writing:
                self._begin_revision()
            yield

    def revision(self) -> bytes:
        """Changes before every write, which tells readers that what they have open is stale."""
        return self._revision.read_bytes()

    def _begin_revision(self) -> None:
        if not self._format.stat().st_size:
            self.mark_current()
        self._revision.touch(0o600)
        # In place, so that it needs no free space.
        with self._revision.open("r+b") as file:
            file.write(os.urandom(16))

    def mark_current(self) -> None:
        # Over the old number, so that a crash cannot leave the file empty.
        with self._format.open("r+b") as file:
            file.write(b"%d\n" % FORMAT)

    def format(self) -> int:
        # The file is empty until the first write.
        text = self._format.read_bytes().strip() if self._format.exists() else b""
        if text and not text.isdigit():
            raise StoreError(f"{self._format} is damaged; restore the store from a backup")
        check_format(int(text or FORMAT), self.path)
        return int(text or FORMAT)
