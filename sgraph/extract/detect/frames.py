"""Which frames are worth the detector's time."""

from collections.abc import Iterable, Sequence

from sgraph.graph import Fact, Window
from sgraph.language import kinds
from sgraph.models.vision.detector import Detection
from sgraph.video import Frame

# At 5 a second a jolt can be suspected; it takes this many to tell it from a jittery box.
CLOSER_FPS = 15
_AROUND_S = 1.0
_CONFIDENT = 0.7


def wants_detection(
    frame: Frame, last_detected_s: float | None, last_detections: Sequence[Detection]
) -> bool:
    """Every changed frame, and those between while there are vehicles, which need more looks."""
    if frame.changed or last_detected_s is None:
        return True
    return any(d.label in kinds.VEHICLES and d.score >= _CONFIDENT for d in last_detections)


def closer_looks(facts: Iterable[Fact]) -> list[Window]:
    """Where to detect again at `CLOSER_FPS`, to confirm and time a possible collision.

    The windows ascend and do not overlap. The last may reach past the end of the clip.
    """
    windows: list[Window] = []
    for time_s in sorted(fact.start_s for fact in facts if fact.predicate == "jolted"):
        start_s = max(0.0, time_s - _AROUND_S)
        if windows and start_s <= windows[-1].end_s:
            start_s = windows.pop().start_s
        windows.append(Window(start_s, time_s + _AROUND_S))
    return windows
