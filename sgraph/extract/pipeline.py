"""A video into a graph: sample, look, assemble, and find events."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from sgraph.errors import ModelError, UsageError, VideoError
from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.extract.cache import OutputCache
from sgraph.extract.describe import things
from sgraph.extract.describe.generation import BATCH_FRAMES, Generator, check_usable
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.probing import ProbeExtractor
from sgraph.extract.detect.frames import CLOSER_FPS, closer_looks
from sgraph.extract.facts.falls import DROP_FPS, going_down
from sgraph.extract.facts.stage import assemble
from sgraph.extract.observations import Look
from sgraph.extract.progress import Meter, OnProgress
from sgraph.extract.settings import Settings, describe
from sgraph.graph import WHOLE, Clip, Entity, Fact, Graph, Window
from sgraph.language.naming import namer_for
from sgraph.language.vocabulary import read_vocabulary
from sgraph.models.loading import load_model, model_name
from sgraph.models.protocol import Prober
from sgraph.models.vision.matcher import load_matcher
from sgraph.textfile import storable
from sgraph.video import Sampling, Video, prefetch, sample

PART_S = 300

# Under adaptive sampling a long gap means that nothing moved, so a change is at the gap's end.
_ADAPTIVE_LEAD_S = 0.5
_MOST_NOTES = 10


class Watched(NamedTuple):
    looks: list[Look]
    gaps: list[str]


Watch = Callable[[Video, str, Settings, Window, OnProgress], Watched]


def parts(video: Video, settings: Settings, window: Window) -> list[Window]:
    """Stretches that are watched independently, so that they can be spread over machines."""
    if Sampling.parse(settings.sampling).kind == "uniform":
        return [window]
    end_s = min(window.end_s, video.duration_s)
    first, last = int(window.start_s // PART_S) + 1, math.ceil((end_s - 1) / PART_S)
    cuts_s = [float(PART_S * index) for index in range(first, last)]
    return [Window(*pair) for pair in pairwise([window.start_s, *cuts_s, window.end_s])]


def watch(
    video: Video,
    clip_id: str | None,
    settings: Settings,
    part: Window,
    on_progress: OnProgress = lambda _: None,
) -> Watched:
    """All the work that needs a model. Its output is cached under `clip_id`, if there is one."""
    gaps: list[str] = []
    sampling = Sampling.parse(settings.sampling)
    # Neighbouring parts share a frame. Reusing its output would change the later part's batches,
    # and so its rounding, from what another machine gets for that part alone.
    extractor = _extractor(OutputCache(clip_id, int(part.start_s // PART_S)), settings)
    span = _span(video, part)
    looks_closer = isinstance(extractor, ProbeExtractor) and sampling.kind == "adaptive"
    meter = Meter(span, sampling, looks_closer, on_progress)
    with closing(
        prefetch(sample(video, sampling, part, on_gap=gaps.append, on_progress=meter.repeat))
    ) as frames:
        looks = {look.time_s: look for look in meter.first_pass(extractor.looks(frames))}
    if isinstance(extractor, ProbeExtractor) and looks_closer and looks:
        closer = _closer_windows(_assemble(video, settings, span, looks)[1], span)
        step = meter.closer_pass(sum(fps * (w.end_s - w.start_s) + 1 for fps, w in closer))
        for fps, window in closer:
            for frame in sample(video, Sampling.parse(f"fps:{fps}"), window, on_gap=gaps.append):
                if frame.time_s not in looks:
                    looks[frame.time_s] = extractor.detect(frame)
                step()
    return Watched(list(looks.values()), gaps)


def extract(
    video: Video,
    clip_id: str,
    settings: Settings,
    window: Window = WHOLE,
    on_progress: OnProgress = lambda _: None,
    watch: Watch = watch,
) -> Graph:
    """The graph of a window. No frame after its end is read."""
    span = _span(video, window)
    if span.start_s > span.end_s:
        raise UsageError(
            f"{video.path.name} ends at {video.duration_s:g} s, before the window starts"
        )
    looks: dict[float, Look] = {}
    notes = list(video.notes)
    stretches = parts(video, settings, window)
    for part in stretches:
        watched = watch(video, clip_id, settings, part, on_progress)
        looks |= {look.time_s: look for look in watched.looks}
        notes += [*watched.gaps, *(note for look in watched.looks for note in look.notes)]
        check_usable(
            looks.values(), model_name(settings.model), video.path.name, part is stretches[-1]
        )
    if not looks:
        raise VideoError(f"{video.path.name} has no frame that can be decoded")
    entities, facts = _assemble(video, settings, span, looks)
    graph = Graph(
        clip=_clip(video, clip_id, describe(settings), notes), entities=entities, facts=facts
    )
    return graph.model_copy(update={"events": find_events(graph, load_rules())})


def _extractor(cache: OutputCache, settings: Settings) -> Generator | ProbeExtractor:
    described, vocabulary = describe(settings), read_vocabulary(settings.vocabulary)
    namer, model = namer_for(vocabulary), load_model(settings.model)
    if described["extractor"] != "probe":
        return Generator(
            model, namer, cache, 1 if described["extractor"] == "frame" else BATCH_FRAMES
        )
    if not isinstance(model, Prober):
        raise ModelError(f"{model.name} cannot run packed probes; pass --extractor frame")
    # Now, and not when a person first appears: by then the machine may be offline.
    load_matcher(things.candidates())
    return ProbeExtractor(
        model,
        described["detector"],
        Interpreter(namer, vocabulary),
        cache,
        described["sampling"] == "adaptive",
    )


def _closer_windows(facts: Sequence[Fact], span: Window) -> list[tuple[int, Window]]:
    """Where the detector looks again, and how many times a second."""
    closer = [(CLOSER_FPS, window) for window in closer_looks(facts)]
    closer += [(DROP_FPS, window) for _, window in going_down(facts)]
    return [
        (fps, Window(max(start_s, span.start_s), min(end_s, span.end_s)))
        for fps, (start_s, end_s) in closer
    ]


def _span(video: Video, window: Window) -> Window:
    return Window(window.start_s, min(window.end_s, video.duration_s))


def _assemble(
    video: Video, settings: Settings, span: Window, looks: dict[float, Look]
) -> tuple[tuple[Entity, ...], tuple[Fact, ...]]:
    lead_s = _ADAPTIVE_LEAD_S if Sampling.parse(settings.sampling).kind == "adaptive" else math.inf
    namer = namer_for(read_vocabulary(settings.vocabulary))
    ordered = [looks[time_s] for time_s in sorted(looks)]
    return assemble(ordered, span, video.width / video.height, lead_s, namer.label)


def _clip(video: Video, clip_id: str, described: dict[str, str], notes: list[str]) -> Clip:
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"and {len(notes) - _MOST_NOTES} more such gaps"]
    return Clip(
        id=clip_id,
        name=storable(video.path.stem),
        duration_s=round(video.duration_s, 3),
        path=storable(str(video.path)),
        width=video.width,
        height=video.height,
        model=described["model"],
        settings=described,
        camera=video.camera,
        recorded_at=video.recorded_at,
        notes=tuple(map(storable, notes)),
    )
