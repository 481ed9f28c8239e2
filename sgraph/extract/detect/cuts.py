"""Telling a cut between shots from movement or a flash. No track may run across one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from sgraph.extract.tuned import Section
from sgraph.video import Frame

_SIDE = 16
_CUT = Section("cut")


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
    return bool(layout_kept < _CUT.layout_kept and colours_kept < _CUT.colours_kept)


def with_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    """Each frame, and whether it opens a new shot, which makes it a changed frame."""
    before, cut_s = None, -_CUT.shortest_shot_s
    for frame, now in _without_flashes(frames):
        if before and frame.time_s - cut_s >= _CUT.shortest_shot_s and _is_cut(before, now):
            cut_s = frame.time_s
            yield replace(frame, changed=True), True
        else:
            yield frame, False
        before = now


def _without_flashes(frames: Iterable[Frame]) -> Iterator[tuple[Frame, _Glance]]:
    """After what looks like a cut, frames are held back, and dropped if the picture returns."""
    before: _Glance | None = None
    held: list[tuple[Frame, _Glance]] = []
    for frame in frames:
        now = _glance(frame.image)
        if held and frame.time_s - held[0][0].time_s > _CUT.longest_flash_s:
            yield from held
            before, held = held[-1][1], []
        if held and before and before.layout @ now.layout >= _CUT.layout_back:
            frame = replace(frame, changed=frame.changed or any(f.changed for f, _ in held))
            held = []
        if held or (before and _is_cut(before, now)):
            held.append((frame, now))
        else:
            before = now
            yield frame, now
    yield from held
