"""Weighing choices by keyframes. The facts were written before the question was known, and hold
only the names that stood out then; an image embedding can be compared with any words."""

import logging
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sgraph.answer.execution.query import Query
from sgraph.answer.execution.support import UNSEEN, Weighed, nothing_score
from sgraph.answer.modes.prompt import WORDS
from sgraph.answer.types import CitedKeyframe, stands_for
from sgraph.errors import ModelError
from sgraph.graph import Keyframe
from sgraph.language.terms import terms
from sgraph.models.embedder import Vectors
from sgraph.models.vision.packing import unpacked
from sgraph.models.vision.texts import is_comparable, text_encoder, usual_frame

log = logging.getLogger(__name__)

FEATURES = ("facts", "best", "usual")
"""Of a choice: its log-odds by the facts, by its best keyframe, and by a usual frame."""


class Compared(NamedTuple):
    features: Vectors
    """A row for each choice."""
    best: list[Keyframe]


def relevant(query: Query, keyframes: Sequence[Keyframe]) -> list[Keyframe]:
    """Those of the time asked about: whole frames, and crops of whom or what the question names."""
    grounded, windows = query.grounded, query.windows()
    named = [slot for slot in (grounded.subject, *grounded.slots) if slot.referents]
    ids = {entity.id for slot in named for entity in slot.entities}
    return [
        keyframe
        for keyframe in keyframes
        if is_comparable(keyframe.embedding)
        if keyframe.entity is None or not ids or keyframe.entity in ids
        if any(stands_for(keyframe, window) for window in windows)
    ]


def with_keyframes(
    query: Query, choices: Sequence[str], weighed: Weighed, keyframes: Sequence[Keyframe]
) -> Weighed | None:
    """The facts' scores and the keyframes' as calibrated log-odds, unless none can be compared."""
    if not (keyframes := relevant(query, keyframes)):
        return None
    try:
        features, best = compare(query, choices, weighed, keyframes)
    except ModelError as error:
        log.warning("The choices could not be compared with keyframes: %s", error)
        return None
    weights = _weights()
    seen, is_negated = features[:, 1:] @ weights[1:], query.pattern.negated
    cited = [
        (CitedKeyframe.of(keyframe, query.window),) * bool(odds > seen.mean() and not is_negated)
        for keyframe, odds in zip(best, seen, strict=True)
    ]
    # Where a keyframe speaks for a choice, the least unlike of some unlike facts is no evidence.
    evidence = [
        () if shown and odds <= UNSEEN else facts
        for shown, odds, facts in zip(cited, weighed.log_odds, weighed.evidence, strict=True)
    ]
    return weighed._replace(
        log_odds=(features @ weights).tolist(), evidence=evidence, keyframes=cited
    )


def compare(
    query: Query, choices: Sequence[str], weighed: Weighed, keyframes: Sequence[Keyframe]
) -> Compared:
    texts = text_encoder().embed(_captions(query, choices))
    fits = unpacked([keyframe.embedding for keyframe in keyframes]) @ texts.T
    rows = fits.argmax(axis=0)
    is_nothing = np.array([nothing_score(choice) is not None for choice in choices])
    # "Nothing" must beat its best rival in that rival's frame. Some other frame always suits it.
    rows[is_nothing] = fits[:, ~is_nothing].max(axis=1, initial=-np.inf).argmax()
    seen = np.array([fits[rows, np.arange(len(choices))], texts @ usual_frame()])
    features = np.vstack([weighed.log_odds, -seen if query.pattern.negated else seen]).T
    return Compared(features, [keyframes[row] for row in rows])


def _captions(query: Query, choices: Sequence[str]) -> list[str]:
    """A bare "red" or "took" says little without the things that the question is about. And those
    things alone are what the other choices must beat, if one of them is "nothing"."""
    named = terms(" ".join(thing.name for thing in query.pattern.things() if not thing.asked))
    subjects = ["person"] * bool(query.scene.people)
    subjects += [term.senses[0] for term in named if term.is_thing and not term.is_person]
    about = " and ".join(WORDS["caption_subject"].format(subject=subject) for subject in subjects)
    said = ("" if nothing_score(choice) else choice.lower().strip(" .") for choice in choices)
    contents = (", ".join(filter(None, (about, each))) or WORDS["anything"] for each in said)
    return [WORDS["caption"].format(content=content) for content in contents]


@cache
def _weights() -> Vectors:
    fitted = tomllib.loads(files(__package__).joinpath("keyframe_weights.toml").read_text("utf-8"))
    return np.array([fitted[name] for name in FEATURES])
