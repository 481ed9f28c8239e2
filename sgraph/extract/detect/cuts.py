"""Telling a cut between shots from mere movement. No track may run across one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from sgraph.video import Frame

_SIDE = 16
_SHORTEST_SHOT_S = 1.1
# From one frame to the next, a pan keeps most colours and a light switch keeps the layout.
_LAYOUT_KEPT, _COLOURS_KEPT = 0.35, 0.75


class _Glance(NamedTuple):
    layout: np.ndarray
    colours: np.ndarray


def _glance(image: Image.Image) -> _Glance:
    pixels = np.asarray(image.resize((2 * _SIDE, 2 * _SIDE), Image.Resampling.BOX, reducing_gap=2))
    grey = pixels.reshape(_SIDE, 2, _SIDE, 6).mean(axis=(1, 3)).ravel()
    grey -= grey.mean()
    bins = (pixels.reshape(-1, 3) // 43) @ np.array([36, 6, 1])
    return _Glance(grey / (np.linalg.norm(grey) or 1), np.bincount(bins, minlength=216) / len(bins))


def _is_cut(before: _Glance, after: _Glance) -> bool:
    layout_kept = before.layout @ after.layout
    colours_kept = np.minimum(before.colours, after.colours).sum()
    return bool(layout_kept < _LAYOUT_KEPT and colours_kept < _COLOURS_KEPT)


def with_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    """Each frame, and whether it opens a new shot, which makes it a changed frame."""
    before, cut_s = None, -_SHORTEST_SHOT_S
    for frame in frames:
        now = _glance(frame.image)
        if before and frame.time_s - cut_s >= _SHORTEST_SHOT_S and _is_cut(before, now):
            cut_s = frame.time_s
            yield replace(frame, changed=True), True
        else:
            yield frame, False
        before = now
