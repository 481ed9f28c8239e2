"""Detections of made-up scenes, for tests of tracks and geometry."""

from sgraph.extract.chunks import Chunk
from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.observations import Look
from sgraph.extract.track.identity import Identities
from sgraph.extract.track.tracker import Tracker
from sgraph.graph import Detection, in_time_order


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


def track(film):
    tracker = Tracker()
    looks = [tracker.update(Look(time_s, tuple(found))) for time_s, found in film]
    return Identities().resolve(Chunk(looks, 0, len(looks), None))


def facts_of(film):
    return in_time_order(geometry_facts(track(film), film[-1][0] + 0.1, 1.0))
