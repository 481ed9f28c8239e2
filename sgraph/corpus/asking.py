"""Putting a question to a stored clip."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sgraph.answer import modes
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.types import READS_GRAPH, READS_VIDEO, Answer, Mode, Question, Style
from sgraph.errors import SgraphError, UsageError
from sgraph.graph import Clip, Window, outline_of
from sgraph.store import Store

if TYPE_CHECKING:
    from sgraph.video import Video

# A clip this short is read sooner whole than in several parts.
_SHORT_S = 60


def ask(
    store: Store, clip: Clip, question: Question, mode: Mode, model: str, style: Style
) -> Answer:
    if question.window.start_s > clip.duration_s:
        raise UsageError(f"{clip.name} is {clip.duration_s:g} s long; start before that")
    video: Video | Callable[[], Video | None] | None = (
        partial(_open_if_there, clip) if clip.path else None
    )
    if mode in READS_VIDEO:
        video = _open(clip)
    modes.prepare(model, mode, has_choices=bool(question.choices))
    started = time.perf_counter()
    scene = _scene(store, clip, question.window) if mode in READS_GRAPH else None
    reading_s = time.perf_counter() - started
    answer = modes.answer(question, mode, model, graph=scene, video=video, style=style)
    return answer.model_copy(update={"seconds": reading_s + answer.seconds})


def _scene(store: Store, clip: Clip, window: Window) -> Scene:
    keyframes = partial(store.keyframes, clip.id)
    if clip.duration_s <= _SHORT_S:
        graph = store.read(clip.id, boxes=False)
        return Scene(outline_of(graph), lambda *_, **__: graph, window, keyframes)
    return Scene(store.outline(clip.id), partial(store.subgraph, clip.id), window, keyframes)


def _open(clip: Clip) -> "Video":
    from sgraph.corpus.ingesting import video_of

    return video_of(clip)


def _open_if_there(clip: Clip) -> "Video | None":
    with suppress(SgraphError):
        return _open(clip)
    return None
