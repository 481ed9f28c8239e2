"""Colours: a name for each vehicle's, and a histogram to know a person again by."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image
from scipy.special import log_expit

from sgraph.extract.boxes import Floats
from sgraph.extract.observations import Look, Sighting, Trait
from sgraph.extract.picture.matching import Picture
from sgraph.extract.tuned import Section
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.models.vision.packing import packed, unpacked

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
_PLAIN = ("black", "grey", "silver", "white")
PAINTS = {f"{name} car": name for name in (*_PLAIN, *_HUES.values(), "brown")}
# Left, top, right and bottom, in fractions of a box. Around them is road or wall.
_BODYWORK = 0.15, 0.15, 0.85, 0.8
_CLOTHES = (0.25, 0.15, 0.75, 0.5), (0.25, 0.5, 0.75, 0.85)
_SIDE, _LEVELS = 12, 6


def vehicle_colours(image: Image.Image, detections: Sequence[Detection]) -> tuple[Sighting, ...]:
    """By their pixels. Vehicles are too many and too small to ask a language model about."""
    cars = {index: d for index, d in enumerate(detections) if d.label in kinds.CARS}
    scene = np.asarray(image.resize((32, 32), Image.Resampling.NEAREST)).reshape(-1, 3) / 255
    if not cars or np.ptp(scene, axis=1).mean() < _COLOUR.monochrome:
        return ()
    tint = np.median((scene + 0.02) / (scene + 0.02).mean(axis=1, keepdims=True), axis=0)
    names = {index: _by_pixels(_pixels(image, car, _BODYWORK), tint) for index, car in cars.items()}
    # Grey is as often black in the sun or white in the shade, so it only casts doubt.
    return tuple(
        Sighting(index, (), (Trait(None, "colour", name, _COLOUR.by_pixels * (name != "grey")),))
        for index, name in names.items()
    )


def with_embedded_colours(looks: Iterable[Look]) -> Iterator[Look]:
    """Once a vehicle's crop has an embedding, that names its colour, being right more often."""
    known: dict[int | None, Trait] = {}

    def corrected(look: Look, seen: Sighting) -> Sighting:
        trait = None if seen.detection is None else known.get(look.tracks[seen.detection])
        return seen._replace(traits=(trait,)) if trait and seen.traits else seen

    for look in looks:
        for ended in look.ended:
            known.pop(ended, None)
        for seen in look.sightings:
            index = seen.detection
            if seen.embedding and index is not None and look.detections[index].label in kinds.CARS:
                known[look.tracks[index]] = Trait(None, "colour", _by_embedding(seen.embedding), 1)
        yield look._replace(sightings=tuple(corrected(look, seen) for seen in look.sightings))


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


def _by_embedding(embedding: bytes) -> str:
    picture = Picture(unpacked([embedding])[0])
    odds = {
        name: log_expit(picture.lead("thing", [words], list(PAINTS)))
        + _COLOUR.plain_prior * (name in _PLAIN)
        for words, name in PAINTS.items()
    }
    return max(odds, key=odds.__getitem__).replace("silver", "grey")


def _by_pixels(pixels: Floats, tint: Floats) -> str:
    # Paint is coloured both as it shows, and with the tint of the light taken out.
    both = np.array([pixels, pixels / tint])
    saturation = (np.ptp(both, axis=2) / (both.max(axis=2) + _COLOUR.darkness)).min(axis=0)
    coloured = saturation > _COLOUR.saturation
    if coloured.mean() >= _COLOUR.coloured_share:
        red, green, blue = np.median(both[1, coloured], axis=0)
        hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
        return next(name for limit, name in _HUES.items() if hue <= limit)
    # Glass, tyres and shade are dark on any car, so the lighter half tells the paint.
    lightness = np.quantile(pixels.mean(axis=1), (0.5, 0.65, 0.8, 0.9)).mean()
    if lightness < _COLOUR.black:
        return "black"
    return "white" if lightness > _COLOUR.white else "grey"
