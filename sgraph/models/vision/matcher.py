"""Which of some texts a picture shows, by SigLIP. It errs in other ways than the chat model."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PIL.Image import Image
from scipy.special import softmax

from sgraph.models.embedder import Vectors
from sgraph.models.hub import fetch
from sgraph.models.loading import load_network
from sgraph.models.memory import Batches
from sgraph.models.protocol import Completion
from sgraph.models.weights import read_weights

MATCHER = "google/siglip-base-patch16-224"
_CAPTION = "a photo of a {}."
_CAPTIONS_AT_ONCE = 16
_loading = threading.RLock()


class PictureTower:
    def __init__(self) -> None:
        import transformers

        from sgraph.models.precision import images_at_once

        self._network = load_network(transformers.SiglipVisionModel, MATCHER, "vision")
        self._batches = Batches(MATCHER, images_at_once(self._network.device))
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


class Matcher:
    def __init__(self, things: Sequence[str]) -> None:
        self._things = things
        # One tower after the other, so that ingest never holds the two together.
        self._captions = TextTower().embed([_CAPTION.format(thing) for thing in things])
        self._pictures = load_pictures()

    def shares(self, images: Sequence[Image]) -> list[list[Completion]]:
        """For each image, the share of each thing. They sum to 1."""
        return [
            list(map(Completion, self._things, softmax(self._captions @ seen).tolist()))
            for seen in self._pictures.embed(images)
        ]


def load_matcher(things: tuple[str, ...]) -> Matcher:
    """Loaded once in each process, as are the towers."""
    with _loading:
        return _matcher(things)


def load_pictures() -> PictureTower:
    with _loading:
        return _pictures()


def load_texts() -> TextTower:
    with _loading:
        return _texts()


def _units(network: Any, inputs: Any, batches: Batches) -> Vectors:
    import torch

    with torch.inference_mode():
        pooled = batches.run(
            inputs.unbind(),
            lambda batch: network(torch.stack(list(batch)).to(network.device)).pooler_output,
        )
        return np.asarray(torch.nn.functional.normalize(torch.stack(pooled).float()).cpu())


_matcher, _pictures, _texts = lru_cache(maxsize=1)(Matcher), cache(PictureTower), cache(TextTower)
