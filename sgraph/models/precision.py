"""The device and number format to run on."""

import os

import torch

from sgraph.errors import UsageError
from sgraph.models import DEVICE_VARIABLE


def best_device() -> torch.device:
    """The one that the user named, or else an accelerator if there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    name = os.environ.get(DEVICE_VARIABLE, "").strip().lower() or "auto"
    if name == "auto":
        return accelerator or torch.device("cpu")
    offered = ["cpu"]
    if accelerator:
        indices = range(torch.accelerator.device_count())
        offered += [accelerator.type, *(f"{accelerator.type}:{index}" for index in indices)]
    if name not in offered:
        raise UsageError(
            f"torch finds no device {name!r} here; set --device or {DEVICE_VARIABLE} to one of "
            f"auto, {', '.join(offered)}"
        )
    return torch.device(name)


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
            torch.cpu.get_capabilities().get("avx512_bf16")
        )
    else:
        native = device.type != "mps" or torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if native else torch.float32


def images_at_once(device: torch.device) -> int:
    """One at a time keeps a CPU's caches warm and memory flat; an accelerator wants many."""
    return 1 if device.type == "cpu" else 32
