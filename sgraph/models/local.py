"""A vision-language model that runs in this process, through transformers."""

import math
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from PIL.Image import Image

from sgraph.errors import ModelError
from sgraph.models.chat import Chat
from sgraph.models.forest import Forest, Node
from sgraph.models.grammar import Grammar
from sgraph.models.protocol import Completion, Probe, Prompt, Reply

# A branch whose first token is less likely than this is not worth decoding.
_LEAST_BRANCH = 0.05
_PHRASE_END = re.compile(r"[.,;:!?\n]|\b(and|while|which|that|as|but)$")


@dataclass
class _Branch:
    probe: Probe
    found: list[Completion]
    node: Node
    probability: float
    tokens: list[int] = field(default_factory=list)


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
        # One frame at a time keeps a CPU's caches warm and memory flat; an accelerator wants many.
        self._images_at_once = 1 if network.device.type == "cpu" else 32

    def generate(
        self, prompts: Sequence[Prompt], max_tokens: int, schema: Mapping[str, Any] | None = None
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
                distributions = self._next(forest, list(tips.values())).cpu()
                for row, scores in zip(list(tips), distributions, strict=True):
                    guide = guides[row]
                    token = guide.choose(scores) if guide else int(scores.argmax())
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

    def score(self, prompt: Prompt, options: Sequence[str]) -> list[float]:
        with self._forest([prompt]) as forest:
            tip = forest.grow(forest.roots[0], self._chat.tokens(prompt))
            paths = self._plant_options(forest, tip, prompt, options)
            return self._weigh_options(forest, [paths])[0]

    def probe(self, jobs: Sequence[tuple[Image, Sequence[Probe]]]) -> list[list[list[Completion]]]:
        results: list[list[list[Completion]]] = [[[] for _ in probes] for _, probes in jobs]
        free, closed, planted = [], [], []
        with self._forest([Prompt((image,)) for image, _ in jobs]) as forest:
            for root, (image, probes), found in zip(forest.roots, jobs, results, strict=True):
                for probe, completions in zip(probes, found, strict=True):
                    prompt = Prompt((image, probe.question), probe.opening)
                    tip = forest.grow(root, self._chat.tokens(prompt))
                    if probe.options:
                        closed.append((probe, completions))
                        planted.append(self._plant_options(forest, tip, prompt, probe.options))
                    else:
                        free.append(_Branch(probe, completions, tip, 1.0))
            if closed:
                weights = self._weigh_options(forest, planted)
                for (probe, completions), shares in zip(closed, weights, strict=True):
                    completions += map(Completion, probe.options, shares)
            if free:
                self._decode(forest, self._branch(forest, free))
        return [[sorted(c, key=lambda x: -x.probability) for c in found] for found in results]

    def _branch(self, forest: Forest, stems: list[_Branch]) -> list[_Branch]:
        most = max(stem.probe.branches for stem in stems)
        top = self._next(forest, [stem.node for stem in stems]).topk(most)
        return [
            _Branch(stem.probe, stem.found, stem.node, share, [token])
            for stem, shares, tokens in zip(
                stems, top.values.exp().tolist(), top.indices.tolist(), strict=True
            )
            for rank, (share, token) in enumerate(zip(shares, tokens, strict=True))
            if rank == 0 or (rank < stem.probe.branches and share >= _LEAST_BRANCH)
        ]

    def _decode(self, forest: Forest, branches: list[_Branch]) -> None:
        """Continue all branches greedily, a token each in every pass, to the end of a phrase."""
        while True:
            growing = []
            for branch in branches:
                text = self._chat.text(branch.tokens)
                end = _PHRASE_END.search(text)
                full = len(branch.tokens) >= branch.probe.max_tokens
                if end or full or branch.tokens[-1] in self._ends:
                    if phrase := text[: end.start() if end else None].strip():
                        branch.found.append(Completion(phrase, branch.probability))
                else:
                    branch.node = forest.grow(branch.node, branch.tokens[-1:])
                    growing.append(branch)
            if not (branches := growing):
                return
            best = self._next(forest, [branch.node for branch in branches]).argmax(dim=-1)
            for branch, token in zip(branches, best.tolist(), strict=True):
                branch.tokens.append(token)

    def _plant_options(
        self, forest: Forest, tip: Node, prompt: Prompt, options: Sequence[str]
    ) -> list[list[tuple[Node, int]]]:
        """Each option as the steps that spell it: a node, and the token that must follow."""
        spelled = [self._chat.continuation(prompt, option) for option in options]
        return [
            [(forest.grow(tip, tokens[:index]), token) for index, token in enumerate(tokens)]
            for tokens in spelled
        ]

    def _weigh_options(
        self, forest: Forest, groups: list[list[list[tuple[Node, int]]]]
    ) -> list[list[float]]:
        nodes = list({node: None for paths in groups for path in paths for node, _ in path})
        scores = dict(zip(nodes, self._next(forest, nodes).cpu().numpy(), strict=True))
        totals = [
            [sum(float(scores[node][token]) for node, token in path) for path in paths]
            for paths in groups
        ]
        return [torch.tensor(total, dtype=torch.float64).softmax(0).tolist() for total in totals]

    def _next(self, forest: Forest, nodes: list[Node]) -> torch.Tensor:
        scores = forest.log_probabilities(nodes)
        # An image token in a reply would have no image behind it. Gemma's may lie past the head.
        image_token = self._network.config.image_token_id
        scores[:, image_token : image_token + 1] = -math.inf
        return scores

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
            features = self._encode([image for row in images for image in row])
            rows = [torch.cat([next(features) for _ in row]) if row else None for row in images]
            yield Forest(self._network, rows)

    def _encode(self, images: list[Image]) -> Iterator[torch.Tensor]:
        network = self._network
        for start in range(0, len(images), self._images_at_once):
            pixels = self._chat.pixels(images[start : start + self._images_at_once])
            pixels = pixels.to(network.device, network.dtype)
            yield from network.get_image_features(pixels, return_dict=True).pooler_output

    @cached_property
    def _grammar(self) -> Grammar:
        size = self._network.config.text_config.vocab_size
        return Grammar(self._chat.tokenizer, size)
