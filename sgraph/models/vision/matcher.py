"""Images and phrases in one space, by SigLIP. It errs in other ways than the chat model."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from sgraph.models.embedder import Vectors
from sgraph.models.hub import fetch
from sgraph.models.loading import load_network
from sgraph.models.memory import Batches
from sgraph.models.weights import read_weights

MATCHER = "google/siglip-base-patch16-224"
PHRASES = Path(__file__).with_name("phrases.npz")
"""The vectors of the phrases that every ingest needs, from scripts/phrase_vectors.py."""
_CAPTIONS_AT_ONCE = 16
_loading = threading.RLock()


class PictureTower:
    def __init__(self) -> None:
        import transformers

        from sgraph.models.precision import images_at_once

        self._network = load_network(transformers.SiglipVisionModel, MATCHER, "vision")
        self.batch_size = images_at_once(self._network.device)
        self._batches = Batches(MATCHER, self.batch_size)
        self._processor = transformers.AutoImageProcessor.from_pretrained(fetch(MATCHER))

    def embed(self, images: Sequence[Image]) -> Vectors:
        """A unit vector for each."""
        network = self._network
        pixels = self._processor(list(images), return_tensors="pt").pixel_values.to(network.dtype)
        return _units(network, pixels, self._batches)


class TextTower:
    def __init__(self) -> None:
        import torch
        import transformers

        folder = fetch(MATCHER)
        self._network = load_network(transformers.SiglipTextModel, MATCHER, "text")
        self._batches = Batches(MATCHER, _CAPTIONS_AT_ONCE)
        self._tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
        (sharpness,) = read_weights(folder, torch.float32, "logit_scale").values()
        self._sharpness = float(sharpness.exp())

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Their products with a picture's vector are log-odds, but for a constant."""
        # SigLIP reads a text's last position, and was trained on texts padded to the full length.
        tokens = self._tokenizer(
            list(texts), padding="max_length", truncation=True, return_tensors="pt"
        ).input_ids
        return _units(self._network, tokens, self._batches) * self._sharpness


@lru_cache(maxsize=10_000)
def phrase_vector(phrase: str) -> Vectors:
    """One at a time, since a phrase's mates in a batch would change its last digits."""
    shipped = _shipped()
    return shipped[phrase] if phrase in shipped else load_texts().embed([phrase])[0]


def load_pictures() -> PictureTower:
    """Loaded once in each process."""
    with _loading:
        return _pictures()


def load_texts() -> TextTower:
    with _loading:
        return _texts()


@cache
def _shipped() -> dict[str, Vectors]:
    with np.load(PHRASES) as stored:
        vectors = stored["vectors"].astype(np.float32)
        return dict(zip(stored["phrases"].tolist(), vectors, strict=True))


def _units(network: Any, inputs: Any, batches: Batches) -> Vectors:
    import torch

    with torch.inference_mode():
        pooled = batches.run(
            inputs.unbind(),
            lambda batch: network(torch.stack(list(batch)).to(network.device)).pooler_output,
        )
        return np.asarray(torch.nn.functional.normalize(torch.stack(pooled).float()).cpu())


_pictures, _texts = cache(PictureTower), cache(TextTower)
