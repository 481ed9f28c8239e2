"""Which of some things a picture shows, by SigLIP. It errs in other ways than the chat model."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from PIL.Image import Image

from sgraph.models.hub import fetch
from sgraph.models.loading import load_network, read_weights
from sgraph.models.protocol import Completion

MATCHER = "google/siglip-base-patch16-224"
_CAPTION = "a photo of a {}."
_CAPTIONS_AT_ONCE = 16
_loading = threading.Lock()


class Matcher:
    def __init__(self, things: Sequence[str]) -> None:
        import torch
        import transformers

        folder = fetch(MATCHER)
        self._things = things
        # One tower after the other, so that the two never take memory together.
        captions = _embed_captions(things)
        self._encoder = load_network(transformers.SiglipVisionModel, MATCHER, "vision")
        self._processor = transformers.AutoImageProcessor.from_pretrained(folder)
        (sharpness,) = read_weights(folder, torch.float32, "logit_scale").values()
        self._captions = captions * float(sharpness.exp())

    def shares(self, images: Sequence[Image]) -> list[list[Completion]]:
        """For each image, the share of each thing. They sum to 1."""
        import torch

        encoder, found = self._encoder, []
        # One at a time: batched kernels would let a frame's mates change its result.
        for image in images:
            pixels = self._processor(image, return_tensors="pt").pixel_values
            with torch.inference_mode():
                seen = encoder(pixels.to(encoder.device, encoder.dtype)).pooler_output.float()
                scores = self._captions @ torch.nn.functional.normalize(seen)[0]
            found.append(list(map(Completion, self._things, scores.softmax(0).tolist())))
        return found


def _embed_captions(things: Sequence[str]) -> Any:
    import torch
    import transformers

    network = load_network(transformers.SiglipTextModel, MATCHER, "text")
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(fetch(MATCHER))
    # SigLIP reads a text's last position, and was trained on texts padded to the full length.
    captions = [_CAPTION.format(thing) for thing in things]
    tokens = tokenizer(captions, padding="max_length", return_tensors="pt").input_ids
    with torch.inference_mode():
        batches = tokens.to(network.device).split(_CAPTIONS_AT_ONCE)
        vectors = torch.cat([network(batch).pooler_output for batch in batches])
    return torch.nn.functional.normalize(vectors.float())


def load_matcher(things: tuple[str, ...]) -> Matcher:
    """Loaded once in each process."""
    with _loading:
        return _load(things)


_load = lru_cache(maxsize=1)(Matcher)
