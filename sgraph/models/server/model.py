"""A vision-language model behind an OpenAI-compatible server: vLLM, Ollama or llama.cpp."""

import logging
import re
import statistics
from collections.abc import Mapping, Sequence
from functools import cache
from multiprocessing.pool import ThreadPool
from typing import Any

from sgraph.errors import ModelError
from sgraph.models.protocol import UNRATED, Prompt, Reply
from sgraph.models.server.address import Address
from sgraph.models.server.chat import Listing, Response, messages
from sgraph.models.server.context import ContextCheck
from sgraph.models.server.letters import letter_shares, lettered, probability
from sgraph.models.server.link import BadRequest, Link

log = logging.getLogger(__name__)

_REQUESTS_AT_ONCE = 8
# The most that vLLM and Ollama allow.
_TOP_TOKENS = 20
# Room for "The correct answer is **B**.", and for the same in JSON.
_LETTER_TOKENS = 10
_JSON_LETTER_TOKENS = 32
# Extra room for a model whose thinking cannot be turned off.
_THINKING_TOKENS = 2048
# Ollama reads the first, and llama.cpp and vLLM the second. Some servers refuse one or both.
_EFFORT = {"reasoning_effort": "none"}
_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}
_THINKING_OFF: tuple[Mapping[str, Any], ...] = ({**_EFFORT, **_TEMPLATE}, _TEMPLATE, _EFFORT, {})
_ABOUT_THINKING = re.compile(r"reasoning|think|chat_template_kwargs", re.IGNORECASE)


@cache
def full_name(name: str) -> str:
    """One spelling for each model. The server is asked only if the name leaves the model out."""
    address = Address.parse(name)
    return str(address if address.model else _settle(address, Link(address.url)))


class ServerModel:
    def __init__(self, name: str) -> None:
        address = Address.parse(name)
        self._link = Link(address.url)
        self._address = _settle(address, self._link)
        self.name = str(self._address)
        self._context = ContextCheck(lambda prompt: self._post(prompt, 1).prompt_tokens)
        self._thinking_off = _THINKING_OFF
        self._thinking_tokens = 0

    def generate(
        self, prompts: Sequence[Prompt], max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> list[Reply]:
        # Unlike an executor's, this pool's threads do not hold up Ctrl-C until their replies come.
        with ThreadPool(max(1, min(len(prompts), _REQUESTS_AT_ONCE))) as pool:
            return list(pool.imap(lambda prompt: self._reply(prompt, max_tokens, schema), prompts))

    def score(self, prompt: Prompt, options: Sequence[str]) -> list[float]:
        asked, letters = lettered(prompt, options)
        only_a_letter = {
            "type": "object",
            "properties": {"answer": {"type": "string", "enum": letters}},
            "required": ["answer"],
            "additionalProperties": False,
        }
        for max_tokens, schema in ((_LETTER_TOKENS, None), (_JSON_LETTER_TOKENS, only_a_letter)):
            response = self._chat(asked, max_tokens, schema, top_logprobs=_TOP_TOKENS)
            if shares := letter_shares(response, letters):
                return shares
        raise ModelError(
            f"{self.name} named none of the options; use an instruction-tuned model with thinking "
            "off, on a server that takes JSON schemas"
        )

    def _reply(self, prompt: Prompt, max_tokens: int, schema: Mapping[str, Any] | None) -> Reply:
        begin = [f"\nBegin your reply with: {prompt.opening}"] if prompt.opening else []
        asked = Prompt((*prompt.parts, *begin))
        response = self._chat(asked, max_tokens, schema)
        if not response.text:
            # Greedy decoding would be as empty again, and that frame would stop every later run.
            response = self._chat(asked, max_tokens, schema, temperature=0.7, seed=0)
        if not response.text:
            raise ModelError(
                f"{self.name} gave an empty reply twice; check the server's log, and turn thinking "
                "off if the model has it"
            )
        text = response.text.removeprefix(prompt.opening).strip()
        tokens = response.tokens
        confidence = statistics.geometric_mean(map(probability, tokens)) if tokens else UNRATED
        return Reply(text, confidence, cut_off=not response.finished)

    def _chat(
        self, prompt: Prompt, max_tokens: int, schema: Mapping[str, Any] | None, **settings: Any
    ) -> Response:
        if schema:
            form = {"name": "reply", "schema": dict(schema)}
            settings["response_format"] = {"type": "json_schema", "json_schema": form}
        room = self._thinking_tokens
        response = self._post(prompt, max_tokens + room, **settings)
        if response.has_thought and not response.finished and not room:
            self._thinking_tokens = _THINKING_TOKENS
            response = self._post(prompt, max_tokens + _THINKING_TOKENS, **settings)
        if self._context.was_cut(prompt, response.prompt_tokens):
            raise ModelError(
                f"{self.name} cut the prompt to {response.prompt_tokens} tokens; give the server a "
                "longer context (OLLAMA_CONTEXT_LENGTH for Ollama), or use fewer frames or examples"
            )
        if response.text and not response.tokens:
            _warn_unrated(self.name)
        return response

    def _post(self, prompt: Prompt, max_tokens: int, **settings: Any) -> Response:
        body = {
            "model": self._address.model,
            "messages": messages(prompt),
            "max_tokens": max_tokens,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": 1,
        }
        ways = self._thinking_off
        while True:
            try:
                return self._link.request(
                    "chat/completions", Response, body | settings | {**ways[0]}
                )
            except BadRequest as refusal:
                if not (ways[0] and _ABOUT_THINKING.search(str(refusal))):
                    raise
                self._thinking_off = ways = ways[1:]


@cache
def _warn_unrated(name: str) -> None:
    log.warning(
        "%s gives no log-probabilities, so each of its replies counts as %s sure. For measured "
        "confidences, serve the model with llama.cpp, Ollama or vLLM",
        name,
        f"{UNRATED:.0%}",
    )


def _settle(address: Address, link: Link) -> Address:
    """llama.cpp answers to any name, so a clip could record a model that never saw it."""
    served = [model.id for model in link.request("models", Listing).data or []]
    if not address.model and len(served) == 1:
        return address._replace(model=served[0])
    if address.model in served or f"{address.model}:latest" in served:
        return address
    if not served:
        raise ModelError(f"{address.url} serves no model; load a vision-language model there")
    problem = f"has no model {address.model}" if address.model else "has several models"
    raise ModelError(
        f"{address.url} {problem}; pass --model {address.url}#MODEL with one of {', '.join(served)}"
    )
