"""SigLIP's text side in NumPy, on the mapped weights: a question needs no torch and no loading."""

import json
import math
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from sgraph.errors import ModelError
from sgraph.models.embedder import Vectors
from sgraph.models.hub import fetch

SIGLIP = "google/siglip-base-patch16-224"
SIZE = 768
"""Of an embedding."""
_LAYERS, _HEADS, _TOKENS, _EPSILON = 12, 12, 64, 1e-6
_BATCH = 8
_REMEMBERED = 5000


class TextEncoder:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        folder = fetch(SIGLIP)
        try:
            self._weights = _mapped(folder / "model.safetensors")
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:
            raise ModelError(
                f"cannot load {SIGLIP} ({error}); delete {folder.parent.parent}, and run again"
            ) from error
        # SigLIP reads the last position, and was trained on texts padded to the full length.
        self._tokenizer.enable_padding(pad_id=self._tokenizer.token_to_id("</s>"), length=_TOKENS)
        self._tokenizer.enable_truncation(_TOKENS)
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The product with an image's unit vector is log-odds, but for a constant."""
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known = self._known
        new = [text for text in dict.fromkeys(texts) if text not in known]
        for batch in (new[at : at + _BATCH] for at in range(0, len(new), _BATCH)):
            known.update(zip(batch, self._encode(batch), strict=True))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, SIZE)

    def _encode(self, texts: list[str]) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids for text in texts])
        states = self._weights["embeddings.token_embedding.weight"][ids]
        states += self._weights["embeddings.position_embedding.weight"]
        for layer in range(_LAYERS):
            name = f"encoder.layers.{layer}"
            wanted = slice(-1 if layer == _LAYERS - 1 else 0, None)
            normed = self._norm(states, f"{name}.layer_norm1")
            states = states[:, wanted] + self._attend(normed, wanted, f"{name}.self_attn")
            inner = self._linear(self._norm(states, f"{name}.layer_norm2"), f"{name}.mlp.fc1")
            states += self._linear(_gelu(inner), f"{name}.mlp.fc2")
        vectors = self._linear(self._norm(states[:, -1], "final_layer_norm"), "head")
        sharpness = math.exp(self._weights["logit_scale"].item())
        return np.asarray(vectors * (sharpness / np.linalg.norm(vectors, axis=1, keepdims=True)))

    def _attend(self, states: Vectors, wanted: slice, name: str) -> Vectors:
        def heads(rows: Vectors, part: str) -> Vectors:
            projected = self._linear(rows, f"{name}.{part}_proj")
            return projected.reshape(*rows.shape[:2], _HEADS, -1).swapaxes(1, 2)

        scores = heads(states[:, wanted], "q") @ heads(states, "k").swapaxes(2, 3)
        scores = np.exp((scores - scores.max(axis=-1, keepdims=True)) / math.sqrt(SIZE / _HEADS))
        mixed = (scores / scores.sum(axis=-1, keepdims=True)) @ heads(states, "v")
        return self._linear(mixed.swapaxes(1, 2).reshape(len(states), -1, SIZE), f"{name}.out_proj")

    def _linear(self, rows: Vectors, name: str) -> Vectors:
        # As one matrix, or NumPy would multiply text by text.
        flat = rows.reshape(-1, rows.shape[-1]) @ self._weights[f"{name}.weight"].T
        flat += self._weights[f"{name}.bias"]
        return flat.reshape(*rows.shape[:-1], -1)

    def _norm(self, rows: Vectors, name: str) -> Vectors:
        rows = rows - rows.mean(axis=-1, keepdims=True)
        rows /= np.sqrt((rows * rows).mean(axis=-1, keepdims=True) + _EPSILON)
        return np.asarray(rows * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


@cache
def text_encoder() -> TextEncoder:
    return TextEncoder()


@cache
def usual_frame() -> Vectors:
    """Some words fit any picture, and their product with this says how well."""
    text = Path(__file__).with_name("usual_frame.toml").read_text("utf-8")
    return np.array(tomllib.loads(text)["mean"], np.float32)


def is_comparable(embedding: bytes) -> bool:
    """A graph file may hold another encoder's embeddings, or zeros."""
    return len(embedding) == SIZE and any(embedding)


def _gelu(rows: Vectors) -> Vectors:
    """The tanh form. In place, since fresh arrays of this size cost more than the sums."""
    gate = rows * rows
    gate *= 0.044715
    gate += 1
    gate *= rows
    gate *= math.sqrt(2 / math.pi)
    np.tanh(gate, out=gate)
    gate += 1
    gate *= rows
    gate /= 2
    return gate


def _mapped(path: Path) -> dict[str, Vectors]:
    """The safetensors library would copy all 440 MB."""
    content = np.asarray(np.memmap(path, mode="r"))
    length = int.from_bytes(content[:8].tobytes(), "little")
    header, body = json.loads(content[8 : 8 + length].tobytes()), content[8 + length :]
    return {
        key.removeprefix("text_model."): body[slice(*tensor["data_offsets"])]
        .view("<f4")
        .reshape(tensor["shape"])
        for key, tensor in header.items()
        if key.startswith(("text_model.", "logit_scale"))
    }
