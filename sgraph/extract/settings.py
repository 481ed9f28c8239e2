"""Everything that decides which graph a video becomes."""

import hashlib
from pathlib import Path
from typing import Literal

from sgraph.extract.vocabulary import read_vocabulary
from sgraph.graph import Frozen
from sgraph.models.loading import model_name
from sgraph.video.sampling import Sampling

Extractor = Literal["probe", "frame", "batch"]
EXTRACTORS: tuple[Extractor, ...] = ("probe", "frame", "batch")
VERSION = 1
"""Raise this when graphs change, so that ingesting again redoes older ones."""
DETECTOR = "facebook/detr-resnet-50"


class Settings(Frozen):
    model: str = "auto"
    extractor: Extractor | None = None
    """None takes `probe` where the model can do it, and `frame` where it cannot."""
    sampling: str = "adaptive"
    vocabulary: Path | None = None
    detector: str = DETECTOR


def describe(settings: Settings) -> dict[str, str]:
    """The settings as a clip records them. Equal descriptions give equal graphs."""
    extractor = settings.extractor or "probe"
    described = {
        "sampling": str(Sampling.parse(settings.sampling)),
        "extractor": extractor,
        "version": str(VERSION),
    }
    if settings.vocabulary:
        content = read_vocabulary(settings.vocabulary).model_dump_json()
        described["vocabulary"] = hashlib.sha256(content.encode()).hexdigest()[:16]
    if extractor == "probe":
        described["detector"] = model_name(settings.detector)
    return described | {"model": model_name(settings.model)}
