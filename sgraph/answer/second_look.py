"""Hybrid mode's second opinion: how well the best frame of the window shows each choice.

The graph was written before the question was known, and holds only the names that stood out then.
"""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from sgraph.answer.candidates import Sight
from sgraph.answer.prompt import WORDS
from sgraph.graph import Window
from sgraph.models.embedder import Vectors
from sgraph.models.matcher import load_pictures, load_texts
from sgraph.video import Frame, Sampling, Video, sample

# A frame costs the matcher a fifth of what it costs the chat model, so it is given more of them.
_MORE_FRAMES = Sampling.parse("uniform:8")
# Some captions fit any frame. As in the roster, most of that is taken out, but not all.
_DISCOUNT = 0.7


def prepare() -> None:
    load_pictures()
    load_texts()


def log_odds(
    choices: Sequence[str], sight: Sight, video: Video, span: Window, shown: Sequence[Frame]
) -> Vectors:
    """Each choice in the frame that fits it best, beside the others. They sum to 0."""
    images = {frame.time_s: frame.image for frame in (*shown, *sample(video, _MORE_FRAMES, span))}
    seen = load_pictures().embed(list(images.values())) - _DISCOUNT * _usual()
    said = load_texts().embed([_caption(sight.subjects, choice) for choice in choices])
    best = (seen @ said.T).max(axis=0)
    return np.asarray((best - best.mean()) * (-1 if sight.is_negated else 1))


def _caption(subjects: Sequence[str], choice: str) -> str:
    """A bare "red" or "took" says little without the things that the question is about."""
    form, about = WORDS["caption" if subjects else "bare_caption"], WORDS["caption_joint"]
    return form.format(subjects=about.join(subjects), choice=choice.lower().strip(" ."))


@cache
def _usual() -> Vectors:
    text = files(__package__).joinpath("usual_frame.toml").read_text("utf-8")
    return np.array(tomllib.loads(text)["mean"], dtype=np.float32)
