"""Faster layers for x86 CPUs, on oneDNN."""

from typing import Any

import torch
from transformers import AttentionInterface
from transformers.activations import GELUTanh
from transformers.integrations.sdpa_attention import sdpa_attention_forward

_BY_HEAD, _BY_GROUP = "sgraph_by_head", "sgraph_by_group"
# Without VNNI, pairs of products are added in 16 bits, which weights of 8 bits would overflow.
_WEIGHT_STEPS, _VALUE_STEPS, _ZERO = 63, 127, 128
_LEAST_SCALE = 1e-12
# For each head; about 30 MB in all.
_MOST_SCORES = 2**20


def tune(network: Any) -> None:
    """Only the rounding changes, except that a float32 image encoder multiplies in 8 bits."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if network.device.type != "cpu" or not is_x86 or not torch.backends.mkldnn.is_available():
        return
    is_half = network.dtype == torch.bfloat16
    # Only the parents are listed, so that each layer's old weight is freed as it is replaced.
    for path, parent in [item for item in network.named_modules() if any(item[1].children())]:
        # In the language model, 8 bits change probabilities twice as much and gain little.
        sees = "vision" in path or "vision" in network.config.model_type
        in_8_bits = not is_half and sees and "encoder.layers" in path
        for name, child in list(parent.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(parent, name, (Int8Linear if in_8_bits else _PackedLinear)(child))
        fc1, activation = getattr(parent, "fc1", None), getattr(parent, "activation_fn", None)
        if isinstance(fc1, _PackedLinear) and type(activation) is GELUTanh:
            fc1.activation, parent.activation_fn = ("gelu", [], "tanh"), torch.nn.Identity()
    if is_half and "vision_config" in network.config.sub_configs:
        AttentionInterface.register(_BY_HEAD, _attend_by_head)
        AttentionInterface.register(_BY_GROUP, _attend_by_group)
        network.set_attn_implementation({"vision_config": _BY_HEAD, "text_config": _BY_GROUP})


class Int8Linear(torch.nn.Module):
    """Each token has a scale of its own, since a few are far larger than the rest."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self._scales = (weight.abs().amax(1) / _WEIGHT_STEPS).clamp(min=_LEAST_SCALE)
        steps = (weight / self._scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(steps, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, values: torch.Tensor) -> Any:
        scales = (values.abs().amax(-1, keepdim=True) / _VALUE_STEPS).clamp(min=_LEAST_SCALE)
        steps = torch.addcdiv(torch.tensor(_ZERO + 0.5), values, scales).to(torch.uint8)
        weights = (self._weight, self._scales, self._zeros, None)
        products = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, _ZERO, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, scales, out=products)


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


def _attend_by_group(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    scaling: float,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Heads that share their keys are one product. Long prompts would hold too many scores."""
    if mask is None or mask.numel() > _MOST_SCORES:
        return sdpa_attention_forward(module, query, key, value, mask, scaling=scaling, **options)
    rows, groups, slots, width = key.shape
    scores = (query * scaling).reshape(rows, groups, -1, width) @ key.transpose(2, 3)
    shares = torch.softmax(scores.view(*query.shape[:-1], slots) + mask, dim=-1)
    return (shares.view(scores.shape) @ value).view(query.shape).transpose(1, 2), None
