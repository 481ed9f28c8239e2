"""What sgraph asks of a vision-language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Protocol, runtime_checkable

from PIL.Image import Image

CHOOSE = "Answer with the letter."
"""Ends a prompt whose options are letters. A server is always told so, and only once."""
UNRATED = 0.75
"""The confidence of every reply from a server that gives no probabilities: likely, never sure."""


@dataclass(frozen=True)
class Prompt:
    """One user turn, and the words that the reply must start with."""

    parts: tuple[str | Image, ...]
    opening: str = ""

    def __str__(self) -> str:
        text = "".join(part if isinstance(part, str) else "<image>" for part in self.parts)
        return f"{text}\n{self.opening}".rstrip()

    def joined_parts(self) -> list[str | Image]:
        """Adjacent texts as one. Gemma's template trims each, which would run them together."""
        joined: list[str | Image] = []
        for is_text, run in groupby(self.parts, lambda part: isinstance(part, str)):
            parts = list(run)
            joined += ["".join(map(str, parts))] if is_text else parts
        return joined


class Reply(NamedTuple):
    text: str
    confidence: float
    """The geometric mean of the tokens' probabilities."""
    cut_off: bool


class Completion(NamedTuple):
    text: str
    probability: float


@dataclass(frozen=True)
class Probe:
    """An opening for the model to complete: freely, or with one of `options` or `words`."""

    opening: str
    question: str = ""
    options: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """Options that cost nothing, however many: those that are not a single token are left out."""
    branches: int = 3
    max_tokens: int = 6
    stops: tuple[str, ...] = ()
    """Words before which a free completion ends."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def generate(
        self, prompts: Sequence[Prompt], max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> list[Reply]:
        """Reply greedily to each prompt, in JSON that fits `schema` if one is given."""

    def score(self, prompt: Prompt, options: Sequence[str]) -> list[float]:
        """The probability of each option as the reply's next words. They sum to 1."""


@runtime_checkable
class Prober(Model, Protocol):
    """A model that can complete many openings in one packed pass."""

    @property
    def batch_size(self) -> int:
        """How many images a call should carry to keep the device busy."""

    def probe(self, jobs: Sequence[tuple[Image, Sequence[Probe]]]) -> list[list[list[Completion]]]:
        """For each image and each of its probes, the completions, likeliest first."""
