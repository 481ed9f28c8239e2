import json
import logging
import subprocess
import sys

import huggingface_hub
import pytest
import tiny
import torch
import transformers
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from sgraph.cli.demo import sample_video
from sgraph.errors import ModelError, UsageError
from sgraph.extract.settings import DETECTOR
from sgraph.models import loading, precision
from sgraph.models.embedder import EMBEDDER
from sgraph.models.hub import REVISIONS, fetch, find
from sgraph.models.kernels import Int8Linear
from sgraph.models.loading import GEMMA, SMOL, is_large
from sgraph.models.vision.detector import load_detector
from sgraph.models.vision.texts import SIGLIP

FILES = {"config.json": "{}", "model.safetensors": ""}


class Hub:
    """Stands in for the hub's client, and fills a cache as it does."""

    def __init__(self, cache):
        self.cache, self.models, self.requests = cache, {SMOL: FILES}, []

    def model_info(self, name, **_):
        self.requests.append(name)
        if name not in self.models:
            raise OSError("401 gated")

    def snapshot_download(self, name, allow_patterns, revision):
        repository = self.cache / f"models--{name.replace('/', '--')}"
        commit = revision or "f" * 40
        folder = repository / "snapshots" / commit
        contents = {
            repository / "refs/main": commit,
            repository / f"trees/{commit}.json": json.dumps({"files": self.models[name]}),
        }
        for file in huggingface_hub.utils.filter_repo_objects(
            self.models[name], allow_patterns=allow_patterns
        ):
            contents[folder / file] = self.models[name][file]
        for path, text in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(hub.cache))
    monkeypatch.setattr(huggingface_hub, "HfApi", lambda: hub)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", hub.snapshot_download)
    return hub


@pytest.fixture
def start(hub, monkeypatch):
    """What `auto` takes in a new process, on an accelerator with this much free."""

    def start(free_bytes):
        monkeypatch.setattr(precision, "free_bytes", lambda device: free_bytes)
        loading._choose.cache_clear()
        fetch(name := loading.model_name("auto"))
        return name

    monkeypatch.setattr(precision, "best_dtype", lambda device: torch.bfloat16)
    yield start
    loading._choose.cache_clear()


@pytest.mark.parametrize(
    ("free_bytes", "has_access", "taken", "other"),
    [(15e9, True, GEMMA, SMOL), (80e9, False, SMOL, GEMMA), (12 * 2**30, True, SMOL, GEMMA)],
)
def test_auto_says_which_it_took_and_asks_the_hub_only_once(
    hub, start, caplog, free_bytes, has_access, taken, other
):
    hub.models |= {GEMMA: FILES} if has_access else {}
    with caplog.at_level(logging.INFO, "sgraph"):
        assert start(free_bytes) == taken
    assert f"Using {taken}" in caplog.text
    assert f"--model {other}" in caplog.text
    hub.requests.clear()
    assert start(free_bytes) == taken
    assert is_large("auto") == (taken == GEMMA)
    assert not hub.requests


def test_auto_takes_gemma_once_it_is_here_and_while_it_fits(hub, start):
    assert start(80e9) == SMOL
    hub.models[GEMMA] = FILES
    fetch(GEMMA)
    assert (start(6e9), is_large("auto")) == (SMOL, False)
    assert (start(80e9), is_large("auto")) == (GEMMA, True)


def test_a_named_model_is_never_swapped(hub):
    with pytest.raises(ModelError, match="accept its licence"):
        loading.load_model(GEMMA)


def test_default_models_come_at_their_pinned_revision(hub):
    for name in (SMOL, EMBEDDER, DETECTOR, SIGLIP):
        hub.models[name] = FILES
        hub.snapshot_download(name, ["*"], "0" * 40)
        assert fetch(name).name == REVISIONS[name]


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_download_that_lacks_a_shard_is_completed(hub, is_listed):
    index = json.dumps({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}})
    shards = {"model.safetensors.index.json": index, "1.safetensors": "", "2.safetensors": ""}
    hub.models["some/model"] = {"config.json": "{}", **shards}
    folder = fetch("some/model")
    if not is_listed:
        next(hub.cache.rglob("trees/*")).unlink()
    assert find("some/model") == folder
    (folder / "2.safetensors").unlink()
    assert (fetch("some/model") / "2.safetensors").exists()


@pytest.mark.parametrize("load", [loading.load_model, load_detector])
def test_an_unsupported_model_is_refused_before_its_weights_come(hub, load):
    hub.models["some/bert"] = FILES | {"config.json": '{"model_type": "bert"}'}
    with pytest.raises(ModelError, match="is a bert model"):
        load("some/bert")
    assert not list(hub.cache.rglob("*.safetensors"))


