"""Hybrid mode's second opinion: how well the best frame of the window shows each choice.

The graph was written before the question was known, and holds only the names that stood out then.
"""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from sgraph.answer.execution.query import Query
from sgraph.answer.execution.support import nothing_score
from sgraph.answer.modes.prompt import WORDS
from sgraph.language.terms import terms
from sgraph.models.embedder import Vectors
from sgraph.models.vision.matcher import load_pictures, load_texts
from sgraph.video import Frame, Sampling, Video, sample

# A frame costs the matcher a fifth of what it costs the chat model, so it is given more of them.
_MORE_FRAMES = Sampling.parse("uniform:8")
# Some captions fit any frame. As in the roster, most of that is taken out, but not all.
_DISCOUNT = 0.7


class Glimpse(NamedTuple):
    log_odds: float
    """Those of all the choices sum to 0."""
    time_s: float


def best_frames(
    choices: Sequence[str], query: Query, video: Video, shown: Sequence[Frame]
) -> list[Glimpse]:
    """For each choice, the frame that fits it best."""
    images = {
        frame.time_s: frame.image for frame in (*shown, *sample(video, _MORE_FRAMES, query.window))
    }
    seen = load_pictures().embed(list(images.values())) - _DISCOUNT * _usual()
    named = terms(" ".join(thing.name for thing in query.pattern.things()))
    subjects = ["person"] * bool(query.scene.people)
    subjects += [term.senses[0] for term in named if term.is_thing and not term.is_person]
    fits = seen @ load_texts().embed([_caption(subjects, choice) for choice in choices]).T
    rows, is_nothing = (
        fits.argmax(axis=0),
        np.array([nothing_score(c) is not None for c in choices]),
    )
    # "Nothing" must beat its best rival in that rival's frame. Some other frame always suits it.
    rows[is_nothing] = fits[:, ~is_nothing].max(axis=1, initial=-np.inf).argmax()
    best, times_s = fits[rows, np.arange(len(choices))], list(images)
    log_odds = (best - best.mean()) * (-1 if query.pattern.negated else 1)
    return [Glimpse(float(odds), times_s[row]) for odds, row in zip(log_odds, rows, strict=True)]


def _caption(subjects: Sequence[str], choice: str) -> str:
    """A bare "red" or "took" says little without the things that the question is about. And those
    things alone are what the other choices must beat, if one of them is "nothing"."""
    about = [WORDS["caption_subject"].format(subject=subject) for subject in subjects]
    parts = [" and ".join(about), "" if nothing_score(choice) else choice.lower().strip(" .")]
    return WORDS["caption"].format(content=", ".join(filter(None, parts)) or WORDS["anything"])


@cache
def _usual() -> Vectors:
    text = files(__package__).joinpath("usual_frame.toml").read_text("utf-8")
    return np.array(tomllib.loads(text)["mean"], dtype=np.float32)
