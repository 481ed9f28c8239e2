"""Finding a model's files: in a folder, in the local cache, or on the Hugging Face hub."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sgraph.errors import ModelError

log = logging.getLogger(__name__)

WEIGHTS = ("*.json", "*.safetensors", "*.jinja", "*.txt", "*.model")
_HUB_TIMEOUT_S = 5


def fetch(name: str, patterns: Sequence[str] = WEIGHTS) -> Path:
    """The folder that holds a model. A model that is already here needs no network."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from huggingface_hub import HfApi, snapshot_download
    from huggingface_hub.errors import HFValidationError

    try:
        with suppress(FileNotFoundError):
            folder = Path(
                snapshot_download(name, allow_patterns=list(patterns), local_files_only=True)
            )
            # Another program may have fetched only the configuration or the tokenizer.
            if any(path.suffix in (".safetensors", ".onnx") for path in folder.rglob("*")):
                return folder
        # The download retries for minutes; this one request fails at once.
        HfApi().model_info(name, timeout=_HUB_TIMEOUT_S)
        log.info("Downloading %s from Hugging Face; this happens once", name)
        return Path(snapshot_download(name, allow_patterns=list(patterns)))
    except HFValidationError as error:
        raise ModelError(
            f"model {name} is neither a folder nor a hub id; name a folder that exists, or an id "
            "such as HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
        ) from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"cannot get model {name} ({cause}); check its spelling and the network. For a gated "
            f"model, accept its licence at https://huggingface.co/{name} and run `hf auth login`"
        ) from error
