"""The speed peer: the paper's method on llama.cpp, built for this machine's processor.

    python scripts/peer.py PICTURE...

The first use builds the server, which needs cmake and a C++ compiler and takes some minutes.
With ATEN_CPU_CAPABILITY=avx2, which holds torch to AVX2, the peer is held to it too.
"""

import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
from llama_server import SOURCE_VERSION, cached, gguf, run_quietly, serving, source
from PIL import Image

from sgraph.extract.describe.prompts import PROMPTS
from sgraph.models.loading import SMOL
from sgraph.models.protocol import Prompt
from sgraph.models.server.chat import messages

SIDE = 512
TOKENS = 640
AT_ONCE = 8
_IMAGE_TOKENS = 64
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
TARGET = "avx2" if os.environ.get("ATEN_CPU_CAPABILITY") == "avx2" else "native"
_FEATURES = {"native": ["NATIVE"], "avx2": ["SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C"]}
_BUILD_OPTIONS = (
    "-DCMAKE_BUILD_TYPE=Release",
    "-DGGML_NATIVE=OFF",
    *(f"-DGGML_{feature}=ON" for feature in _FEATURES[TARGET]),
    "-DLLAMA_BUILD_TESTS=OFF",
    "-DLLAMA_BUILD_EXAMPLES=OFF",
    "-DLLAMA_OPENSSL=OFF",
    "-DLLAMA_USE_PREBUILT_UI=OFF",
)
# This llama.cpp encodes a tile beside even a 512-pixel image, and has no option against it. The
# patch halves its encoding time, so that it does the same work as sgraph's encoder.
_TILING = "    // old gguf files have no preprocessor longest size"
_UNTILED = """    if (hparams.image_longest_edge == 0) {
        mtmd_image_u8 whole;
        const mtmd_image_size size{hparams.image_size, hparams.image_size};
        img_tool::resize(img, whole, size, hparams.image_resize_algo, PAD_NONE);
        mtmd_image_preproc_out output;
        output.append_overview(hparams, whole, true);
        return output;
    }
"""


def native_server() -> Path:
    def build(folder: Path) -> None:
        file = source() / "tools/mtmd/mtmd-image.cpp"
        file.write_text(file.read_text().replace(_UNTILED, "").replace(_TILING, _UNTILED + _TILING))
        run_quietly("cmake", "-S", source(), "-B", folder, *_BUILD_OPTIONS)
        run_quietly("cmake", "--build", folder, "--target", "llama-server", "--parallel", CORES)

    return cached(f"{TARGET}-{SOURCE_VERSION}", build) / "bin/llama-server"


def seconds_per_frame(images: Sequence[Image.Image], at_once: int = AT_ONCE) -> float:
    """Wall time for each image, with the model loaded and warm.

    Up to `at_once` images are decoded as one batch. With 1 they go in turn, as in the paper.
    """
    at_once = min(at_once, len(images))
    with serving(native_server(), *gguf(SMOL, "q8_0", _vision_type()), *_settings(at_once)) as url:
        _describe(url, Image.new("RGB", (SIDE, SIDE)), 8)
        started = time.perf_counter()
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda image: _describe(url, image, TOKENS), images))
        return (time.perf_counter() - started) / len(images)


def _vision_type() -> str:
    """The image encoder is quicker in bfloat16 than in Q8_0 where the processor has it."""
    info = Path("/proc/cpuinfo")
    has_it = TARGET == "native" and info.exists() and "avx512_bf16" in info.read_text()
    return "bf16" if has_it else "q8_0"


def _settings(at_once: int) -> list[object]:
    return ["--threads", CORES, "--parallel", at_once, "--ctx-size", 1024 * at_once]


def _describe(url: str, image: Image.Image, tokens: int) -> None:
    prompt = Prompt((image.resize((SIDE, SIDE)), PROMPTS["generate"]["describe_frame"]))
    body = {
        "messages": messages(prompt),
        "max_tokens": tokens,
        "temperature": 0,
        "ignore_eos": True,
        # Two frames of a video differ, even where a benchmark passes the same one twice.
        "cache_prompt": False,
    }
    response = httpx2.post(f"{url}/v1/chat/completions", json=body, timeout=None, trust_env=False)
    usage = response.raise_for_status().json()["usage"]
    if usage["completion_tokens"] != tokens or usage["prompt_tokens"] >= 2 * _IMAGE_TOKENS:
        raise RuntimeError(f"expected one untiled image and {tokens} new tokens, not {usage}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(f"{seconds_per_frame([Image.open(name) for name in sys.argv[1:]]):.2f} s a frame")
