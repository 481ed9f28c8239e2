"""Which of some things a picture shows, by SigLIP. It errs in other ways than the chat model."""

import threading
from collections.abc import Sequence
from functools import lru_cache

from PIL.Image import Image

from sgraph.models.hub import fetch
from sgraph.models.loading import load_network
from sgraph.models.protocol import Completion

MATCHER = "google/siglip-base-patch16-224"
_CAPTION = "a photo of a {}."
_CAPTIONS_AT_ONCE = 16
_loading = threading.Lock()


class Matcher:
    def __init__(self, things: Sequence[str]) -> None:
        import torch
        import transformers

        self._things = things
        network = load_network(transformers.AutoModel, MATCHER)
        self._processor = transformers.AutoProcessor.from_pretrained(fetch(MATCHER))
        # SigLIP reads a text's last position, and was trained on texts padded to the full length.
        tokens = self._processor.tokenizer(
            [_CAPTION.format(thing) for thing in things], padding="max_length", return_tensors="pt"
        ).input_ids.to(network.device)
        with torch.inference_mode():
            parts = [
                network.text_model(ids).pooler_output for ids in tokens.split(_CAPTIONS_AT_ONCE)
            ]
            captions = torch.nn.functional.normalize(torch.cat(parts).float())
            self._captions = captions * network.logit_scale.float().exp()
        self._encoder = network.vision_model

    def shares(self, images: Sequence[Image]) -> list[list[Completion]]:
        """For each image, the share of each thing. They sum to 1."""
        import torch

        encoder, found = self._encoder, []
        # One at a time: batched kernels would let a frame's mates change its result.
        for image in images:
            pixels = self._processor.image_processor(image, return_tensors="pt").pixel_values
            with torch.inference_mode():
                seen = encoder(pixels.to(encoder.device, encoder.dtype)).pooler_output.float()
                scores = self._captions @ torch.nn.functional.normalize(seen)[0]
            found.append(list(map(Completion, self._things, scores.softmax(0).tolist())))
        return found


def load_matcher(things: tuple[str, ...]) -> Matcher:
    """Loaded once in each process."""
    with _loading:
        return _load(things)


_load = lru_cache(maxsize=1)(Matcher)
