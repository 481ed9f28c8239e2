"""A whole experiment: every question, put to every arm."""

import logging
import os
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from sgraph.answer.types import Mode, Style
from sgraph.errors import UsageError
from sgraph.evaluate import saving
from sgraph.evaluate.arms import plan_arms
from sgraph.evaluate.asking import Asker
from sgraph.evaluate.cache import Cache
from sgraph.evaluate.choices import AnswersAs
from sgraph.evaluate.folder import Folder
from sgraph.evaluate.items import Item, Prediction
from sgraph.evaluate.questions import read_questions
from sgraph.evaluate.report import Report, summarise
from sgraph.evaluate.situations import read_classes
from sgraph.extract.settings import DETECTOR, Extractor, Settings
from sgraph.models.loading import AUTO, model_name
from sgraph.video import find_media

log = logging.getLogger(__name__)

Location = str | os.PathLike[str]


def evaluate(
    file: Location,
    *,
    videos: Location | None = None,
    graphs: Location | None = None,
    modes: Sequence[Mode] = (),
    model: str = AUTO,
    extractors: Sequence[Extractor] = (),
    samplings: Sequence[str] = (),
    vocabulary: Location | None = None,
    detector: str = DETECTOR,
    style: Style | None = None,
    situations: bool = False,
    classes: Location | None = None,
    annotations: Location | None = None,
    answers_as: AnswersAs | None = None,
    limit: int | None = None,
    seed: int = 0,
    fresh: bool = False,
    out: Location | None = None,
    report: Location | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Report:
    """What `sgraph eval` does. Failed questions raise nothing: they are in `Report.failures`.

    `on_progress` is told how many answers are done, and how many there will be.
    """
    file, annotations, out, report = Path(file), _path(annotations), _path(out), _path(report)
    if situations and graphs:
        raise UsageError("--situations and --graphs both give the graphs; pass one of them")
    if limit is not None and limit < 1:
        raise UsageError(f"--limit is {limit}; give 1 or more")
    settings = Settings(model=model, vocabulary=_path(vocabulary), detector=detector)
    has_graphs = bool(situations or graphs)
    arms = plan_arms(
        modes, extractors, samplings, settings, has_videos=bool(videos), has_graphs=has_graphs
    )
    video_files = _folder(videos, "video", lambda root: find_media([root]))
    graph_files = _folder(
        graphs, "graph file", lambda root: sorted(root.rglob("*.[jJ][sS][oO][nN]"))
    )
    items = read_questions(
        file,
        answers_as=answers_as,
        annotations=annotations,
        classes=read_classes(file, _path(classes)) if situations else None,
    )
    video_names = {Path(item.video).stem for item in items if item.video}
    items = _sample(items, limit, seed)
    saving.check_outputs(out, report, [file, annotations] if annotations else [file])
    if not (modes or videos or has_graphs):
        log.warning("Running blind only; for the other modes, pass --videos DIR or --graphs DIR")

    model = model_name(model)
    asker = Asker(model, style or Style(), video_files, graph_files, Cache(fresh), video_names)
    predictions: list[Prediction] = []
    for item in sorted(items, key=lambda item: item.video or ""):
        for arm in arms:
            if on_progress:
                on_progress(len(predictions), len(items) * len(arms))
            predictions.append(asker.predict(item, arm))

    result = summarise(file.name, model, items, arms, predictions)
    if out:
        saving.save_predictions(result, out)
    if report:
        saving.save_report(result, report)
    return result


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def _folder(
    location: Location | None, kind: str, files: Callable[[Path], Iterable[Path]]
) -> Folder | None:
    if not location:
        return None
    root = Path(location)
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder; name the folder that holds each {kind}")
    return Folder(root, files(root), kind)


def _sample(items: list[Item], limit: int | None, seed: int) -> list[Item]:
    """A larger limit keeps the questions of a smaller one, whose answers are cached by then."""
    order = list(range(len(items)))
    random.Random(seed).shuffle(order)
    return [items[index] for index in sorted(order[:limit])]
