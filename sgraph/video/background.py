"""Decoding ahead of the consumer."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def prefetch(frames: Iterator[T], depth: int = 4) -> Generator[T, None, None]:
    """The same items and errors in the same order, made up to `depth` ahead on another thread.

    Closing the result waits for the item being made, then closes `frames` and ends the thread.
    """

    def take_one() -> list[T]:
        return list(islice(frames, 1))

    worker = ThreadPoolExecutor(1, thread_name_prefix="sgraph-prefetch")
    try:
        ahead = deque(worker.submit(take_one) for _ in range(depth))
        while taken := ahead.popleft().result():
            ahead.append(worker.submit(take_one))
            yield taken[0]
    finally:
        worker.shutdown(cancel_futures=True)
        if isinstance(frames, Generator):
            frames.close()
