"""Running out of memory: a batch shrinks until it fits."""

import gc
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from sgraph.errors import ModelError

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

# Only CUDA and XPU have an exception of their own. Apple's GPUs and the CPU raise RuntimeError.
_PHRASES = ("out of memory", "can't allocate memory", "not enough memory")


class Batches:
    """Splits work into batches. Once one has not fitted, all later ones are half its size."""

    def __init__(self, model: str, size: int) -> None:
        self._model = model
        self._size = size

    def run(
        self, items: Sequence[Item], work: Callable[[Sequence[Item]], Iterable[Result]]
    ) -> list[Result]:
        results: list[Result] = []
        start = 0
        while batch := items[start : start + self._size]:
            try:
                results += list(work(batch))
                start += len(batch)
                continue
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback would keep the batch's tensors alive.
            gc.collect()
            if len(batch) == 1:
                raise out_of_memory(self._model)
            self._size = len(batch) // 2
            log.info("%s ran out of memory; going on in batches of %d", self._model, self._size)
        return results


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(phrase in str(error) for phrase in _PHRASES)


def out_of_memory(model: str) -> ModelError:
    return ModelError(
        f"there is not enough memory for {model}; close other programs that use the GPU or much "
        "memory, or name a smaller model"
    )
