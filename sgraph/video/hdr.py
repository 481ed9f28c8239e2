"""Showing HDR video on the ordinary scale that models were trained on."""

from functools import cache

import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray
from PIL.ImageFilter import Color3DLUT

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
# ITU-R BT.2408 puts a sheet of white paper at this brightness.
WHITE_NITS = 203
# Light up to this share of white is kept as it is, and the rest is squeezed in above it.
KNEE = 0.6
_STEPS = 33
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


@cache
def tone_map(transfer: int) -> Color3DLUT:
    """A filter from BT.2100 RGB, PQ or HLG, to ordinary RGB."""
    blue, green, red = np.indices((_STEPS,) * 3) / (_STEPS - 1)
    signal = np.stack([red, green, blue], axis=-1)
    nits = _pq_nits(signal) if transfer == ColorTrc.SMPTE2084 else _hlg_nits(signal)
    light = np.maximum(nits / WHITE_NITS @ _BT2020_TO_BT709.T, 0)
    peak = np.maximum(light.max(axis=-1, keepdims=True), KNEE)
    squeezed = KNEE + (1 - KNEE) * np.tanh((peak - KNEE) / (1 - KNEE))
    table = (light * squeezed / peak) ** (1 / 2.2)
    return Color3DLUT(_STEPS, table.ravel().tolist())


def _pq_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(1000 * scene * (scene @ _BT2020_LUMINANCE)[..., None] ** 0.2)
