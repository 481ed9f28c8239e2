"""Sentence vectors, for comparing words by meaning. Runs without torch, so it starts at once."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sgraph.models.hub import fetch
from sgraph.models.onnx import open_session

Vectors = NDArray[np.float32]

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 128
_BATCH = 128
_REMEMBERED = 50_000


class Embedder:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        folder = fetch(EMBEDDER, ["onnx/model.onnx", "tokenizer.json"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = open_session(folder / "onnx/model.onnx")
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text, so a dot product is a cosine."""
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known = self._known
        new = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            known.update(zip(batch, self._encode(batch), strict=True))
        return np.array([known[text] for text in texts], dtype=np.float32).reshape(-1, 384)

    def _encode(self, texts: list[str]) -> Vectors:
        encodings = self._tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        summed = (self._session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        return np.asarray(summed / np.linalg.norm(summed, axis=1, keepdims=True), dtype=np.float32)


@cache
def embedder() -> Embedder:
    return Embedder()


def similarity(left: Sequence[str], right: Sequence[str]) -> Vectors:
    """The cosine of every text on the left with every text on the right."""
    vectors = embedder()([*left, *right])
    return vectors[: len(left)] @ vectors[len(left) :].T
