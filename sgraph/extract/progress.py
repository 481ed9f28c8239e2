"""How much of the work on one part of a video is done.

Seconds of footage are a poor measure: still ones cost next to nothing, and the decoder runs ahead
of the model. So work is counted as looks are finished, in units of one frame shown to the model.
"""

import threading
from collections.abc import Callable, Iterable, Iterator

from sgraph.extract.observations import Look
from sgraph.graph import Window
from sgraph.video import Sampling

OnProgress = Callable[[float], None]
"""Is told a time that lies as far through the footage as the work has got."""

# Rough ratios on a CPU, with the default models.
_DETECTION_WORK = 0.3
_DECODING_WORK_PER_S = 0.02
# Adaptive sampling shows the model about one frame for each second of movement.
_BUSY_WORK_PER_S = 1.0
# Held back for closer looks, which are chosen last. This is about those of one fall or jolt.
_CLOSER_WORK = 7.0


class Meter:
    """Footage that is still to come is taken to be busy, so the estimate errs on the low side."""

    def __init__(
        self, span: Window, sampling: Sampling, looks_closer: bool, on_progress: OnProgress
    ) -> None:
        self._span, self._on_progress = span, on_progress
        self._length_s = span.end_s - span.start_s
        self._work_per_s = {
            "adaptive": _BUSY_WORK_PER_S,
            "fps": sampling.amount,
            "uniform": sampling.amount / (self._length_s or 1),
        }[sampling.kind]
        self._held_back = _CLOSER_WORK if looks_closer else 0
        self._share = 0.0
        self._lock = threading.Lock()

    def repeat(self, _decoded_s: float) -> None:
        """For the decoder's thread. A listener can stop the work, even while nothing moves."""
        self._report(0)

    def first_pass(self, looks: Iterable[Look]) -> Iterator[Look]:
        work = 0.0
        for look in looks:
            work += 1 if look.examined else _DETECTION_WORK
            passed_s = max(0, look.time_s - self._span.start_s)
            work_per_s = max(self._work_per_s, work / (passed_s + 1 / self._work_per_s))
            done = work + passed_s * _DECODING_WORK_PER_S
            left = max(0, self._length_s - passed_s) * work_per_s + self._held_back
            self._report(done / (done + left))
            yield look

    def closer_pass(self, frames: float) -> Callable[[], None]:
        """Spreads what is left over about this many frames. Call the result after each."""
        step = (1 - self._share) / (frames + 1)
        return lambda: self._report(self._share + step)

    def _report(self, share: float) -> None:
        with self._lock:
            self._share = min(1, max(self._share, share))
            self._on_progress(self._span.start_s + self._share * self._length_s)
