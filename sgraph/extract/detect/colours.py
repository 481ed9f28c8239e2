"""A vehicle's colour, from its pixels. Vehicles are too many and too small to ask a model about."""

import colorsys
from collections import Counter
from collections.abc import Sequence

import numpy as np
from PIL import Image

from sgraph.extract.observations import Sighting, Trait
from sgraph.graph import Detection
from sgraph.language import kinds

_HUES = (
    (15, "red"),
    (40, "orange"),
    (70, "yellow"),
    (170, "green"),
    (265, "blue"),
    (320, "purple"),
    (361, "red"),
)
_GRID = 8
# Below this spread between channels, the footage is black and white, and says nothing of colour.
_MONOCHROME = 3


def vehicle_colours(image: Image.Image, detections: Sequence[Detection]) -> tuple[Sighting, ...]:
    cars = [(index, d) for index, d in enumerate(detections) if d.label in kinds.CARS]
    if not cars or np.ptp(np.asarray(image.resize((32, 32))), axis=2).mean() < _MONOCHROME:
        return ()
    return tuple(Sighting(index, (), (_colour(image, car),)) for index, car in cars)


def _colour(image: Image.Image, car: Detection) -> Trait:
    # The middle of the box, a little low: the rest is road, and the top is glass.
    width, height = car.right - car.left, car.bottom - car.top
    body = (
        car.left + 0.2 * width,
        car.top + 0.3 * height,
        car.right - 0.2 * width,
        car.bottom - 0.25 * height,
    )
    left, top, right, bottom = (
        edge * side for edge, side in zip(body, image.size * 2, strict=True)
    )
    patch = image.resize((_GRID, _GRID), Image.Resampling.BOX, box=(left, top, right, bottom))
    ((name, count),) = Counter(
        _name(*p) for p in np.asarray(patch).reshape(-1, 3) / 255
    ).most_common(1)
    return Trait(None, "colour", name, count / _GRID**2)


def _name(red: float, green: float, blue: float) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if value < 0.25 or saturation < 0.35:
        return "black" if value < 0.3 else "grey" if value < 0.7 else "white"
    return next(name for limit, name in _HUES if hue * 360 < limit)
