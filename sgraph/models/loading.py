"""Choosing a model and loading it, once in each process."""

import logging
import re
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgraph.errors import ModelError
from sgraph.folders import cache_folder, private
from sgraph.models.hub import CONFIG, fetch, find
from sgraph.models.memory import is_out_of_memory, out_of_memory
from sgraph.models.weights import count_parameters, read_weights

if TYPE_CHECKING:
    from sgraph.models.protocol import Model

log = logging.getLogger(__name__)

AUTO = "auto"
GEMMA = "google/gemma-3-4b-it"
SMOL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
_FAMILIES = ("gemma3", "smolvlm", "idefics3")
_GEMMA_PARAMETERS = 4.3e9
# Encoding 32 images at once takes Gemma 3.6 GB, and the detector and SigLIP share the device.
_WORKING_BYTES = 4.5e9
# Models sold as 3B have a little more or less.
_LARGE_PARAMETERS = 2.8e9
_BILLIONS = re.compile(r"(\d+(?:\.\d+)?)b\b", re.IGNORECASE)
_loading = threading.Lock()


def is_server(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def model_name(name: str) -> str:
    """The name that a clip records. Only `auto` and a server's unnamed model are choices."""
    if is_server(name):
        from sgraph.models.server.model import full_name

        return full_name(name)
    if name == AUTO:
        return _choose()
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def is_large(model: str) -> bool:
    """Whether a local model has about 3 billion parameters or more.

    It needs neither torch nor the network. So a model that is not downloaded is judged by its
    name, and `auto` by whether Gemma is here and fitted when it was last considered.
    """
    if model == AUTO:
        return find(GEMMA) is not None and not _no_room_marker().exists()
    if folder := find(model):
        return count_parameters(folder) >= _LARGE_PARAMETERS
    sizes = _BILLIONS.findall(model.rpartition("/")[2])
    return any(float(size) * 1e9 >= _LARGE_PARAMETERS for size in sizes)


def load_model(name: str = AUTO) -> "Model":
    with _loading:
        return _load(model_name(name))


def load_network(loader: Any, name: str, tower: str | None = None) -> Any:
    """A transformers network, or its `text` or `vision` tower, on the best device."""
    config = _read_config(name)
    if tower:
        config = getattr(config, f"{tower}_config")
    elif type(config) in loader._model_mapping:
        loader = loader._model_mapping[type(config)]
    else:
        raise ModelError(
            f"{name} is a {config.model_type} model; name one that transformers' "
            f"{loader.__name__} can load"
        )
    folder = fetch(name)
    import transformers

    from sgraph.models import kernels, precision

    device = precision.best_device()
    dtype, prefix = precision.best_dtype(device), f"{tower}_model." if tower else ""
    try:
        network, loaded = loader.from_pretrained(
            None,
            config=config,
            state_dict=read_weights(folder, dtype, prefix),
            dtype=dtype,
            output_loading_info=True,
        )
        # transformers fills in what is missing with random numbers.
        if missing := sorted(loaded["missing_keys"]):
            raise ValueError(f"its files lack {len(missing)} of its weights, such as {missing[0]}")
        if (folder / "generation_config.json").exists():
            network.generation_config = transformers.GenerationConfig.from_pretrained(folder)
        network = network.to(device).eval().requires_grad_(False)
    except Exception as error:
        raise _unloadable(name, error) from error
    kernels.tune(network)
    return network


def _read_config(name: str) -> Any:
    """It is fetched alone, so that a model of the wrong kind is refused before its weights come."""
    folder = fetch(name, CONFIG)
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error


@cache
def _load(name: str) -> "Model":
    if is_server(name):
        from sgraph.models.server.model import ServerModel

        return ServerModel(name)
    log.info("Loading %s", name)
    if (family := _read_config(name).model_type) not in _FAMILIES:
        raise ModelError(
            f"{name} is a {family} model, and sgraph runs only Gemma 3 and SmolVLM "
            "vision-language models itself; name one of those, or a server that runs it"
        )
    import transformers

    from sgraph.models.local.model import LocalModel

    try:
        processor = transformers.AutoProcessor.from_pretrained(fetch(name))
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error
    return LocalModel(name, load_network(transformers.AutoModelForImageTextToText, name), processor)


def _unloadable(name: str, error: Exception) -> ModelError:
    if is_out_of_memory(error):
        return out_of_memory(name)
    cause = str(error).strip().partition("\n")[0]
    return ModelError(f"cannot load model {name} ({cause}); name a complete transformers model")


@cache
def _choose() -> str:
    from sgraph.models import precision

    device = precision.best_device()
    needed = _GEMMA_PARAMETERS * precision.best_dtype(device).itemsize + _WORKING_BYTES
    has_room = precision.free_bytes(device) >= needed
    _remember_room(has_room)
    if has_room and _gets_gemma():
        log.info("Using %s. For a smaller model, pass --model %s", GEMMA, SMOL)
        return GEMMA
    no_room = f"no accelerator here has {needed / 1e9:.1f} GB free"
    log.info(
        "Using %s, since %s. For Gemma 3, accept its licence on Hugging Face, run `hf auth login` "
        "and pass --model %s",
        SMOL,
        "Gemma 3 is not downloaded" if has_room else no_room,
        GEMMA,
    )
    return SMOL


def _gets_gemma() -> bool:
    """The hub is asked only when one model or the other has to be downloaded anyway."""
    if not find(SMOL):
        with suppress(ModelError):
            fetch(GEMMA)
    return find(GEMMA) is not None


def _remember_room(has_room: bool) -> None:
    """For `is_large`, since measuring a device needs torch."""
    with suppress(OSError):
        if has_room:
            _no_room_marker().unlink(missing_ok=True)
        else:
            private(cache_folder())
            _no_room_marker().touch()


def _no_room_marker() -> Path:
    return cache_folder() / "no-room-for-gemma"
