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
# About as many as one fall needs.
_CLOSER_LOOKS = 23


class Meter:
    """Footage that is still to come is taken to be busy, so the estimate errs on the low side."""

    def __init__(self, span: Window, sampling: Sampling, on_progress: OnProgress) -> None:
        self._span, self._on_progress = span, on_progress
        self._length_s = span.end_s - span.start_s
        self._work_per_s = {
            "adaptive": _BUSY_WORK_PER_S,
            "fps": sampling.amount,
            "uniform": sampling.amount / (self._length_s or 1),
        }[sampling.kind]
        self._work = self._passed_s = self._held_back = self._share = 0.0
        self._lock = threading.Lock()

    def repeat(self, _decoded_s: float) -> None:
        """For the decoder's thread. A listener can stop the work, even while nothing moves."""
        self.report(0)

    def expect_closer_looks(self, count: float = _CLOSER_LOOKS) -> None:
        """They go back over footage that has been passed, so a share is held back for them."""
        self._held_back = count * _DETECTION_WORK

    def counted(self, looks: Iterable[Look]) -> Iterator[Look]:
        for look in looks:
            self._work += 1 if look.is_keyframe else _DETECTION_WORK
            if look.time_s - self._span.start_s < self._passed_s:
                self._held_back = max(_DETECTION_WORK, self._held_back - _DETECTION_WORK)
            passed_s = self._passed_s = max(self._passed_s, look.time_s - self._span.start_s)
            work_per_s = max(self._work_per_s, self._work / (passed_s + 1 / self._work_per_s))
            done = self._work + passed_s * _DECODING_WORK_PER_S
            left = max(0, self._length_s - passed_s) * work_per_s + self._held_back
            self.report(done / (done + left))
            yield look

    def report(self, share: float) -> None:
        with self._lock:
            self._share = min(1, max(self._share, share))
            self._on_progress(self._span.start_s + self._share * self._length_s)
