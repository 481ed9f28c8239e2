"""A video into a graph: sample, look, assemble, and find events."""

import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from sgraph.errors import ModelError, UsageError
from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.extract.assembly import assemble
from sgraph.extract.cache import OutputCache
from sgraph.extract.cadence import CLOSER_FPS, closer_looks
from sgraph.extract.generation import BATCH_FRAMES, Generator
from sgraph.extract.naming import Namer
from sgraph.extract.observations import Look
from sgraph.extract.probes import Probes
from sgraph.extract.probing import ProbeExtractor
from sgraph.extract.settings import Settings, describe
from sgraph.extract.vocabulary import read_vocabulary
from sgraph.graph import WHOLE, Clip, Graph, Window
from sgraph.models.loading import load_model
from sgraph.models.protocol import Prober
from sgraph.video import Sampling, Video, prefetch, sample

__all__ = ["describe", "extract"]

# Under adaptive sampling a long gap means that nothing moved, so a change is at the gap's end.
_ADAPTIVE_LEAD_S = 0.5
_MOST_NOTES = 10


def extract(
    video: Video,
    clip_id: str,
    settings: Settings,
    window: Window = WHOLE,
    on_progress: Callable[[float], None] | None = None,
) -> Graph:
    """The graph of a window. No frame after its end is read."""
    span = Window(window.start_s, min(window.end_s, video.duration_s))
    if span.start_s > span.end_s:
        raise UsageError(
            f"{video.path.name} ends at {video.duration_s:g} s, before the window starts"
        )
    described, sampling = describe(settings), Sampling.parse(settings.sampling)
    vocabulary = read_vocabulary(settings.vocabulary)
    namer, cache, model = Namer(vocabulary), OutputCache(clip_id), load_model(settings.model)
    extractor: Generator | ProbeExtractor
    if described["extractor"] != "probe":
        extractor = Generator(
            model, namer, cache, 1 if described["extractor"] == "frame" else BATCH_FRAMES
        )
    elif isinstance(model, Prober):
        extractor = ProbeExtractor(model, described["detector"], Probes(namer, vocabulary), cache)
    else:
        raise ModelError(f"{model.name} cannot run packed probes; pass --extractor frame")

    gaps: list[str] = []
    frames = sample(video, sampling, window, on_gap=gaps.append, on_progress=on_progress)
    with closing(prefetch(frames)) as ahead:
        looks = {look.time_s: look for look in extractor.looks(ahead)}

    def build() -> Graph:
        ordered = [looks[time_s] for time_s in sorted(looks)]
        lead_s = _ADAPTIVE_LEAD_S if sampling.kind == "adaptive" else math.inf
        entities, facts = assemble(ordered, span, video.width / video.height, lead_s, namer.label)
        notes = [*video.notes, *gaps, *(note for look in ordered for note in look.notes)]
        return Graph(clip=_clip(video, clip_id, described, notes), entities=entities, facts=facts)

    graph = build()
    if isinstance(extractor, ProbeExtractor) and sampling.kind == "adaptive":
        if closer := closer_looks(graph.facts):
            for start_s, end_s in closer:
                part = Window(max(start_s, span.start_s), min(end_s, span.end_s))
                for frame in sample(
                    video, Sampling.parse(f"fps:{CLOSER_FPS}"), part, on_gap=gaps.append
                ):
                    if frame.time_s not in looks:
                        looks[frame.time_s] = extractor.detect(frame)
            graph = build()
    return graph.model_copy(update={"events": find_events(graph, load_rules())})


def _clip(video: Video, clip_id: str, described: dict[str, str], notes: list[str]) -> Clip:
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"and {len(notes) - _MOST_NOTES} more such gaps"]
    return Clip(
        id=clip_id,
        name=video.path.stem,
        duration_s=round(video.duration_s, 3),
        path=str(video.path),
        width=video.width,
        height=video.height,
        model=described["model"],
        settings=described,
        camera=video.camera,
        recorded_at=video.recorded_at,
        notes=tuple(notes),
    )
