"""Colours from pixels: a name for each vehicle's, and a histogram to know a person again by."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from sgraph.extract.boxes import Floats
from sgraph.extract.observations import Sighting, Trait
from sgraph.extract.tuned import Section
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.models.vision.packing import packed

_COLOUR = Section("colour")
_HUES = {
    18: "red",
    40: "orange",
    70: "yellow",
    170: "green",
    265: "blue",
    320: "purple",
    360: "red",
}
# Left, top, right and bottom, in fractions of a box. Around them is road or wall.
_BODYWORK = 0.15, 0.15, 0.85, 0.8
_CLOTHES = (0.25, 0.15, 0.75, 0.5), (0.25, 0.5, 0.75, 0.85)
_SIDE, _LEVELS = 12, 6


def vehicle_colours(image: Image.Image, detections: Sequence[Detection]) -> tuple[Sighting, ...]:
    """Vehicles are too many and too small to ask a model about."""
    cars = {index: d for index, d in enumerate(detections) if d.label in kinds.CARS}
    scene = np.asarray(image.resize((32, 32), Image.Resampling.NEAREST)).reshape(-1, 3) / 255
    if not cars or np.ptp(scene, axis=1).mean() < _COLOUR.monochrome:
        return ()
    tint = np.median((scene + 0.02) / (scene + 0.02).mean(axis=1, keepdims=True), axis=0)
    return tuple(
        Sighting(index, (), (_colour(_pixels(image, car, _BODYWORK), tint),))
        for index, car in cars.items()
    )


def appearances(image: Image.Image, detections: Sequence[Detection]) -> tuple[bytes | None, ...]:
    """Histograms of people's upper and lower clothes. Unpacked, equal ones have a product of 1."""
    return tuple(_appearance(image, d) if d.label in kinds.PEOPLE else None for d in detections)


def _appearance(image: Image.Image, person: Detection) -> bytes:
    parts = np.array([_pixels(image, person, part) for part in _CLOTHES])
    # Each pixel is shared between the two nearest levels, so that a small change stays small.
    levels = (1 - abs(parts[..., None] * (_LEVELS - 1) - np.arange(_LEVELS))).clip(0)
    counts = np.einsum("pnr,png,pnb->prgb", *np.moveaxis(levels, 2, 0)).ravel()
    return packed(np.sqrt(counts))


def _pixels(image: Image.Image, detection: Detection, part: Sequence[float]) -> Floats:
    start, end = np.reshape(detection[2:], (2, 2)).clip(0, 1) * image.size
    left, top, right, bottom = (start + np.reshape(part, (2, 2)) * (end - start)).ravel()
    patch = image.resize((_SIDE, _SIDE), Image.Resampling.NEAREST, (left, top, right, bottom))
    return np.asarray(np.reshape(np.asarray(patch), (-1, 3)) / 255)


def _colour(pixels: Floats, tint: Floats) -> Trait:
    # Paint is coloured both as it shows, and with the tint of the light taken out.
    both = np.array([pixels, pixels / tint])
    saturation = (np.ptp(both, axis=2) / (both.max(axis=2) + _COLOUR.darkness)).min(axis=0)
    coloured = saturation > _COLOUR.saturation
    if coloured.mean() >= _COLOUR.coloured_share:
        red, green, blue = np.median(both[1, coloured], axis=0)
        hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
        name = next(name for limit, name in _HUES.items() if hue <= limit)
        return Trait(None, "colour", name, min(1.0, 2 * float(coloured.mean())))
    # Glass, tyres and shade are dark on any car, so the lighter half tells the paint.
    lightness = np.quantile(pixels.mean(axis=1), (0.5, 0.65, 0.8, 0.9)).mean()
    name = (
        "black" if lightness < _COLOUR.black else "grey" if lightness < _COLOUR.white else "white"
    )
    margin = min(abs(lightness - _COLOUR.black), abs(lightness - _COLOUR.white))
    return Trait(None, "colour", name, min(1.0, 0.25 + float(margin) / _COLOUR.sure_margin))
