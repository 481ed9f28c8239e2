"""The device and number format to run on, and the CPU tuning that goes with them."""

from typing import Any

import torch
from transformers import AttentionInterface
from transformers.activations import GELUTanh
from transformers.integrations.sdpa_attention import sdpa_attention_forward

_BY_HEAD = "sgraph_by_head"


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def free_bytes(device: torch.device) -> int:
    """The memory that an accelerator has left; 0 for the CPU."""
    if device.type == "cpu":
        return 0
    if device.type == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()
    return int(torch.accelerator.get_memory_info(device)[0])


def best_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Never float16: Gemma 3 overflows and says nothing."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu":
        # Emulated bfloat16 is several times slower than float32.
        native = torch.backends.cpu.get_cpu_capability() == "AVX512" and bool(
            torch.cpu._is_avx512_bf16_supported()
        )
    else:
        native = device.type != "mps" or torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if native else torch.float32


def tune(network: Any) -> None:
    """Make a network faster on a bfloat16 CPU, with the same results."""
    if network.device.type != "cpu" or network.dtype != torch.bfloat16:
        return
    if not torch.backends.mkldnn.is_available():
        return
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(parent, name, _PackedLinear(child))
        if type(getattr(parent, "activation_fn", None)) is GELUTanh and hasattr(parent, "fc1"):
            parent.fc1.activation, parent.activation_fn = ("gelu", [], "tanh"), torch.nn.Identity()
    if "vision_config" in network.config.sub_configs:
        AttentionInterface.register(_BY_HEAD, _attend_by_head)
        network.set_attn_implementation({"vision_config": _BY_HEAD})


class _PackedLinear(torch.nn.Module):
    """oneDNN reorders a weight on every call, unless it is handed one in its own layout."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 64)
        self._bias = None if linear.bias is None else linear.bias.detach()
        self.activation: tuple[str, list[float], str] = ("none", [], "")

    def forward(self, values: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(
            values, self._weight, self._bias, *self.activation
        )


def _attend_by_head(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    scaling: float,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """One head's scores fit in the CPU's cache, and torch's fused kernel ignores bfloat16 units."""
    if mask is not None:
        return sdpa_attention_forward(module, query, key, value, mask, scaling=scaling, **options)
    heads = zip(*(part.flatten(0, 1) for part in (query * scaling, key, value)), strict=True)
    mixed = torch.stack([torch.softmax(q @ k.T, dim=-1) @ v for q, k, v in heads])
    return mixed.view(query.shape).transpose(1, 2), None
