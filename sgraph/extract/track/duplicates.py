"""Detectors report one thing twice: a part beside the whole, or a group around its members."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Flags
from sgraph.extract.observations import Look
from sgraph.extract.tuned import Section
from sgraph.graph import Detection
from sgraph.language import kinds

Hits = dict[int, int]
"""Where a track was seen: from the index of a look to that of a detection in it, in order."""

_IDENTITY = Section("identity")


def repeats(detections: Sequence[Detection], share: float = _IDENTITY.nested) -> Flags:
    """A matrix that says which detection (row) repeats which surer one (column)."""
    found = np.array([d[2:] for d in detections]).reshape(-1, 4)
    scores = np.array([d.score for d in detections])
    families = np.array([kinds.family(d.label) for d in detections])
    smaller = np.minimum.outer(boxes.area(found), boxes.area(found))
    nested = boxes.shared_area(found[:, None], found) > share * smaller
    weaker = scores[:, None] < np.where(scores[:, None] < _IDENTITY.certain, scores, 0)
    return np.asarray(nested & weaker & (families[:, None] == families))


def join_duplicates(
    tracks: Mapping[int, Hits], looks: Sequence[Look], known: Container[int]
) -> list[tuple[list[int], Hits]]:
    """Fold each track into an earlier one that it repeats whenever both are seen.

    `tracks` are in order of birth, and no two that are `known` are joined. Each result has the
    numbers of its tracks, and their hits.
    """
    order = {number: rank for rank, number in enumerate(tracks)}
    repeated: Counter[tuple[int, int]] = Counter()
    for look in looks:
        for row, column in np.argwhere(repeats(look.detections)).tolist():
            one, other = look.tracks[row], look.tracks[column]
            # One vehicle behind another is common, and is what a collision looks like.
            if one is None or other is None or look.detections[row].label in kinds.VEHICLES:
                continue
            earlier, later = sorted((order[one], order[other]))
            repeated[later, earlier] += 1
    joined = [([number], dict(hits)) for number, hits in tracks.items()]
    handovers = set(_handovers(list(tracks.values()), looks))
    # Latest first, so that a duplicate of a duplicate ends up with the original.
    for pair in sorted(repeated.keys() | handovers, reverse=True):
        (numbers, copy), (own_numbers, original) = (joined[rank] for rank in pair)
        mostly = repeated[pair] >= _IDENTITY.mostly * sum(at in original for at in copy)
        distinct = all(any(n in known for n in side) for side in (numbers, own_numbers))
        if distinct or not (mostly or pair in handovers):
            continue
        for at, index in copy.items():
            rivals = (original.get(at, index), index)
            original[at] = max(rivals, key=lambda rival: looks[at].detections[rival].score)
        own_numbers += numbers
        numbers.clear()
        copy.clear()
    return [(numbers, dict(sorted(hits.items()))) for numbers, hits in joined if hits]


def _handovers(tracks: Sequence[Hits], looks: Sequence[Look]) -> Iterator[tuple[int, int]]:
    """Someone who falls may be boxed in one or two pieces, and then whole under a new track.

    So a new track takes over from one that ends at once, inside it.
    """
    born_s = [looks[min(hits)].time_s for hits in tracks]
    for earlier, hits in enumerate(tracks):
        end = max(hits)
        ended_s, last = looks[end].time_s, looks[end].detections[hits[end]]
        if last.label not in kinds.PEOPLE or ended_s - born_s[earlier] <= _IDENTITY.handover_s:
            continue
        box = np.array(last[2:])
        first = bisect_left(born_s, ended_s - _IDENTITY.handover_s)
        for later in range(first, bisect_right(born_s, looks[min(end + 1, len(looks) - 1)].time_s)):
            new = tracks[later]
            if (following := next((at for at in new if at > end), None)) is None:
                continue
            piece, whole = (looks[at].detections[new[at]] for at in (min(new), following))
            nested = boxes.shared_area(box, np.array(whole[2:])) > _IDENTITY.nested * boxes.area(
                box
            )
            walked_in = boxes.at_a_side(np.array(piece[2:]))
            if nested and piece.label in kinds.PEOPLE and not walked_in:
                yield later, earlier
