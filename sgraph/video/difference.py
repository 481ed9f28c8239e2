"""Where two grey thumbnails differ, once noise and exposure are allowed for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Grey = NDArray[np.floating]
Region = tuple[slice, slice]

# Grey levels. Keyframes of heavily compressed still footage flicker by less than this.
MIN_CONTRAST = 10
# Times the median difference, which makes it four standard deviations of Gaussian noise.
NOISE_FACTOR = 6
# Noise is taken to be no stronger than this, or a cut would pass for noise.
MAX_NOISE = 4
# Edges shimmer with compression and a trembling camera, by up to this share of their contrast.
EDGE_SHARE = 0.15
# Automatic exposure and mains flicker stay within these. A lamp switched on or off does not.
MAX_GAIN = 1.4
MAX_OFFSET = 25
# Thumbnail pixels. A person a tenth of the picture high covers about 25, and a hand about 10.
MIN_PATCH_AREA = 4
# Joins the digits of a clock, and the two edges of something that has moved, into one patch.
_REACH = (2, 7)


class Patch(NamedTuple):
    region: Region
    area: int


class Difference(NamedTuple):
    patches: list[Patch]
    gain: float
    offset: float
    """The later picture's exposure is `gain` times the earlier one's, plus `offset`."""

    @property
    def area(self) -> int:
        return sum(patch.area for patch in self.patches)


def compare(before: Grey, after: Grey) -> Difference:
    gain, offset, noise = _exposure(before[::3, ::3].ravel(), after[::3, ::3].ravel())
    expected = np.clip(before * gain + offset, 0, 255)
    # Overlays, black bars and burnt-out highlights follow the exposure partly or not at all.
    allowed = np.clip(after, np.minimum(before, expected), np.maximum(before, expected))
    excess = abs(after - allowed) - max(MIN_CONTRAST, NOISE_FACTOR * min(noise, MAX_NOISE))
    if np.count_nonzero(excess > 0) < MIN_PATCH_AREA:
        return Difference([], gain, offset)
    differs = excess > EDGE_SHARE * np.minimum(_edges(expected), _edges(after))
    labels, _ = ndimage.label(ndimage.maximum_filter(differs, _REACH))
    labels *= differs
    areas = np.bincount(labels.ravel())[1:]
    patches = map(Patch, ndimage.find_objects(labels), areas.tolist())
    return Difference([patch for patch in patches if patch.area >= MIN_PATCH_AREA], gain, offset)


def _exposure(before: Grey, after: Grey) -> tuple[float, float, float]:
    """Gain, offset and noise, fitted to the pixels that agree so that movement has no say."""
    gain, offset = 1.0, _median(after - before)
    for _ in range(2):
        error = abs(after - before * gain - offset)
        agree = error <= 3 * _median(error) + 1
        x, y = before[agree], after[agree]
        mean_x, mean_y = float(x.mean()), float(y.mean())
        # Adding one to each side makes the gain of a featureless picture 1.
        slope = (((x - mean_x) * (y - mean_y)).mean() + 1) / (x.var() + 1)
        gain = min(max(float(slope), 1 / MAX_GAIN), MAX_GAIN)
        offset = min(max(mean_y - gain * mean_x, -MAX_OFFSET), MAX_OFFSET)
    return gain, offset, _median(abs(after - before * gain - offset))


def _median(values: Grey) -> float:
    middle = values.size // 2
    return float(np.partition(values, middle)[middle])


def _edges(picture: Grey) -> Grey:
    spread: Grey = ndimage.morphological_gradient(picture, size=3)
    return spread
