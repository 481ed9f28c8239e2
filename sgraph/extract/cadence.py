"""Which frames are worth the detector's time."""

from collections.abc import Sequence

from sgraph.extract import kinds
from sgraph.models.detector import Detection
from sgraph.video import Frame

_CONFIDENT = 0.7


def wants_detection(
    frame: Frame, last_detected_s: float | None, last_detections: Sequence[Detection]
) -> bool:
    """Every changed frame, and those between while there are vehicles, which need more looks."""
    if frame.changed or last_detected_s is None:
        return True
    return any(d.label in kinds.VEHICLES and d.score >= _CONFIDENT for d in last_detections)
