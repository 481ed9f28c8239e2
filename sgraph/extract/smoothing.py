"""Noisy values at single looks into spans of time, without flicker."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sgraph.extract.boxes import Flags, Floats
from sgraph.graph import Window

LEAST = 0.07
"""A span must reach this confidence to be a fact."""
ADAPTIVE_LEAD_S = 0.5
"""Under adaptive sampling a long gap means that nothing moved, so a change is at the gap's end."""
# A span reaches out from its peak for as long as it keeps this share of it.
_SHOULDER = 0.35
# A frame that stands for longer than this is no flicker: the picture really stayed so.
_FLICKER_S = 1.5
# Boxes come more often than keyframes: of their states and breaks, only one this short is flicker.
_BOX_FLICKER_S = 0.5
# One second of near-certainty (3 nats) pays for one change of state, but not for two.
_FLOOR, _SWITCH = 0.05, 1.6
# The first and last frames have a neighbour on one side only, which cannot make them flicker.
_AT_AN_END = 1.5
_PINNED = 8


class Run(NamedTuple):
    first: int
    last: int
    confidence: float


def cells(
    times_s: Sequence[float], start_s: float, end_s: float, lead_s: float = math.inf
) -> list[Window]:
    """The stretch of time that each look stands for.

    Changes fall midway between looks, but at most `lead_s` before the one that shows them.
    """
    inner = [max((a + b) / 2, b - lead_s) for a, b in pairwise(times_s)]
    edges = [round(min(max(edge, start_s), end_s), 3) for edge in (start_s, *inner, end_s)]
    return [Window(*pair) for pair in pairwise(edges)][: len(times_s)]


def spells(
    holds: Flags, times_s: Floats, until_s: Floats, shortest_s: float = _BOX_FLICKER_S
) -> Iterator[slice]:
    """Where something holds, given whether it does at each look."""
    joined: list[slice] = []
    for stretch in _stretches(holds):
        if joined and times_s[stretch.start] - times_s[joined[-1].stop] < _BOX_FLICKER_S:
            stretch = slice(joined.pop().start, stretch.stop)
        joined.append(stretch)
    for spell in joined:
        whole = spell == slice(0, len(holds))
        if whole or until_s[spell.stop - 1] - times_s[spell.start] >= shortest_s:
            yield spell


def clusters(indices: Iterable[int], missed: int) -> list[list[int]]:
    """Ascending indices, split wherever more than `missed` in a row are left out."""
    ordered = np.array(sorted(indices))
    return [
        p.tolist() for p in np.split(ordered, np.flatnonzero(np.diff(ordered) > missed + 1) + 1)
    ]


def runs(values: Mapping[int, float], spans: Sequence[Window]) -> list[Run]:
    """Where something holds, given its confidence in the cells in which it was seen at all."""
    found: list[Run] = []
    for cluster in clusters(values, 2):
        first, last = max(cluster[0] - 1, 0), min(cluster[-1] + 1, len(spans) - 1)
        raw = np.array([values.get(index, 0.0) for index in range(first, last + 1)])
        brief = np.array(
            [cell.end_s - cell.start_s <= _FLICKER_S for cell in spans[first : last + 1]]
        )
        smooth = np.where(brief, ndimage.convolve1d(raw, [0.25, 0.5, 0.25], mode="nearest"), raw)
        # A gap of one frame is bridged, but a span never spreads into frames that did not show it.
        holds = (raw > 0) | (brief & (np.pad(raw, 1)[:-2] > 0) & (np.pad(raw, 1)[2:] > 0))
        peak = ndimage.maximum_filter1d(smooth, 7, mode="nearest")
        for part in _stretches(holds & (smooth >= _SHOULDER * peak)):
            confidence = float(np.quantile(smooth[part], 0.75))
            if confidence >= LEAST:
                found.append(Run(int(first + part.start), int(first + part.stop - 1), confidence))
    return found


def _stretches(holds: Flags) -> list[slice]:
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


def states(
    shares: np.ndarray, spans: Sequence[Window], pinned: Sequence[bool]
) -> list[tuple[int, Run]]:
    """The likeliest sequence of exclusive states, given each cell's share of each (Viterbi).

    A cell that is `pinned` is known to be much like the one before it.
    """
    weights = np.clip([cell.end_s - cell.start_s for cell in spans], 1.0, 3.0)
    weights[[0, -1]] *= _AT_AN_END
    gains = np.log(np.maximum(shares, _FLOOR)) * weights[:, None]
    switching = _SWITCH * (1 - np.eye(shares.shape[1]))
    totals, back = gains[0], []
    for gain, is_pinned in zip(gains[1:], pinned[1:], strict=True):
        options = totals[:, None] - switching * (_PINNED if is_pinned else 1)
        back.append(options.argmax(axis=0))
        totals = options.max(axis=0) + gain
    path = [int(totals.argmax())]
    for came_from in reversed(back):
        path.append(int(came_from[path[-1]]))
    path.reverse()
    starts = [i for i in range(len(path)) if i == 0 or path[i] != path[i - 1]]
    return [
        (path[first], Run(first, stop - 1, float(shares[first:stop, path[first]].mean())))
        for first, stop in pairwise([*starts, len(path)])
    ]
