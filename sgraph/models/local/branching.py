"""Decoding many openings at once, each into its few likeliest phrases."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from sgraph.models.local.forest import Forest, Node
from sgraph.models.protocol import Completion, Probe

# A branch less likely than this is not worth a token in every pass.
_LEAST_BRANCH = 0.03
_ARTICLES = frozenset(("a", "an", "the", "some", "their", "his", "her"))
_PUNCTUATION = re.compile(r"[.;:!?\n]")


class _Branch(NamedTuple):
    stem: int
    node: Node
    tokens: tuple[int, ...]
    probability: float


def complete(
    forest: Forest,
    stems: Sequence[tuple[Node, Probe]],
    spell: Callable[[Sequence[int]], str],
) -> list[list[Completion]]:
    """Every live branch gains a token in each pass, and splits where the model is of two minds."""
    found: list[dict[str, float]] = [defaultdict(float) for _ in stems]
    live = [_Branch(stem, node, (), 1.0) for stem, (node, _) in enumerate(stems)]
    width = max((probe.branches for _, probe in stems), default=0) + 1
    # The frames of a batch propose much the same tokens, and an accelerator idles while we spell.
    spell = cache(spell)
    while live:
        top = forest.log_probabilities([branch.node for branch in live]).topk(width)
        grown: dict[int, list[_Branch]] = defaultdict(list)
        for branch, shares, tokens in zip(
            live, top.values.exp().tolist(), top.indices.tolist(), strict=True
        ):
            probe = stems[branch.stem][1]
            pieces = [spell((token,)) for token in tokens]
            phrase = spell(branch.tokens).strip()
            if phrase and _ends(phrase, pieces[0], probe):
                found[branch.stem][phrase] += branch.probability
                continue
            # "On a bed" and "on the bed" are one branch.
            articles = [i for i, piece in enumerate(pieces) if piece.strip() in _ARTICLES]
            for index in articles[1:]:
                shares[articles[0]] += shares[index]
                shares[index] = 0
            for rank, (token, piece, share) in enumerate(zip(tokens, pieces, shares, strict=True)):
                likely = branch.probability * share >= _LEAST_BRANCH / (1 if rank else 2)
                # A lone branch is followed to its end, however long and so however unlikely.
                needed = rank == 0 and (not phrase or probe.branches == 1)
                if (likely or needed) and not _ends(phrase, piece, probe):
                    grown[branch.stem].append(
                        branch._replace(
                            tokens=(*branch.tokens, token), probability=branch.probability * share
                        )
                    )
        live = []
        for stem, branches in grown.items():
            probe = stems[stem][1]
            for branch in sorted(branches, key=lambda b: -b.probability)[: probe.branches]:
                if len(branch.tokens) >= probe.max_tokens:
                    found[stem][spell(branch.tokens).strip()] += branch.probability
                else:
                    live.append(branch._replace(node=forest.grow(branch.node, branch.tokens[-1:])))
    return [[Completion(*item) for item in phrases.items()] for phrases in found]


def _ends(phrase: str, piece: str, probe: Probe) -> bool:
    """A special token spells nothing. A stop word ends a phrase, but not a lone verb."""
    if not piece or _PUNCTUATION.search(piece):
        return True
    if piece == ",":
        return "," in probe.stops
    enough = len(phrase.split()) > (0 if probe.opening.split()[-1:] in (["a"], ["the"]) else 2)
    return enough and piece[0] == " " and piece.strip() in probe.stops
