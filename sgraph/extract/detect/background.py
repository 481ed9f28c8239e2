"""What a place looks like with nobody in it, to tell whether someone is still there."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy import ndimage

from sgraph.extract.boxes import Floats

_SIDE = 64
# Patches are compared by correlation, which a change of light leaves alone. Above this, a patch
# is unchanged.
_ALIKE = 0.9
# Grey levels by which a cell of the foreground differs, whatever the picture's own noise.
_LEAST_CONTRAST, _NOISE_FACTOR = 10, 5


class Background:
    def __init__(self) -> None:
        self.size = (1, 1)
        self._now = np.zeros((_SIDE, _SIDE))
        self._empty = np.full((_SIDE, _SIDE), np.nan)
        self._shapes: np.ndarray | None = None
        """Found when first needed, once for all the people in a picture."""

    def show(self, image: Image.Image) -> None:
        small = image.resize((_SIDE, _SIDE), Image.Resampling.BOX, reducing_gap=2)
        self.size, self._now = image.size, np.asarray(small.convert("L"), float)
        self._shapes = None

    def learn(self, occupied: Sequence[Floats]) -> None:
        """From the latest picture, outside these boxes."""
        free = np.ones((_SIDE, _SIDE), bool)
        for box in occupied:
            free[_cells(box)] = False
        self._empty = np.where(free, self._now, self._empty)
        self._shapes = None

    def patch(self, box: Floats) -> Floats:
        return self._now[_cells(box)].copy()

    def foreground_near(self, box: Floats) -> Floats | None:
        """The box of the largest new shape that touches this box."""
        if self._shapes is None:
            self._shapes = _shapes(self._now - self._empty)
        shapes = self._shapes
        if not len(touching := np.setdiff1d(shapes[_cells(box)], [0])):
            return None
        largest = touching[np.bincount(shapes.ravel())[touching].argmax()]
        rows, columns = ndimage.find_objects(shapes)[largest - 1]
        return np.asarray(np.divide([columns.start, rows.start, columns.stop, rows.stop], _SIDE))

    def is_empty(self, box: Floats) -> bool:
        is_known = np.isnan(self._empty[_cells(box)]).mean() < 0.5
        return bool(is_known) and self.foreground_near(box) is None

    def still_shows(self, box: Floats, patch: Floats) -> bool:
        """Whether the place is as it was in `patch`, or much more like that than when empty."""
        now, empty = self.patch(box), self._empty[_cells(box)]
        known = ~np.isnan(empty)
        if known.mean() < 0.5:
            return _correlation(now, patch) > _ALIKE
        as_before, as_empty = (_correlation(now[known], other[known]) for other in (patch, empty))
        return as_before > 0.5 and 1 - as_before < (1 - as_empty) / 2


def _shapes(change: Floats) -> np.ndarray:
    """Each cell's number of the new shape that it is in, or 0."""
    if np.isnan(change).all():
        return np.zeros(change.shape, int)
    change = np.nan_to_num(abs(change - np.nanmedian(change)))
    is_new = change > max(_LEAST_CONTRAST, _NOISE_FACTOR * np.median(change))
    return np.asarray(ndimage.label(ndimage.maximum_filter(ndimage.binary_opening(is_new), 3))[0])


def _cells(box: Floats) -> tuple[slice, slice]:
    left, top = np.clip(box[:2] * _SIDE, 0, _SIDE - 1).astype(int)
    right, bottom = np.ceil(box[2:] * _SIDE).astype(int)
    return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))


def _correlation(one: Floats, other: Floats) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) or 1))
