"""Everything that decides which graph a video becomes."""

from pathlib import Path
from typing import Literal

from sgraph.graph import Frozen

Extractor = Literal["probe", "frame", "batch"]
EXTRACTORS: tuple[Extractor, ...] = ("probe", "frame", "batch")
DETECTOR = "facebook/detr-resnet-50"


class Settings(Frozen):
    model: str = "auto"
    extractor: Extractor | None = None
    """None takes `probe` where the model can do it, and `frame` where it cannot."""
    sampling: str = "adaptive"
    vocabulary: Path | None = None
    detector: str = DETECTOR
