"""The parts of OpenAI's chat API that vLLM, Ollama and llama.cpp share."""

import base64
import io
import re
from typing import Any

from PIL.Image import Image
from pydantic import BaseModel, Field

from sgraph.models.protocol import Prompt

_JPEG_QUALITY = 95
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]+>)")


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
        return (self.choices[0].message.content or "").strip()

    @property
    def finished(self) -> bool:
        return self.choices[0].finish_reason == "stop"

    @property
    def tokens(self) -> list[Token]:
        return (found.content or []) if (found := self.choices[0].logprobs) else []

    @property
    def prompt_tokens(self) -> int | None:
        return self.usage.prompt_tokens if self.usage else None


def messages(prompt: Prompt) -> list[dict[str, Any]]:
    """The user's turn. Servers differ on whether a reply can be begun for the model."""
    content: list[dict[str, Any]] = []
    several = sum(not isinstance(part, str) for part in prompt.parts) > 1
    count = 0
    for part in prompt.parts:
        if isinstance(part, str):
            # A label or question that spells a control token, such as <image>, stays text.
            content.append({"type": "text", "text": _CONTROL_TOKEN.sub("< ", part)})
            continue
        count += 1
        if several:
            # Ollama can blend images that have nothing between them.
            content.append({"type": "text", "text": f"Image {count}:"})
        content.append({"type": "image_url", "image_url": {"url": _data_url(part)}})
    return [{"role": "user", "content": content}]


def _data_url(image: Image) -> str:
    file = io.BytesIO()
    image.convert("RGB").save(file, "JPEG", quality=_JPEG_QUALITY)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
