"""Many continuations in one forward pass: tokens form trees, and each sees only its ancestors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache


@dataclass(eq=False)
class Node:
    row: int
    token: int = -1
    position: int = -1
    sees: int = 0
    """A bit for each cache slot that this token attends to."""
    children: dict[int, "Node"] = field(default_factory=dict)
    state: tuple[torch.Tensor, int] | None = None


class Forest:
    """One tree for each row of a batch. Texts that begin alike share their first tokens."""

    def __init__(self, network: Any, image_features: Sequence[torch.Tensor | None]) -> None:
        self._network = network
        self._features = list(image_features)
        self.roots = [Node(row) for row in range(len(self._features))]
        self._waiting: list[list[Node]] = [[] for _ in self.roots]
        self._positions = np.zeros((len(self.roots), 0), dtype=np.int64)
        # Built without a config, so that sliding-window layers keep every slot: a slot's age says
        # nothing about its position here, and the window is applied in the mask.
        self._cache = DynamicCache()

    def grow(self, node: Node, tokens: Sequence[int]) -> Node:
        """Continue `node` with `tokens`, and return the last. Nothing runs until it is needed."""
        waiting = self._waiting[node.row]
        for token in tokens:
            if token not in node.children:
                slot = self._positions.shape[1] + len(waiting)
                child = Node(node.row, token, node.position + 1, node.sees | 1 << slot)
                node.children[token] = child
                waiting.append(child)
            node = node.children[token]
        return node

    def log_probabilities(self, nodes: Sequence[Node]) -> torch.Tensor:
        """For each node, the distribution of the token after it."""
        if any(self._waiting):
            self._run()
        states = [node.state[0][node.row, node.state[1]] for node in nodes if node.state]
        logits = self._network.get_output_embeddings()(torch.stack(states)).float()
        # An image token in a reply would have no image behind it. Gemma's may lie past the head.
        image_token = self._network.config.image_token_id
        logits[:, image_token : image_token + 1] = -torch.inf
        return torch.log_softmax(logits, dim=-1)

    def _run(self) -> None:
        network, waiting = self._network, self._waiting
        filled, width = self._positions.shape[1], max(map(len, waiting))
        tokens = np.zeros((len(waiting), width), dtype=np.int64)
        positions = np.zeros_like(tokens)
        slots = filled + width
        visible = np.zeros((*tokens.shape, slots), dtype=bool)
        visible[:, np.arange(width), filled + np.arange(width)] = True  # padding sees itself
        size = (slots + 7) // 8
        for row, nodes in enumerate(waiting):
            tokens[row, : len(nodes)] = [node.token for node in nodes]
            positions[row, : len(nodes)] = [node.position for node in nodes]
            packed = b"".join(node.sees.to_bytes(size, "little") for node in nodes)
            bits = np.frombuffer(packed, "u1").reshape(len(nodes), size)
            visible[row, : len(nodes)] = np.unpackbits(bits, axis=1, count=slots, bitorder="little")
        self._positions = np.concatenate([self._positions, positions], axis=1)
        is_image = tokens == network.config.image_token_id

        states = network.get_decoder()(
            inputs_embeds=self._embed(tokens, is_image),
            attention_mask=self._mask(visible, positions, is_image),
            position_ids=torch.from_numpy(positions).to(network.device),
            cache=self._cache,
            use_cache=True,
        ).last_hidden_state
        for nodes in waiting:
            for index, node in enumerate(nodes):
                node.state = states, index
        self._waiting = [[] for _ in waiting]

    def _embed(self, tokens: np.ndarray, is_image: np.ndarray) -> torch.Tensor:
        ids = torch.from_numpy(np.where(is_image, 0, tokens)).to(self._network.device)
        embeddings: torch.Tensor = self._network.get_input_embeddings()(ids)
        for row, features in enumerate(self._features):
            if features is not None:
                embeddings[row, torch.from_numpy(is_image[row])] = features.to(embeddings.dtype)
                self._features[row] = None
        return embeddings

    def _mask(self, visible: np.ndarray, positions: np.ndarray, is_image: np.ndarray) -> Any:
        network = self._network

        def additive(allowed: np.ndarray) -> torch.Tensor:
            hidden = torch.from_numpy(~allowed[:, None]).to(network.device)
            mask = torch.zeros(hidden.shape, dtype=network.dtype, device=network.device)
            return mask.masked_fill_(hidden, torch.finfo(network.dtype).min)

        if network.config.model_type != "gemma3":
            return additive(visible)
        # Gemma 3: an image's tokens all see each other, and most layers see only a recent window.
        image = np.where(is_image, np.cumsum(~is_image, axis=1), -1)
        same_image = (image[:, :, None] == image[:, None, :]) & is_image[:, :, None]
        visible[:, :, -is_image.shape[1] :] |= same_image
        distance = positions[:, :, None] - self._positions[:, None, :]
        recent = distance < network.config.text_config.sliding_window
        return {
            "full_attention": additive(visible),
            "sliding_attention": additive(visible & recent),
        }
