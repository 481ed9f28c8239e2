"""Detectors report one thing twice: a part beside the whole, or a group around its members."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags
from sgraph.language import kinds
from sgraph.models.vision.detector import Detection

Look = tuple[float, Sequence[Detection]]
Sighting = tuple[int, int]
"""The index of a look, and of a detection in it."""

# The share of the smaller box that lies in the larger.
_NESTED = 0.8
# A child in front of an adult is also a box within a box, but one that the detector is sure of.
_CERTAIN = 0.97
_MOSTLY = 0.75
_HANDOVER_S = 1.0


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
    handovers = set(_handovers(tracks, looks))
    # Latest first, so that an echo of an echo ends up with the original.
    for later, earlier in sorted(repeats.keys() | handovers, reverse=True):
        echo, original = joined[later], joined[earlier]
        mostly = repeats[later, earlier] >= _MOSTLY * sum(look in original for look in echo)
        if not echo or not (mostly or (later, earlier) in handovers):
            continue
        for look, index in echo.items():
            rivals = (original.get(look, index), index)
            original[look] = max(rivals, key=lambda rival: looks[look][1][rival].score)
        echo.clear()
    return [sorted(track.items()) for track in joined if track]


def _handovers(
    tracks: Sequence[list[Sighting]], looks: Sequence[Look]
) -> Iterator[tuple[int, int]]:
    """Someone who falls may be boxed in two pieces, and then whole under the new piece's track.

    So a new track takes over from one that ends at once, inside it. `tracks` are in order of birth.
    """
    born_s = [looks[track[0][0]][0] for track in tracks]
    for earlier, track in enumerate(tracks):
        look, index = track[-1]
        ended_s, last = looks[look][0], looks[look][1][index]
        if last.label not in kinds.PEOPLE or ended_s - born_s[earlier] <= _HANDOVER_S:
            continue
        box = np.array(last[2:])
        for later in range(
            bisect_left(born_s, ended_s - _HANDOVER_S), bisect_right(born_s, ended_s)
        ):
            first, following = (
                tracks[later][0],
                next((s for s in tracks[later] if s[0] > look), None),
            )
            if following is None:
                continue
            piece, whole = (looks[at][1][i] for at, i in (first, following))
            nested = boxes.shared_area(box, np.array(whole[2:])) > _NESTED * boxes.area(box)
            walked_in = boxes.at_a_side(np.array(piece[2:]))
            if nested and piece.label in kinds.PEOPLE and not walked_in:
                yield later, earlier
