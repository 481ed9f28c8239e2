"""Holding a reply to a JSON schema, token by token."""

from collections.abc import Mapping
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import torch

from sgraph.errors import ModelError

# With free whitespace, a small model can fill its whole reply with it.
_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Guide:
    def __init__(self, matcher: llguidance.LLMatcher, size: int) -> None:
        self._matcher = matcher
        self._allowed = llguidance.numpy.allocate_token_bitmask(1, size)

    @property
    def finished(self) -> bool:
        return self._matcher.is_stopped()

    def choose(self, scores: torch.Tensor) -> int:
        """Take the likeliest token that the schema allows."""
        llguidance.numpy.fill_next_token_bitmask(self._matcher, self._allowed)
        allowed = scores.numpy().copy()
        llguidance.numpy.apply_token_bitmask_inplace(allowed, self._allowed)
        token = int(allowed.argmax())
        if not self._matcher.consume_token(token):
            raise ModelError(f"the reply left its schema: {self._matcher.get_error()}")
        return token


class Grammar:
    def __init__(self, tokenizer: Any, vocabulary_size: int) -> None:
        self._size = max(vocabulary_size, len(tokenizer))
        self._tokenizer = llguidance.hf.from_tokenizer(tokenizer, self._size)

    def guide(self, schema: Mapping[str, Any]) -> Guide:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(dict(schema), overrides=_LAYOUT)
        return Guide(llguidance.LLMatcher(self._tokenizer, grammar, log_level=0), self._size)
