"""Trial runs on made-up input, so that no measured time includes loading a model."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from sgraph.answer import modes
from sgraph.answer.types import Mode, Question
from sgraph.extract import pipeline
from sgraph.extract.settings import Settings
from sgraph.folders import clip_cache
from sgraph.graph import Clip, Entity, Fact, Graph
from sgraph.models.embedder import embedder
from sgraph.models.vision.texts import text_encoder
from sgraph.video import Video, open_video

_QUESTION = Question(text="What is the robot doing?", choices=("waving", "charging"))
_GRAPH = Graph(
    clip=Clip(name="trial", duration_s=1),
    entities=(Entity(id="robot", label="robot"),),
    facts=(Fact(subject="robot", predicate="waving", start_s=0, end_s=1),),
)


@contextmanager
def _still() -> Iterator[Video]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trial.png")
        Image.linear_gradient("L").convert("RGB").save(path)
        yield open_video(path)


def warm_answering(mode: Mode, model: str) -> None:
    modes.prepare(model, mode, has_choices=True)
    with _still() as video:
        modes.answer(_QUESTION, mode, model, graph=_GRAPH, video=video)


def warm_keyframes() -> None:
    text_encoder().embed([_QUESTION.text])


def warm_ingest(settings: Settings) -> None:
    # A picture with nothing to name would leave the embedder unloaded.
    embedder()
    # A new id each time, or the frame cache would answer without loading anything.
    clip_id = uuid.uuid4().hex
    try:
        with _still() as video:
            pipeline.extract(video, clip_id, settings)
    finally:
        shutil.rmtree(clip_cache(clip_id), ignore_errors=True)
