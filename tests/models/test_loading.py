import logging

import pytest
import torch

from sgraph.errors import ModelError
from sgraph.models import loading, precision
from sgraph.models.embedder import EMBEDDER
from sgraph.models.hub import fetch
from sgraph.models.kernels import Int8Linear


@pytest.fixture
def machine(monkeypatch):
    def set_up(free_bytes, has_access):
        def fetch(name):
            if not has_access:
                raise ModelError("gated")

        monkeypatch.setattr(precision, "free_bytes", lambda device: free_bytes)
        monkeypatch.setattr(loading, "fetch", fetch)
        monkeypatch.setattr(logging.getLogger("sgraph"), "propagate", True)
        loading._choose.cache_clear()

    yield set_up
    loading._choose.cache_clear()


@pytest.mark.parametrize(
    ("free_bytes", "has_access", "taken", "other"),
    [
        (80e9, True, loading.GEMMA, loading.SMOL),
        (80e9, False, loading.SMOL, loading.GEMMA),
        (6e9, True, loading.SMOL, loading.GEMMA),
    ],
)
def test_auto_says_which_it_took_and_how_to_get_the_other(
    machine, caplog, free_bytes, has_access, taken, other
):
    machine(free_bytes, has_access)
    with caplog.at_level(logging.INFO, "sgraph"):
        assert loading.model_name("auto") == taken
    assert f"Using {taken}" in caplog.text
    assert f"--model {other}" in caplog.text


def test_a_named_model_is_never_swapped(machine):
    machine(0, has_access=False)
    with pytest.raises(ModelError):
        loading.load_model(loading.GEMMA)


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
    from huggingface_hub import constants, hf_hub_download

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    hf_hub_download(EMBEDDER, "tokenizer.json")
    folder = fetch(EMBEDDER, ["onnx/model.onnx", "tokenizer.json"])
    assert folder.is_relative_to(tmp_path) and (folder / "onnx/model.onnx").exists()
