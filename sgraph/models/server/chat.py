"""The parts of OpenAI's chat API that vLLM, Ollama and llama.cpp share."""

import base64
import io
import re
from itertools import accumulate
from typing import Any

from PIL.Image import Image
from pydantic import BaseModel, Field

from sgraph.models.protocol import Prompt

_JPEG_QUALITY = 95
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]+>)")
# Where a server does not take thinking out of the reply: Qwen's tags, and Gemma 4's. A template
# may have opened the thought itself, and a thought that was cut off is never closed.
_THOUGHT = re.compile(r".*(?:</think>|<channel\|>)|\s*(?:<think>|<\|channel>).*", re.DOTALL)


class _Listed(BaseModel):
    id: str


class Listing(BaseModel):
    data: list[_Listed] | None
    """Ollama gives null when it has no model."""


class Alternative(BaseModel):
    token: str
    logprob: float | None
    """JSON has no minus infinity, so llama.cpp gives null."""


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


class _Tokens(BaseModel):
    content: list[Token] | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    """llama.cpp's name for `reasoning`."""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Tokens | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        """The reply, without any thinking."""
        content = self.choices[0].message.content or ""
        return content[thought.end() if (thought := _THOUGHT.match(content)) else 0 :].strip()

    @property
    def has_thought(self) -> bool:
        message = self.choices[0].message
        inline = _THOUGHT.match(message.content or "")
        return bool(message.reasoning or message.reasoning_content or inline)

    @property
    def finished(self) -> bool:
        return self.choices[0].finish_reason == "stop"

    @property
    def tokens(self) -> list[Token]:
        """Those of `text`, or none if the server does not give them. It lists thinking too."""
        tokens = (found.content or []) if (found := self.choices[0].logprobs) else []
        if not self.text:
            return []
        start = "".join(token.token for token in tokens).rfind(self.text)
        if start < 0:
            # A token that holds part of a character has no spelling.
            return [] if self.has_thought else tokens
        ends = accumulate(len(token.token) for token in tokens)
        return [token for token, end in zip(tokens, ends, strict=True) if end > start]

    @property
    def prompt_tokens(self) -> int | None:
        return self.usage.prompt_tokens if self.usage else None


def messages(prompt: Prompt) -> list[dict[str, Any]]:
    """The user's turn. Servers differ on whether a reply can be begun for the model."""
    content = [
        # A label or question that spells a control token, such as <image>, stays text.
        {"type": "text", "text": _CONTROL_TOKEN.sub("< ", part)}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": _data_url(part)}}
        for part in _numbered(prompt).joined_parts()
    ]
    return [{"role": "user", "content": content}]


def _numbered(prompt: Prompt) -> Prompt:
    """Ollama can blend images that have nothing between them."""
    if sum(not isinstance(part, str) for part in prompt.parts) < 2:
        return prompt
    parts: list[str | Image] = []
    count = 0
    for part in prompt.parts:
        if not isinstance(part, str):
            count += 1
            follows_text = parts and isinstance(parts[-1], str)
            parts.append(f"\nImage {count}:" if follows_text else f"Image {count}:")
        parts.append(part)
    return Prompt(tuple(parts))


def _data_url(image: Image) -> str:
    file = io.BytesIO()
    image.convert("RGB").save(file, "JPEG", quality=_JPEG_QUALITY)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
