"""Detectors report one thing twice: a part beside the whole, or a group around its members."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sgraph.extract import boxes, kinds
from sgraph.extract.boxes import Flags
from sgraph.models.detector import Detection

Look = tuple[float, Sequence[Detection]]
Sighting = tuple[int, int]
"""The index of a look, and of a detection in it."""

# The share of the smaller box that lies in the larger.
_NESTED = 0.8
# A child in front of an adult is also a box within a box, but one that the detector is sure of.
_CERTAIN = 0.97
_MOSTLY = 0.75


def echoes(detections: Sequence[Detection]) -> Flags:
    """A matrix that says which detection (row) repeats which surer one (column)."""
    found = np.array([d[2:] for d in detections]).reshape(-1, 4)
    scores = np.array([d.score for d in detections])
    families = np.array([kinds.family(d.label) for d in detections])
    smaller = np.minimum.outer(boxes.area(found), boxes.area(found))
    nested = boxes.shared_area(found[:, None], found) > _NESTED * smaller
    weaker = scores[:, None] < np.where(scores[:, None] < _CERTAIN, scores, 0)
    return np.asarray(nested & weaker & (families[:, None] == families))


def join_echoes(tracks: Sequence[list[Sighting]], looks: Sequence[Look]) -> list[list[Sighting]]:
    """Fold each track into an earlier one that it repeats whenever both are seen."""
    owners = {sighting: number for number, track in enumerate(tracks) for sighting in track}
    repeats: Counter[tuple[int, int]] = Counter()
    for look, (_, detections) in enumerate(looks):
        for one, other in np.argwhere(echoes(detections)).tolist():
            # One vehicle behind another is common, and is what a collision looks like.
            if detections[one].label in kinds.VEHICLES:
                continue
            if (look, one) in owners and (look, other) in owners:
                earlier, later = sorted((owners[look, one], owners[look, other]))
                repeats[later, earlier] += 1
    joined = [dict(track) for track in tracks]
    # Latest first, so that an echo of an echo ends up with the original.
    for (later, earlier), count in sorted(repeats.items(), reverse=True):
        echo, original = joined[later], joined[earlier]
        if not echo or count < _MOSTLY * sum(look in original for look in echo):
            continue
        for look, index in echo.items():
            rivals = (original.get(look, index), index)
            original[look] = max(rivals, key=lambda rival: looks[look][1][rival].score)
        echo.clear()
    return [sorted(track.items()) for track in joined if track]
