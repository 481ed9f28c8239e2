"""Parts of frames, and their embeddings."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from sgraph.extract import boxes
from sgraph.extract.cache import OutputCache
from sgraph.graph import Detection
from sgraph.models.vision.matcher import load_pictures
from sgraph.models.vision.packing import packed
from sgraph.models.vision.texts import SIGLIP
from sgraph.video import Frame

Region = tuple[float, float, float, float]
_MARGIN = 0.05


class Crop(NamedTuple):
    frame: Frame
    region: Region

    def image(self) -> Image:
        whole = self.frame.image
        edges = zip(self.region, whole.size * 2, strict=True)
        left, top, right, bottom = (round(edge * side) for edge, side in edges)
        return whole.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def padded(detection: Detection) -> Region:
    box = np.array(detection[2:])
    reach = boxes.sides(box) * _MARGIN
    left, top, right, bottom = np.clip(box + np.append(-reach, reach), 0, 1).tolist()
    return left, top, right, bottom


def batch_size() -> int:
    return load_pictures().batch_size


def embeddings(crops: Sequence[Crop], cache: OutputCache) -> list[bytes]:
    def embed(new: list[Crop]) -> list[str]:
        vectors = load_pictures().embed([crop.image() for crop in new])
        return [b64encode(packed(vector)).decode() for vector in vectors]

    texts = cache.through(crops, lambda crop: [SIGLIP, crop.frame.time_s, crop.region], embed)
    return list(map(b64decode, texts))
