"""Detections and pictures of made-up scenes, for tests of tracks and geometry."""

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from sgraph.extract.chunks import Chunk
from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.observations import Look
from sgraph.extract.track.identity import Identities
from sgraph.extract.track.stage import followed
from sgraph.extract.track.tracker import Tracker
from sgraph.graph import Detection, in_time_order
from sgraph.video import Frame

SIDE = 240


def seen(label, x, y, width=0.1, height=0.1, score=0.98):
    """A detection centred on x, y and cut to the frame; None when it is out of view."""
    edges = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    left, top, right, bottom = (min(max(edge, 0.0), 1.0) for edge in edges)
    return Detection(label, score, left, top, right, bottom) if right - left > width / 5 else None


def person(x, y=0.5, score=0.98):
    return seen("person", x, y, 0.12, 0.5, score)


def film(scene, seconds, fps):
    """Looks at a scene, which is a function from a time to detections."""
    times = [step / fps for step in range(round(seconds * fps))]
    return [(time_s, [d for d in scene(time_s) if d]) for time_s in times]


def track(film):
    tracker = Tracker()
    looks = [tracker.update(Look(time_s, tuple(found), *rest)) for time_s, found, *rest in film]
    return Identities().resolve(Chunk(looks, 0, len(looks), None))


def facts_of(film):
    return in_time_order(geometry_facts(track(film), film[-1][0] + 0.1, 1.0))


def _texture(seed, size, blur):
    noise = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    return ImageOps.autocontrast(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(blur)))


_ROAD, _PAINTS = _texture(0, (SIDE, SIDE), 2), [_texture(n, (24, 24), 1) for n in range(1, 6)]


def picture(found):
    """Patterned patches on a patterned road, the nearest on top."""
    large = _ROAD.resize((4 * SIDE, 4 * SIDE), Image.Resampling.NEAREST)
    for thing, paint in sorted(zip(found, _PAINTS, strict=False), key=lambda p: p[0].bottom):
        left, top, right, bottom = (round(edge * 4 * SIDE) for edge in thing[2:])
        large.paste(paint.resize((right - left, bottom - top)), (left, top))
    return large.reduce(4)


def watched(scene, seconds, shake=lambda t: (0, 0, 0), jitter=0.0):
    """Looks at pictures of a scene, twice a second, with optical flow between them."""
    noise = np.random.default_rng(0)

    def shaken(d, shift, angle):
        shift += complex(d.left + d.right - 1, d.top + d.bottom - 1) / 2 * (np.exp(1j * angle) - 1)
        return Detection(*d[:2], *(d[2:] + noise.normal([shift.real, shift.imag] * 2, jitter)))

    def detected(step):
        time_s = step / 15
        *shift, angle = shake(time_s)
        image = picture(scene(time_s)).rotate(
            -np.degrees(angle), Image.Resampling.BILINEAR, translate=tuple(np.multiply(shift, SIDE))
        )
        found = tuple(shaken(d, complex(*shift), angle) for d in scene(time_s))
        return Frame(time_s, image), None if step % 8 else Look(time_s, found)

    return [look for _, look in followed(map(detected, range(round(seconds * 15))))]
