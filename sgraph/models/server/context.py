"""Noticing that a server has cut a prompt. Ollama does so without a word, in two ways.

It drops whole parts from the front, frames among them, and it cuts tokens out of what is left.
No tokenizer is at hand here, so both are found from the count of tokens that it reports.
"""

from collections.abc import Callable
from typing import NamedTuple

from sgraph.models.protocol import Prompt

# Ollama's smallest default context. It may cut a prompt's tokens to half of that.
_SMALLEST_CONTEXT = 2048
_SURELY_UNCUT_TOKENS = 1000
# What Ollama reckons for an image when it drops parts, whatever the model really takes.
_IMAGE_TOKENS = 768
# English has about four, and a list of times and ids about two.
_BYTES_PER_TOKEN = 2
_PADDING = "1 2 3 4\n"


class _Size(NamedTuple):
    images: int
    pixels: int
    text_bytes: int


class ContextCheck:
    def __init__(self, count_tokens: Callable[[Prompt], int | None]) -> None:
        self._count_tokens = count_tokens
        self._read_whole: list[_Size] = []

    def was_cut(self, prompt: Prompt, count: int | None) -> bool:
        """`count` is how many tokens the server says it read."""
        if not count:
            return False
        texts = [part for part in prompt.parts if isinstance(part, str)]
        images = [part for part in prompt.parts if not isinstance(part, str)]
        if count < len(images) + len("".join(texts).split()):
            return True
        size = _Size(
            len(images),
            sum(image.width * image.height for image in images),
            len("".join(texts).encode(errors="replace")),
        )
        reckoned = size.images * _IMAGE_TOKENS + size.text_bytes / _BYTES_PER_TOKEN
        if count < _SURELY_UNCUT_TOKENS and reckoned < _SMALLEST_CONTEXT:
            return False
        # The check costs as much as the prompt, so it is not repeated for one that is no larger.
        if any(all(a <= b for a, b in zip(size, whole, strict=True)) for whole in self._read_whole):
            return False
        # Words put in front are the first to be dropped, so only a whole prompt grows by them.
        if (self._count_tokens(Prompt((_PADDING, *prompt.parts))) or 0) <= count:
            # A server that gives every prompt the same count tells nothing by it.
            return self._count_tokens(Prompt(("1",))) != count
        self._read_whole.append(size)
        return False
