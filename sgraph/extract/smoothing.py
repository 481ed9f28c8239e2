"""Noisy values at single looks into spans of time, without flicker."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from sgraph.extract.boxes import Flags, Floats
from sgraph.graph import Window

ADAPTIVE_LEAD_S = 0.5
"""Under adaptive sampling a long gap means that nothing moved, so a change is at the gap's end."""
# Boxes come more often than keyframes: of their states and breaks, only one this short is flicker.
_BOX_FLICKER_S = 0.5


def cells(
    times_s: Sequence[float], start_s: float, end_s: float, lead_s: float = math.inf
) -> list[Window]:
    """The stretch of time that each look stands for.

    Changes fall midway between looks, but at most `lead_s` before the one that shows them.
    """
    inner = [max((a + b) / 2, b - lead_s) for a, b in pairwise(times_s)]
    edges = [round(min(max(edge, start_s), end_s), 3) for edge in (start_s, *inner, end_s)]
    return [Window(*pair) for pair in pairwise(edges)][: len(times_s)]


def states(
    probabilities: Floats, lengths_s: Floats, flicker_s: float | Floats
) -> list[tuple[int, slice]]:
    """Exclusive states and their cells, given each cell's (row's) probability of each.

    They are right for the most seconds that can be expected, less half of `flicker_s` for each
    change (Viterbi). So a certain state between two others must last longer than that.
    """
    gains = probabilities * lengths_s[:, None]
    switching = 1 - np.eye(gains.shape[1])
    totals, back = gains[0], []
    for gain, cost in zip(gains[1:], np.broadcast_to(flicker_s, len(gains))[1:] / 2, strict=True):
        options = totals[:, None] - switching * cost
        back.append(options.argmax(axis=0))
        totals = options.max(axis=0) + gain
    path = [int(totals.argmax())]
    for came_from in reversed(back):
        path.append(int(came_from[path[-1]]))
    path.reverse()
    return [(path[first], slice(first, stop)) for first, stop in pairwise(_edges(np.array(path)))]


def spells(
    holds: Flags, times_s: Floats, until_s: Floats, shortest_s: float = _BOX_FLICKER_S
) -> Iterator[slice]:
    """Where something holds, given whether it does at each look."""
    edges = _edges(holds)
    firsts, stops = np.array(edges[:-1]), np.array(edges[1:])
    certain = np.eye(2)[holds[firsts].astype(int)]
    # A lone look at the very end has no length, and still counts.
    lengths_s = until_s[stops - 1] - times_s[firsts] + 1e-6
    for state, run in states(certain, lengths_s, shortest_s):
        if state:
            yield slice(edges[run.start], edges[run.stop])


def clusters(indices: Iterable[int], missed: int) -> list[list[int]]:
    """Ascending indices, split wherever more than `missed` in a row are left out."""
    ordered = np.array(sorted(indices))
    return [
        p.tolist() for p in np.split(ordered, np.flatnonzero(np.diff(ordered) > missed + 1) + 1)
    ]


def _edges(values: np.ndarray) -> list[int]:
    """Where each run of equal values begins, and then the end."""
    return [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
