"""A small encoder that tags a question's intent and its words' roles. scripts/planner trains it."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tokenizers import BertWordPieceTokenizer

from sgraph.answer.planner.tags import CLAUSES, INTENTS, MEANINGS, ROLES, Word, split_words
from sgraph.models.onnx import open_session

WEIGHTS = Path(__file__).with_name("tagger.onnx")
VOCABULARY = Path(__file__).with_name("tagger.vocab")
_MAX_TOKENS = 512
# An unknown verb is better left as it is than given a meaning that it may not have.
_MEANT = 0.8


class Tagged(NamedTuple):
    intent: str
    words: list[Word]


@cache
def load() -> tuple[Any, Any]:
    tokenizer = BertWordPieceTokenizer.from_file(str(VOCABULARY))
    tokenizer.enable_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer, open_session(WEIGHTS)


def tag(texts: Sequence[str]) -> list[Tagged]:
    tokenizer, session = load()
    written = [split_words(text) for text in texts]
    encodings = [*tokenizer.encode_batch(written, is_pretokenized=True)]
    ids = np.array([encoding.ids for encoding in encodings], np.int64)
    mask = np.array([encoding.attention_mask for encoding in encodings], np.int64)
    outputs = zip(*session.run(None, {"ids": ids, "mask": mask}), strict=True)
    return [
        _decode(words, encoding.word_ids, *scores)
        for words, encoding, scores in zip(written, encodings, outputs, strict=True)
    ]


def _decode(written: list[str], owners: list[int | None], intent: Any, *heads: Any) -> Tagged:
    words = []
    for index, tokens in groupby(range(len(owners)), owners.__getitem__):
        if index is not None:
            rows = list(tokens)
            scores = [head[rows].mean(axis=0) for head in heads]
            role, clause, asked, meaning = (each.argmax() for each in scores)
            is_meant = ROLES[role] == "V" and _probability(scores[-1]) >= _MEANT
            means = MEANINGS[meaning] if is_meant else ""
            words.append(Word(written[index], ROLES[role], CLAUSES[clause], bool(asked), means))
    return Tagged(INTENTS[intent.argmax()], words)


def _probability(scores: Any) -> float:
    return float(1 / np.exp(scores - scores.max()).sum())
