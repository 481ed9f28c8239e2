"""The ways to answer: from the graph, from a model that reads it, from frames, or from a mix."""

import logging
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from sgraph.answer.execution import execute, query_for
from sgraph.answer.execution.query import Finding
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes.assisted import assisted, unaided
from sgraph.answer.modes.captions import with_captions
from sgraph.answer.modes.choosing import choose
from sgraph.answer.modes.reader import Reader
from sgraph.answer.modes.results import chosen, stated
from sgraph.answer.planner import read_question
from sgraph.answer.types import READS_GRAPH, READS_VIDEO, Answer, Mode, Question, Style
from sgraph.errors import UsageError
from sgraph.graph import Graph, in_time_order
from sgraph.language.meaning import action
from sgraph.models.embedder import embedder
from sgraph.models.loading import load_model

if TYPE_CHECKING:
    from sgraph.models.protocol import Model
    from sgraph.video import Video

log = logging.getLogger(__name__)

VERSION = 14
"""Raise this when answers change, so that cached ones are not reused."""


def prepare(model: str, mode: Mode, *, has_choices: bool = False) -> None:
    """Load all that a mode is sure to need, so that no answer's time includes it."""
    if mode in READS_GRAPH:
        _load_planner()
    if mode in READS_GRAPH and has_choices:
        embedder()
    if mode not in ("auto", "graph"):
        load_model(model)


@cache
def _load_planner() -> None:
    action(read_question("what is held?").pattern.predicate)


def answer(
    question: Question,
    mode: Mode,
    model: "str | Model",
    *,
    graph: Graph | Scene | None = None,
    video: "Video | Callable[[], Video | None] | None" = None,
    style: Style = Style(),
) -> Answer:
    """A named model is loaded, and a `video` that is a function is called, only if needed."""
    started = time.perf_counter()
    if graph is None and mode in READS_GRAPH:
        raise UsageError(f"{mode} mode needs a graph")
    if video is None and mode in READS_VIDEO:
        raise UsageError(f"{mode} mode needs the video")
    scene = Scene.of(graph, question.window) if isinstance(graph, Graph) else graph
    reader = Reader(model, question, style, video)
    if scene is None or mode in ("prompt", "direct", "blind"):
        result = unaided(reader, mode, scene)
    else:
        result = _by_plan(question, mode, scene, reader)
    return result.model_copy(
        update={
            "evidence": in_time_order(dict.fromkeys(result.evidence)),
            "frames_s": tuple(frame.time_s for frame in reader.frames),
            "prompt": reader.prompt,
            "seconds": time.perf_counter() - started - reader.loading_s,
        }
    )


def _by_plan(question: Question, mode: Mode, scene: Scene, reader: Reader) -> Answer:
    plan, choices = question.plan or read_question(question.text), question.choices
    if (query := query_for(scene, plan)) is None:
        log.warning(reason := "the question names a time outside the clip or the window")
        even = [0.0] * len(choices)
        return (
            chosen(choices, even, mode, plan)
            if choices
            else stated(Finding(None, reason=reason), mode, plan)
        )
    if choices:
        return choose(reader, mode, query)
    found = execute(query)
    told = with_captions(query, stated(found, mode, query.plan))
    if mode == "hybrid" or (mode == "auto" and not told.answer):
        return assisted(reader, mode, query, found) or told
    return told
