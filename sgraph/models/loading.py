"""Choosing a model and loading it, once in each process."""

import logging
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgraph.errors import ModelError
from sgraph.models.hub import fetch

if TYPE_CHECKING:
    from sgraph.models.protocol import Model

log = logging.getLogger(__name__)

AUTO = "auto"
GEMMA = "google/gemma-3-4b-it"
SMOL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
_FAMILIES = ("gemma3", "smolvlm", "idefics3")
_GEMMA_PARAMETERS = 4.3e9
_WORKING_BYTES = 2e9
_loading = threading.Lock()


def is_server(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def model_name(name: str) -> str:
    """The name that a clip records. Only `auto` and a server's unnamed model are choices."""
    if is_server(name):
        from sgraph.models.server import full_name

        return full_name(name)
    if name == AUTO:
        return _choose()
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def load_model(name: str = AUTO) -> "Model":
    with _loading:
        return _load(model_name(name))


def load_network(loader: Any, name: str, tower: str | None = None) -> Any:
    """A transformers network, or its `text` or `vision` tower, on the best device."""
    folder = fetch(name)
    import transformers

    from sgraph.models import kernels, precision

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = precision.best_device()
    try:
        config = transformers.AutoConfig.from_pretrained(folder)
        dtype, prefix = precision.best_dtype(device), f"{tower}_model." if tower else ""
        if tower:
            config = getattr(config, f"{tower}_config")
        else:
            loader = loader._model_mapping[type(config)]
        network = loader.from_pretrained(
            None, config=config, state_dict=read_weights(folder, dtype, prefix), dtype=dtype
        )
        if (folder / "generation_config.json").exists():
            network.generation_config = transformers.GenerationConfig.from_pretrained(folder)
        network = network.to(device).eval().requires_grad_(False)
    except Exception as error:
        raise _unloadable(name, error) from error
    kernels.tune(network)
    return network


def read_weights(folder: Path, dtype: Any, prefix: str) -> dict[str, Any]:
    """Read one at a time: transformers maps the whole float32 file, which doubles peak memory."""
    from safetensors import safe_open

    weights = {}
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "pt", backend="pread") as file:
            for key in (key for key in file.offset_keys() if key.startswith(prefix)):
                weight = file.get_tensor(key)
                weights[key] = weight.to(dtype) if weight.is_floating_point() else weight
    if not weights:
        raise FileNotFoundError("it has no .safetensors file")
    return weights


@cache
def _load(name: str) -> "Model":
    if is_server(name):
        from sgraph.models.server import ServerModel

        return ServerModel(name)
    folder = fetch(name)
    log.info("Loading %s", name)
    import transformers

    from sgraph.models.local import LocalModel

    transformers.logging.set_verbosity_error()
    try:
        family = transformers.AutoConfig.from_pretrained(folder).model_type
        if family not in _FAMILIES:
            raise ModelError(
                f"{name} is a {family} model, and sgraph runs only Gemma 3 and SmolVLM "
                "vision-language models itself; name one of those, or a server that runs it"
            )
        processor = transformers.AutoProcessor.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error
    return LocalModel(name, load_network(transformers.AutoModelForImageTextToText, name), processor)


def _unloadable(name: str, error: Exception) -> ModelError:
    cause = str(error).strip().partition("\n")[0]
    return ModelError(f"cannot load model {name} ({cause}); name a complete transformers model")


@cache
def _choose() -> str:
    from sgraph.models import precision

    device = precision.best_device()
    needed = _GEMMA_PARAMETERS * precision.best_dtype(device).itemsize + _WORKING_BYTES
    if precision.free_bytes(device) < needed:
        why_not = f"no accelerator here has {needed / 1e9:.0f} GB free"
    else:
        try:
            fetch(GEMMA)
        except ModelError:
            why_not = "there is no access to Gemma 3"
        else:
            log.info("Using %s. For a smaller model, pass --model %s", GEMMA, SMOL)
            return GEMMA
    log.info(
        "Using %s, since %s. For Gemma 3, accept its licence on Hugging Face, run `hf auth login` "
        "and pass --model %s",
        SMOL,
        why_not,
        GEMMA,
    )
    return SMOL
