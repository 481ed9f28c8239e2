"""Decoding ahead of the consumer."""

import atexit
from collections.abc import Generator, Iterator
from contextvars import ContextVar
from queue import SimpleQueue
from threading import Event, Semaphore, Thread
from typing import TypeVar

T = TypeVar("T")

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    """For long loops: an hour of stillness yields nothing, and Ctrl-C must not wait for it."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise GeneratorExit


def prefetch(frames: Iterator[T], depth: int = 4) -> Generator[T, None, None]:
    """The same items and errors in the same order, made up to `depth` ahead on another thread.

    Closing the result closes `frames` and ends the thread.
    """
    made: SimpleQueue[tuple[T] | BaseException] = SimpleQueue()
    room, abandoned = Semaphore(depth), Event()

    def make() -> None:
        _abandoned.set(abandoned)
        try:
            while room.acquire():
                stop_if_abandoned()
                made.put((next(frames),))
        except BaseException as ending:
            made.put(ending)

    def stop() -> None:
        abandoned.set()
        room.release()
        thread.join()

    # A consumer that dies leaves this unclosed, and Python would wait for an ordinary thread.
    thread = Thread(target=make, name="sgraph-prefetch", daemon=True)
    thread.start()
    atexit.register(stop)
    try:
        while isinstance(item := made.get(), tuple):
            room.release()
            yield item[0]
        if not isinstance(item, StopIteration):
            raise item
    finally:
        stop()
        atexit.unregister(stop)
        if isinstance(frames, Generator):
            frames.close()
