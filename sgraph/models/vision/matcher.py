"""Images and phrases in one space, by SigLIP. It errs in other ways than the chat model."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL.Image import Image

from sgraph.models.embedder import Vectors
from sgraph.models.hub import fetch
from sgraph.models.loading import load_network
from sgraph.models.memory import Batches
from sgraph.models.vision.texts import SIGLIP, text_encoder

PHRASES = Path(__file__).with_name("phrases.npz")
"""The vectors of the phrases that every ingest needs, from scripts/phrase_vectors.py."""
_loading = threading.Lock()


class PictureTower:
    def __init__(self) -> None:
        import transformers

        from sgraph.models.precision import images_at_once

        self._network = load_network(transformers.SiglipVisionModel, SIGLIP, "vision")
        self.batch_size = images_at_once(self._network.device)
        self._batches = Batches(SIGLIP, self.batch_size)
        self._processor = transformers.AutoImageProcessor.from_pretrained(fetch(SIGLIP))

    def embed(self, images: Sequence[Image]) -> Vectors:
        """A unit vector for each."""
        import torch

        network = self._network
        pixels = self._processor(list(images), return_tensors="pt").pixel_values.to(network.dtype)
        with torch.inference_mode():
            pooled = self._batches.run(
                pixels.unbind(),
                lambda batch: network(torch.stack(list(batch)).to(network.device)).pooler_output,
            )
            return np.asarray(torch.nn.functional.normalize(torch.stack(pooled).float()).cpu())


def phrase_vector(phrase: str) -> Vectors:
    """One at a time, since a phrase's mates in a batch would change its last digits."""
    shipped = _shipped()
    return shipped[phrase] if phrase in shipped else text_encoder().embed([phrase])[0]


def load_pictures() -> PictureTower:
    """Loaded once in each process."""
    with _loading:
        return _pictures()


@cache
def _shipped() -> dict[str, Vectors]:
    with np.load(PHRASES) as stored:
        vectors = stored["vectors"].astype(np.float32)
        return dict(zip(stored["phrases"].tolist(), vectors, strict=True))


_pictures = cache(PictureTower)
