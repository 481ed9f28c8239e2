"""A prompt into the tokens and pixels that one model family expects."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import torch
from PIL import Image

from sgraph.models.protocol import Prompt


class Chat:
    def __init__(self, processor: Any) -> None:
        self._processor = processor
        self.tokenizer = processor.tokenizer
        images = processor.image_processor
        if getattr(images, "do_image_splitting", False):
            # SmolVLM would cut each frame into as many as 17 tiles, at 17 times the cost.
            images.do_image_splitting = False
            images.size = dict(images.max_image_size)
        self._placeholder = str(processor.image_token)
        sample = processor(
            text=[self._placeholder],
            images=[[Image.new("RGB", (64, 64))]],
            add_special_tokens=False,
        )
        self._image_text = self.tokenizer.decode(sample["input_ids"][0])
        control = [token for token in self.tokenizer.get_added_vocab() if token.startswith("<")]
        self._control = re.compile("|".join(map(re.escape, control)))
        self._tokens = lru_cache(maxsize=512)(self._render)
        self._spelled = lru_cache(maxsize=4096)(lambda text: self._encode(self._defuse(text)))

    def tokens(self, prompt: Prompt) -> list[int]:
        parts = tuple(part if isinstance(part, str) else None for part in prompt.joined_parts())
        return self._tokens(parts, prompt.opening)

    def continuation(self, prompt: Prompt, text: str) -> list[int]:
        """The tokens of `text` as the reply's next words."""
        space = " " if prompt.opening or self._spaces_reply else ""
        return self._spelled(space + text)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def pixels(self, images: Sequence[Image.Image], device: torch.device) -> torch.Tensor:
        # Resizing on the CPU would keep a fast GPU waiting.
        batch = self._processor.image_processor(
            [[image] for image in images],
            return_tensors="pt",
            device=device if device.type == "cuda" else None,
        )
        return torch.as_tensor(batch["pixel_values"])

    @cached_property
    def _spaces_reply(self) -> bool:
        return not self.text(self._tokens(("",), ""))[-1].isspace()

    def _render(self, parts: tuple[str | None, ...], opening: str) -> list[int]:
        content = [
            {"type": "image"} if part is None else {"type": "text", "text": self._defuse(part)}
            for part in parts
        ]
        text: str = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )
        if opening:
            text += ("" if text[-1].isspace() else " ") + self._defuse(opening)
        return self._encode(text.replace(self._placeholder, self._image_text))

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _defuse(self, text: str) -> str:
        """A label or question that spells a control token, such as <image>, stays text."""
        return self._control.sub(lambda match: "< " + match[0][1:], text)
