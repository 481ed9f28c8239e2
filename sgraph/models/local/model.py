"""A vision-language model that runs in this process, through transformers."""

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import Any

import psutil
import torch
from PIL.Image import Image

from sgraph.errors import ModelError
from sgraph.models.local.branching import complete
from sgraph.models.local.chat import Chat
from sgraph.models.local.forest import Forest, Node
from sgraph.models.local.grammar import Grammar
from sgraph.models.memory import Batches
from sgraph.models.precision import images_at_once
from sgraph.models.protocol import Completion, Probe, Prompt, Reply

# Tensors of ever new sizes leave the heap full of holes: 0.3 GB after a minute of footage. Giving
# them back after every batch would cost more in page faults than it saves.
_BATCHES_BETWEEN_TRIMS = 3
_MOST_ROWS = 64

Spelling = list[tuple[Node, int]]
"""An option as the steps that spell it: a node, and the token that must follow."""


class LocalModel:
    def __init__(self, name: str, network: Any, processor: Any) -> None:
        self.name = name
        self._network = network
        self._chat = Chat(processor)
        ends = network.generation_config.eos_token_id
        self._ends = [
            self._chat.tokenizer.eos_token_id,
            *torch.tensor(ends or []).view(-1).tolist(),
        ]
        self._lock = threading.Lock()
        self._batches = count()
        self._images = Batches(name, images_at_once(network.device))
        self._rows = Batches(name, _MOST_ROWS)
        self.batch_size = 4 if network.device.type == "cpu" else 32

    def generate(
        self, prompts: Sequence[Prompt], max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> list[Reply]:
        return self._rows.run(prompts, lambda batch: self._generate(batch, max_tokens, schema))

    def score(self, prompt: Prompt, options: Sequence[str]) -> list[float]:
        return self._rows.run([prompt], lambda _: [self._score(prompt, options)])[0]

    def probe(self, jobs: Sequence[tuple[Image, Sequence[Probe]]]) -> list[list[list[Completion]]]:
        # psutil has no `heap_trim` on musl, whose allocator needs none.
        if next(self._batches) % _BATCHES_BETWEEN_TRIMS == 0 and hasattr(psutil, "heap_trim"):
            psutil.heap_trim()
        return self._rows.run(jobs, self._probe)

    def _generate(
        self, prompts: Sequence[Prompt], max_tokens: int, schema: Mapping[str, Any] | None
    ) -> list[Reply]:
        with self._forest(prompts, max_tokens) as forest:
            tips = {
                row: forest.grow(forest.roots[row], self._chat.tokens(prompt))
                for row, prompt in enumerate(prompts)
            }
            guides = [self._grammar.guide(schema) if schema else None for _ in prompts]
            tokens: list[list[int]] = [[] for _ in prompts]
            totals = [0.0] * len(prompts)
            for _ in range(max_tokens):
                if not tips:
                    break
                distributions = forest.log_probabilities(list(tips.values()))
                for row, scores in zip(list(tips), distributions, strict=True):
                    guide = guides[row]
                    token = guide.choose(scores.cpu()) if guide else int(scores.argmax())
                    tokens[row].append(token)
                    totals[row] += float(scores[token])
                    if token in self._ends or (guide and guide.finished):
                        del tips[row]
                    else:
                        tips[row] = forest.grow(tips[row], [token])
        return [
            Reply(self._chat.text(reply).strip(), math.exp(totals[row] / len(reply)), row in tips)
            for row, reply in enumerate(tokens)
        ]

    def _score(self, prompt: Prompt, options: Sequence[str]) -> list[float]:
        with self._forest([prompt]) as forest:
            tip = forest.grow(forest.roots[0], self._chat.tokens(prompt))
            paths = self._plant_options(forest, tip, prompt, options)
            return _log_probabilities(forest, paths).softmax(0).tolist()

    def _probe(self, jobs: Sequence[tuple[Image, Sequence[Probe]]]) -> list[list[list[Completion]]]:
        with self._forest([Prompt((image,)) for image, _ in jobs]) as forest:
            stems, planted, offered = [], [], []
            for root, (image, probes) in zip(forest.roots, jobs, strict=True):
                for probe in probes:
                    prompt = Prompt((image, probe.question), probe.opening)
                    tip = forest.grow(root, self._chat.tokens(prompt))
                    words = (w for w in probe.words if len(self._chat.continuation(prompt, w)) == 1)
                    options = (*probe.options, *words)
                    offered.append(options if probe.options or probe.words else None)
                    if offered[-1] is None:
                        stems.append((tip, probe))
                    planted += self._plant_options(forest, tip, prompt, options)
            shares = iter(_log_probabilities(forest, planted).exp().tolist())
            phrases = iter(complete(forest, stems, self._chat.text))

        def completions(options: Sequence[str] | None) -> list[Completion]:
            found = next(phrases) if options is None else map(Completion, options, shares)
            return sorted(found, key=lambda completion: -completion.probability)

        replies = map(completions, offered)
        return [[next(replies) for _ in probes] for _, probes in jobs]

    def _plant_options(
        self, forest: Forest, tip: Node, prompt: Prompt, options: Sequence[str]
    ) -> list[Spelling]:
        spelled = [self._chat.continuation(prompt, option) for option in options]
        return [
            [(forest.grow(tip, tokens[:index]), token) for index, token in enumerate(tokens)]
            for tokens in spelled
        ]

    @contextmanager
    def _forest(self, prompts: Sequence[Prompt], reply_tokens: int = 0) -> Iterator[Forest]:
        limit = self._network.config.text_config.max_position_embeddings
        for prompt in prompts:
            if (length := len(self._chat.tokens(prompt)) + reply_tokens) > limit:
                raise ModelError(
                    f"the prompt and reply need {length} tokens, and {self.name} holds {limit}; "
                    "use a shorter question, or fewer frames or examples"
                )
        with self._lock, torch.inference_mode():
            images = [[p for p in prompt.parts if not isinstance(p, str)] for prompt in prompts]
            features = iter(self._images.run([i for row in images for i in row], self._encode))
            rows = [torch.cat([next(features) for _ in row]) if row else None for row in images]
            yield Forest(self._network, rows)

    def _encode(self, images: Sequence[Image]) -> list[torch.Tensor]:
        network = self._network
        pixels = self._chat.pixels(images, network.device).to(network.device, network.dtype)
        return list(network.get_image_features(pixels, return_dict=True).pooler_output)

    @cached_property
    def _grammar(self) -> Grammar:
        size = self._network.config.text_config.vocab_size
        return Grammar(self._chat.tokenizer, size)


def _log_probabilities(forest: Forest, spellings: list[Spelling]) -> torch.Tensor:
    totals = torch.zeros(len(spellings), dtype=torch.float64)
    rows: dict[Node, int] = {}
    steps = [
        (index, rows.setdefault(node, len(rows)), token)
        for index, spelling in enumerate(spellings)
        for node, token in spelling
    ]
    if not steps:
        return totals
    owners, nodes, tokens = torch.tensor(steps).T
    # Picked on the device: a whole distribution is a megabyte.
    picked = forest.log_probabilities(list(rows))[nodes, tokens]
    return totals.index_add(0, owners, picked.cpu().double())
