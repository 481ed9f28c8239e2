"""Detections of made-up scenes, for tests of tracks and geometry."""

from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.track.identity import track
from sgraph.models.vision.detector import Detection


def seen(label, x, y, width=0.1, height=0.1, score=0.98):
    """A detection centred on x, y and cut to the frame; None when it is out of view."""
    edges = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    left, top, right, bottom = (min(max(edge, 0.0), 1.0) for edge in edges)
    return Detection(label, score, left, top, right, bottom) if right - left > width / 5 else None


def person(x, y=0.5, score=0.98):
    return seen("person", x, y, 0.12, 0.5, score)


def film(scene, seconds, fps):
    """Looks at a scene, which is a function from a time to detections."""
    times = [step / fps for step in range(round(seconds * fps))]
    return [(time_s, [d for d in scene(time_s) if d]) for time_s in times]


def facts_of(looks):
    times = [time_s for time_s, _ in looks]
    return geometry_facts(track(looks), times, times[-1] + 0.1, 1.0)