def test_a_missing_shard_is_refused(tmp_path):
    network = transformers.AutoModelForImageTextToText.from_pretrained(tiny.gemma3(tmp_path / "a"))
    network.save_pretrained(tmp_path / "a", max_shard_size="200KB")
    loader = transformers.AutoModelForImageTextToText
    assert loading.load_network(loader, str(tmp_path / "a"))
    (shard,) = (tmp_path / "a").glob("model-00002-*")
    shard.unlink()
    with pytest.raises(ModelError, match=f"it lacks {shard.name}"):
        loading.load_model(str(tmp_path / "a"))


def test_a_missing_weight_is_refused(tmp_path):
    tiny.smolvlm(tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    kept = {key: weight.clone() for key, weight in weights.items() if "layers.2.mlp" not in key}
    save_file(kept, tmp_path / "model.safetensors")
    with pytest.raises(ModelError, match=r"lack 3 of its weights, such as .*layers\.2\.mlp"):
        loading.load_model(str(tmp_path))


def test_large_models_are_told_without_torch_or_the_hub(tmp_path, monkeypatch):
    def model(name, count):
        """Only its header is written; the rest of the file is a hole."""
        tensor = {"dtype": "U8", "shape": [count], "data_offsets": [0, count]}
        header = json.dumps({"weight": tensor}).encode()
        (tmp_path / name).mkdir()
        with (tmp_path / name / "model.safetensors").open("wb") as file:
            file.write(len(header).to_bytes(8, "little") + header)
            file.truncate(file.tell() + count)
        return str(tmp_path / name)

    large = [GEMMA, "google/gemma-3-27b-it", model("a", 3 * 10**9)]
    small = [SMOL, "HuggingFaceTB/SmolVLM2-2.2B-Instruct", "auto", "nowhere", model("7b", 10**6)]
    program = (
        "import sys; from sgraph.models.loading import is_large;"
        "print(*filter(is_large, sys.argv[1:]), sep='\\n');"
        "assert not {'torch', 'huggingface_hub.hf_api', 'httpx2'} & sys.modules.keys()"
    )
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    told = subprocess.check_output([sys.executable, "-c", program, *large, *small], text=True)
    assert told.splitlines() == large


def test_a_missing_folder_names_the_remedy(tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor a hub id"):
        loading.load_model(str(tmp_path / "nowhere"))


@pytest.mark.parametrize(
    ("config", "message"),
    [(None, "cannot load model"), ('{"model_type": "bert"}', "is a bert model")],
)
def test_a_folder_with_no_such_model_is_refused(tmp_path, config, message):
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(ModelError, match=message):
        loading.load_model(str(tmp_path))


def test_float16_is_never_chosen():
    assert precision.best_dtype(precision.best_device()) in (torch.bfloat16, torch.float32)


def test_eight_bit_layers_keep_small_tokens_beside_huge_ones():
    torch.manual_seed(0)
    linear = torch.nn.Linear(96, 40, bias=False).requires_grad_(False)
    values = torch.randn(2, 4, 96) * torch.tensor([1e-3, 1, 1e3, 0])[:, None]
    exact, rough = linear(values), Int8Linear(linear)(values)
    assert ((rough - exact).norm(dim=-1) <= 0.03 * exact.norm(dim=-1)).all()


@pytest.mark.model
def test_a_cache_with_only_the_configuration_is_completed(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    huggingface_hub.hf_hub_download(EMBEDDER, "tokenizer.json", revision=REVISIONS[EMBEDDER])
    folder = fetch(EMBEDDER, ["onnx/model.onnx", "tokenizer.json"])
    assert folder.is_relative_to(tmp_path) and (folder / "onnx/model.onnx").exists()


def test_a_named_device_wins_and_a_missing_one_is_refused(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)
    for name, expected in (("", "cuda"), ("auto", "cuda"), ("CPU", "cpu"), ("cuda:1", "cuda:1")):
        monkeypatch.setenv("SGRAPH_DEVICE", name)
        assert precision.best_device() == torch.device(expected)
    monkeypatch.setenv("SGRAPH_DEVICE", "cuda:2")
    with pytest.raises(UsageError, match="auto, cpu, cuda, cuda:0, cuda:1"):
        precision.best_device()


def test_ingest_refuses_a_device_that_is_not_there():
    command = [sys.executable, "-m", "sgraph", "ingest", sample_video(), "--device", "abacus"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and "no device 'abacus'" in result.stderr
    assert "Traceback" not in result.stderr
