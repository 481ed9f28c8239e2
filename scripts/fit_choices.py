"""Fit how far the facts and the keyframes count for a choice.

    python scripts/fit_choices.py --set QUESTIONS VIDEOS [--set QUESTIONS VIDEOS ...]

Give only tuning questions. Graphs come from `sgraph eval`'s cache, or are made and put there. The
weights go to sgraph/answer/modes/keyframe_weights.toml. The accuracy that is printed is of each
video under weights fitted without it.
"""

import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sgraph.answer.execution import query_for
from sgraph.answer.execution.choices import weigh
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes import keyframes
from sgraph.answer.planner import read_question
from sgraph.answer.types import Style
from sgraph.evaluate.asking import Asker
from sgraph.evaluate.cache import Cache
from sgraph.evaluate.folder import Folder
from sgraph.evaluate.questions import read_questions
from sgraph.extract.settings import Settings
from sgraph.graph import Window
from sgraph.models.loading import AUTO, model_name
from sgraph.video import find_media

OUT = Path(keyframes.__file__).with_name("keyframe_weights.toml")
HEADER = """\
# What each feature of keyframes.py adds to a choice's log-odds.
# Written by scripts/fit_choices.py, from {count} questions on {videos} videos.
"""
RIDGE = 1.0
FOLDS = 10


class Case(NamedTuple):
    video: str
    right: int
    features: np.ndarray


def cases(questions, videos, most_videos):
    """A video is ingested once, for all of its questions' windows."""
    settings, by_video = Settings(model=model_name(AUTO)), defaultdict(list)
    folder = Folder(videos, find_media([videos]), "video")
    asker = Asker(settings.model, Style(), folder, None, Cache(fresh=False), set())
    for item in read_questions(questions):
        by_video[item.video].append(item)
    for video in list(by_video)[:: math.ceil(len(by_video) / most_videos)]:
        starts_s, ends_s = zip(*(item.question.window for item in by_video[video]), strict=True)
        graph = asker.graph(video, settings, Window(min(starts_s), max(ends_s)))
        for item in by_video[video]:
            asked = item.question
            query = query_for(Scene.of(graph, asked.window), read_question(asked.text))
            shown = query and keyframes.relevant(query, graph.keyframes)
            if shown and (weighed := weigh(query, asked.choices)).is_visual:
                features, _ = keyframes.compare(query, asked.choices, weighed, shown)
                yield Case(video, item.choice, features.astype(float))


def fit(cases):
    """Questions on one video are not independent, so n of them count as the root of n."""
    counts = Counter(case.video for case in cases)

    def loss(weights):
        return RIDGE * weights @ weights - sum(
            log_softmax(case.features @ weights)[case.right] / counts[case.video] ** 0.5
            for case in cases
        )

    return minimize(loss, np.zeros(len(keyframes.FEATURES))).x


def report(sets):
    every = [case for each in sets.values() for case in each]
    fold = {video: at % FOLDS for at, video in enumerate(dict.fromkeys(c.video for c in every))}
    without = [fit([c for c in every if fold[c.video] != left]) for left in range(FOLDS)]
    for name, each in sets.items():
        by_facts = [c.features[:, 0].argmax() == c.right for c in each]
        by_both = [(c.features @ without[fold[c.video]]).argmax() == c.right for c in each]
        click.echo(f"{name}: of {len(each)}, facts {sum(by_facts)}, with keyframes {sum(by_both)}")


@click.command(help=__doc__)
@click.option(
    "--set",
    "given",
    type=click.Path(exists=True, path_type=Path),
    nargs=2,
    multiple=True,
    required=True,
)
@click.option("--videos", type=click.IntRange(1), default=100, help="The most to take from a set.")
def main(given, videos):
    sets = {questions: list(cases(questions, folder, videos)) for questions, folder in given}
    report(sets)
    every = [case for each in sets.values() for case in each]
    lines = (f"{name} = {w:.3f}\n" for name, w in zip(keyframes.FEATURES, fit(every), strict=True))
    header = HEADER.format(count=len(every), videos=len({case.video for case in every}))
    OUT.write_text(header + "".join(lines))


if __name__ == "__main__":
    main()
