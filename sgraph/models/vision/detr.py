"""Making DETR faster on a CPU, and its boxes steadier in bfloat16."""

from itertools import pairwise
from typing import Any

import torch
from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d, DetrSinePositionEmbedding

_BATCH_NORM_EPSILON = 1e-5


def tune(network: Any) -> None:
    # bfloat16 has 256 steps between 0.5 and 1, so the sigmoid that makes a box runs in float32.
    network.bbox_predictor.register_forward_hook(lambda _module, _inputs, logits: logits.float())
    if isinstance(network.model.position_embedding, DetrSinePositionEmbedding):
        network.model.position_embedding = _ExactPositions(network.model.position_embedding)
    if network.device.type == "cpu" and torch.backends.mkldnn.is_available():
        _fuse_convolutions(network.model.backbone)


class _ExactPositions(torch.nn.Module):
    """Angles worked out in bfloat16 are not the ones that the network was trained on."""

    def __init__(self, sines: torch.nn.Module) -> None:
        super().__init__()
        self._sines = sines

    def forward(self, *, dtype: torch.dtype, **where: Any) -> Any:
        return self._sines(dtype=torch.float32, **where).to(dtype)


def _fuse_convolutions(backbone: torch.nn.Module) -> None:
    for parent in list(backbone.modules()):
        for (name, child), (next_name, norm) in pairwise(list(parent.named_children())):
            if type(child) is torch.nn.Conv2d and isinstance(norm, DetrFrozenBatchNorm2d):
                setattr(parent, name, _FusedConvolution(child, norm))
                setattr(parent, next_name, torch.nn.Identity())


class _FusedConvolution(torch.nn.Module):
    """A convolution and its frozen batch norm in one pass, with weights in oneDNN's layout."""

    def __init__(self, convolution: Any, norm: Any) -> None:
        super().__init__()
        weight, bias = torch.nn.utils.fuse_conv_bn_weights(
            convolution.weight.float(),
            convolution.bias,
            norm.running_mean.float(),
            norm.running_var.float(),
            _BATCH_NORM_EPSILON,
            norm.weight.float(),
            norm.bias.float(),
        )
        dtype = convolution.weight.dtype
        self._shape = (
            convolution.padding,
            convolution.stride,
            convolution.dilation,
            convolution.groups,
        )
        self._weight = torch.ops.mkldnn._reorder_convolution_weight(
            weight.detach().to(dtype), *self._shape, [1, convolution.in_channels, 64, 64]
        )
        self._bias = bias.detach().to(dtype)

    def forward(self, values: torch.Tensor) -> Any:
        values = values.contiguous(memory_format=torch.channels_last)
        return torch.ops.mkldnn._convolution_pointwise(
            values, self._weight, self._bias, *self._shape, "none", [], ""
        )
