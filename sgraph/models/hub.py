"""Finding a model's files: in a folder, in the local cache, or on the Hugging Face hub."""

import json
import logging
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from sgraph.errors import ModelError

log = logging.getLogger(__name__)

WEIGHTS = ("*.json", "*.safetensors", "*.jinja", "*.txt", "*.model")
CONFIG = ("config.json",)
REVISIONS = {
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": "4cde9d208e19519c36917aa170fffc7e381aa0ad",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
}
"""The commits that the tests ran with. Any other model stays as it was first downloaded."""
_HUB_TIMEOUT_S = 5


def fetch(name: str, patterns: Sequence[str] = WEIGHTS) -> Path:
    """The folder that holds a model. A model that is already here needs no network."""
    return find(name, patterns) or _download(name, patterns)


def find(name: str, patterns: Sequence[str] = WEIGHTS) -> Path | None:
    """The model's folder, if all that is wanted of it is on this machine.

    The cache is read directly, because the hub's client is slow to import.
    """
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    try:
        revision = REVISIONS.get(name) or (repository / "refs/main").read_text().strip()
    except OSError:
        return None
    folder = repository / "snapshots" / revision
    wanted = _wanted(folder, repository / "trees" / f"{revision}.json", patterns)
    return folder if wanted and all((folder / file).is_file() for file in wanted) else None


def weight_files(folder: Path) -> list[str]:
    """The files that a model's weights should be in, whether or not they are there."""
    try:
        index = json.loads((folder / "model.safetensors.index.json").read_bytes())
        return sorted(set(index["weight_map"].values()))
    except (OSError, ValueError, KeyError):
        return sorted(path.name for path in folder.glob("*.safetensors")) or ["model.safetensors"]


def _wanted(folder: Path, listing: Path, patterns: Sequence[str]) -> list[str]:
    """A download may have been stopped, or another program may have fetched only a few files."""
    try:
        files = json.loads(listing.read_bytes())["files"]
    except (OSError, ValueError, KeyError):
        # Older clients keep no listing.
        named = [pattern for pattern in patterns if "*" not in pattern]
        return [*named, *CONFIG, *weight_files(folder)] if "*.safetensors" in patterns else named
    return [file for file in files if any(fnmatch(file, pattern) for pattern in patterns)]


def _download(name: str, patterns: Sequence[str]) -> Path:
    from huggingface_hub import HfApi, snapshot_download
    from huggingface_hub.errors import HFValidationError

    revision = REVISIONS.get(name)
    try:
        # The download retries for minutes; this one request fails at once.
        HfApi().model_info(name, revision=revision, timeout=_HUB_TIMEOUT_S)
        if patterns != CONFIG:
            log.info("Downloading %s from Hugging Face; this happens once", name)
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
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
