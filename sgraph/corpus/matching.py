"""Keyframes across the corpus, found by their likeness to some words or to another keyframe."""

import heapq
import logging
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgraph.answer.types import stands_for
from sgraph.errors import ModelError
from sgraph.graph import Keyframe, Window
from sgraph.models.embedder import Vectors
from sgraph.models.vision.packing import unpacked
from sgraph.models.vision.texts import SIZE, text_encoder, usual_frame
from sgraph.store import Store

log = logging.getLogger(__name__)

# Some words fit any picture, and some pictures fit any words about a person. So much of each is
# taken out of SigLIP's log-odds.
_USUAL_FRAME, _USUAL_TEXT, _PHRASE = 0.45, 0.5, "a photo of {}."
# The log-odds that must be left for a text, and the cosine of two frames. Chosen on the tuning
# halves of Charades, MSR-VTT and Kinetics; docs/search.md says how many wrong pairs pass.
_LEAST_LOG_ODDS, _LEAST_COSINE = 9.7, 0.73
# Log-odds this far above the least score 0.73, which is about what a fact scores that fits well.
_LOG_ODDS_SCALE = 3.0


class Match(NamedTuple):
    score: float
    clip_id: str
    keyframe: Keyframe


def by_text(store: Store, windows: Mapping[str, Window], text: str, most: int) -> list[Match]:
    """`windows` has each clip to search, by id. With no keyframes in them, no model is loaded."""

    def scores(vectors: Vectors) -> NDArray[np.floating]:
        wanted, anyone = text_encoder().embed([*map(_PHRASE.format, (text, "a person"))])
        least = _LEAST_LOG_ODDS + _USUAL_FRAME * wanted @ usual_frame()
        margins = vectors @ (wanted - _USUAL_TEXT * anyone) - least
        return np.asarray(1 / (1 + np.exp(-margins / _LOG_ODDS_SCALE)))

    try:
        return heapq.nlargest(most, _peaks(store, windows, scores, 0.5), key=lambda m: m.score)
    except ModelError as error:
        log.warning("Only facts were searched, and not keyframes: %s", error)
        return []


def by_keyframe(
    store: Store, windows: Mapping[str, Window], keyframe: Keyframe, most: int
) -> list[Match]:
    """Whole frames like a whole frame, or crops like a crop. It finds the keyframe itself too."""
    (wanted,) = unpacked([keyframe.embedding])
    peaks = _peaks(store, windows, lambda vectors: vectors @ wanted, _LEAST_COSINE)
    alike = (m for m in peaks if (m.keyframe.entity is None) == (keyframe.entity is None))
    return heapq.nlargest(most, alike, key=lambda match: match.score)


def _peaks(
    store: Store,
    windows: Mapping[str, Window],
    score: Callable[[Vectors], NDArray[np.floating]],
    least: float,
) -> Iterator[Match]:
    """Good matches, less those that adjoin a better one of the same entity, or of whole frames."""
    for clip_id, blocks in groupby(store.keyframe_blocks(list(windows)), lambda b: b.clip_id):
        good: list[Match] = []
        for block in (b for b in blocks if len(b.embeddings) == b.size * SIZE):
            rows = [block.embeddings[at * SIZE : (at + 1) * SIZE] for at in range(block.size)]
            with np.errstate(invalid="ignore"):  # A graph file may hold an embedding of zeros.
                scores = score(unpacked(rows))
            if (scores >= least).any():
                good += (
                    Match(float(each), clip_id, keyframe)
                    for each, keyframe in zip(scores, block.keyframes(), strict=True)
                    if each >= least and stands_for(keyframe, windows[clip_id])
                )
        good.sort(key=lambda match: (match.keyframe.entity or "", match.keyframe.time_s))
        for before, match, after in zip([None, *good], good, [*good[1:], None], strict=False):
            is_rising = not (before and _adjoin(before, match)) or match.score > before.score
            if is_rising and not (after and _adjoin(match, after) and after.score > match.score):
                yield match


def _adjoin(first: Match, second: Match) -> bool:
    earlier, later = first.keyframe, second.keyframe
    return earlier.entity == later.entity and earlier.end_s >= later.time_s
