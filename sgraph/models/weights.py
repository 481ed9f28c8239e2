"""The weights in a model's folder."""

import math
from pathlib import Path
from typing import Any

from sgraph.models.hub import weight_files


def read_weights(folder: Path, dtype: Any, prefix: str) -> dict[str, Any]:
    """Read one at a time: transformers maps the whole float32 file, which doubles peak memory."""
    from safetensors import safe_open

    files = weight_files(folder)
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise FileNotFoundError(f"it lacks {', '.join(missing)}")
    weights = {}
    for name in files:
        with safe_open(folder / name, "pt", backend="pread") as file:
            for key in (key for key in file.offset_keys() if key.startswith(prefix)):
                weight = file.get_tensor(key)
                weights[key] = weight.to(dtype) if weight.is_floating_point() else weight
    return weights


def count_parameters(folder: Path) -> int:
    """From the files' headers, so it needs no torch. A file that cannot be read counts nothing."""
    from safetensors import SafetensorError, safe_open

    total = 0
    for name in weight_files(folder):
        try:
            with safe_open(folder / name, "numpy") as file:
                total += sum(math.prod(file.get_slice(k).get_shape()) for k in file.offset_keys())
        except (OSError, SafetensorError):
            continue
    return total
