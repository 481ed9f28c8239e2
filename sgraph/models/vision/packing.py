"""Image embeddings as they are stored: one signed byte for each dimension."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def packed(vector: NDArray[np.floating]) -> bytes:
    return bytes(np.round(vector * (127 / abs(vector).max())).astype(np.int8).tobytes())


def unpacked(embeddings: Sequence[bytes]) -> NDArray[np.float32]:
    """A unit vector for each. There must be at least one."""
    rows = np.frombuffer(b"".join(embeddings), np.int8).reshape(len(embeddings), -1)
    vectors = rows.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
