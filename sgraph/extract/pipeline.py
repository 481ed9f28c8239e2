"""Footage into a graph. Sources yield looks, part by part, and the looks settle into facts."""

import heapq
import math
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from itertools import chain, pairwise, tee
from typing import NamedTuple

from sgraph.errors import UsageError, VideoError
from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.forms import FormDescriber
from sgraph.extract.describe.generation import TripleSource
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.probing import ProbeDescriber
from sgraph.extract.describe.stage import Describer
from sgraph.extract.facts.stage import FactFinder, Settled, gathered
from sgraph.extract.notes import brief, checked
from sgraph.extract.observations import Look, Sighting
from sgraph.extract.progress import Meter, OnProgress
from sgraph.extract.settings import Settings, describe, profile_of
from sgraph.extract.smoothing import ADAPTIVE_LEAD_S
from sgraph.extract.source import Footage, Source
from sgraph.extract.tracked import TrackedSource
from sgraph.graph import WHOLE, Clip, Fact, Graph, Step, Window
from sgraph.language.naming import namer_for
from sgraph.language.vocabulary import read_vocabulary
from sgraph.models.loading import load_model
from sgraph.models.protocol import Prober
from sgraph.models.vision.detector import load_detector
from sgraph.textfile import storable
from sgraph.video import Sampling, Video
from sgraph.video.types import OnGap

PART_S = 300


class Segment(NamedTuple):
    """A window of one video, placed on the clock of a recording that may have many."""

    video: Video
    clip_id: str
    window: Window = WHOLE
    offset_s: float = 0.0
    """What the recording's clock reads when the video begins."""


def extract(
    video: Video,
    clip_id: str,
    settings: Settings,
    window: Window = WHOLE,
    on_progress: OnProgress = lambda _: None,
    sources: Sequence[Source] = (),
) -> Graph:
    """The graph of a window, in memory, with the events of the shipped rules."""
    taken: list[Step] = []
    clip = extract_steps(video, clip_id, settings, taken.append, on_progress, sources, window)
    entities, facts, keyframes = gathered(taken)
    graph = Graph(clip=clip, entities=entities, facts=facts, keyframes=keyframes)
    return graph.model_copy(update={"events": find_events(graph, load_rules())})


def extract_steps(
    video: Video,
    clip_id: str,
    settings: Settings,
    on_step: Callable[[Step], None],
    on_progress: OnProgress = lambda _: None,
    sources: Sequence[Source] = (),
    window: Window = WHOLE,
) -> Clip:
    """Hands on one video's graph step by step. No frame after the window's end is read."""
    span = _span(video, window)
    if span.start_s > span.end_s:
        raise UsageError(
            f"{video.path.name} ends at {video.duration_s:g} s, before the window starts"
        )
    gaps: list[str] = []
    notes: dict[str, None] = {}
    segments, step = [Segment(video, clip_id, window)], None
    with closing(
        steps(segments, settings, span, sources, on_progress, gaps.append, notes.setdefault)
    ) as made:
        for step in made:
            on_step(step)
    if step is None:
        raise VideoError(f"{video.path.name} has no frame that can be decoded")
    return _clip(video, clip_id, describe(settings), brief([*video.notes, *gaps, *notes]))


def steps(
    segments: Iterable[Segment],
    settings: Settings,
    span: Window = WHOLE,
    sources: Sequence[Source] = (),
    on_progress: OnProgress = lambda _: None,
    on_gap: OnGap = lambda _: None,
    on_note: Callable[[str], object] = lambda _: None,
) -> Generator[Step, None, None]:
    """The graph of one or more segments of one camera, which come in order and may have no end.

    Tracks and facts carry across them. `span` and the steps are on the recording's clock, and
    progress is on each video's own. By default the source is the one that the settings name.
    """
    described, sampling = describe(settings), Sampling.parse(settings.sampling)
    chosen = sources or [source_for(settings)]
    ahead, *copies = tee(segments, 1 + len(chosen))
    video = next(ahead).video
    del ahead  # It would hold on to every segment.

    def looks(source: Source, segments: Iterable[Segment]) -> Generator[Look, None, None]:
        last = None
        for video, clip_id, window, offset_s in segments:
            for part in parts(video, settings, window):
                footage = footage_of(video, clip_id, sampling, part, on_progress, on_gap)
                with closing(source.looks(footage)) as own:
                    for look in (_shifted(look, offset_s) for look in own):
                        for note in look.notes:
                            on_note(note)
                        # Neighbouring parts share a frame, and the later part's look stands.
                        if last and last.time_s < look.time_s:
                            yield last
                        if not last or last.time_s <= look.time_s:
                            last = look
        if last:
            yield last

    rename = namer_for(read_vocabulary(settings.vocabulary)).label
    lead_s = ADAPTIVE_LEAD_S if sampling.kind == "adaptive" else math.inf
    finder = FactFinder(
        span, video.width / video.height, lead_s, rename, profile=profile_of(settings)
    )

    def settled(number: int) -> Generator[tuple[Settled, int], None, None]:
        """Each source settles alone, so that no fact is joined from the looks of two."""
        with closing(looks(source := chosen[number], copies[number])) as own:
            for step in finder.settle(checked(own, described["model"], video.path.name)):
                yield step.given_by(source.name), number

    firm_s = [span.start_s for _ in chosen]
    ongoing: list[list[Fact]] = [[] for _ in chosen]
    with ExitStack() as stack:
        each = [stack.enter_context(closing(settled(number))) for number in range(len(chosen))]
        for step, number in heapq.merge(*each, key=lambda item: item[0].until_s):
            firm_s[number], ongoing[number] = step.firm_s, step.ongoing
            yield Step(min(firm_s), step.entities, step.facts, [*chain(*ongoing)], step.keyframes)


def source_for(settings: Settings) -> Source:
    described, vocabulary = describe(settings), read_vocabulary(settings.vocabulary)
    namer, model = namer_for(vocabulary), load_model(settings.model)
    if described["extractor"] != "probe":
        return TripleSource(described["extractor"], model, namer)
    interpreter = Interpreter(namer, vocabulary, profile_of(settings))
    describer: Describer = (
        ProbeDescriber(model, interpreter)
        if isinstance(model, Prober)
        else FormDescriber(model, interpreter)
    )
    return TrackedSource(load_detector(described["detector"]), describer)


def parts(video: Video, settings: Settings, window: Window) -> list[Window]:
    """Stretches that are watched independently, so that they can be spread over machines."""
    if Sampling.parse(settings.sampling).kind == "uniform":
        return [window]
    end_s = min(window.end_s, video.duration_s)
    first, last = int(window.start_s // PART_S) + 1, math.ceil((end_s - 1) / PART_S)
    cuts_s = [float(PART_S * index) for index in range(first, last)]
    return [Window(*pair) for pair in pairwise([window.start_s, *cuts_s, window.end_s])]


def footage_of(
    video: Video,
    clip_id: str | None,
    sampling: Sampling,
    part: Window,
    on_progress: OnProgress,
    on_gap: OnGap,
) -> Footage:
    """Model output is cached under `clip_id`, if there is one."""
    # Neighbouring parts share a frame. Reusing its output would change the later part's batches,
    # and so its rounding, from what another machine gets for that part alone.
    cache = OutputCache(clip_id, int(part.start_s // PART_S))
    meter = Meter(_span(video, part), sampling, on_progress)
    return Footage(video, part, sampling, cache, meter, on_gap)


def _shifted(look: Look, offset_s: float) -> Look:
    """Sources keep to a video's own clock, so that their cache serves wherever it is placed."""
    if not offset_s:
        return look

    def shifted(seen: Sighting) -> Sighting:
        said = (
            o if o.end_s is None else o._replace(end_s=o.end_s + offset_s)
            for o in seen.observations
        )
        return seen._replace(observations=tuple(said))

    sightings = tuple(map(shifted, look.sightings))
    flows = tuple(tuple(w._replace(time_s=w.time_s + offset_s) for w in own) for own in look.flows)
    return look._replace(time_s=look.time_s + offset_s, sightings=sightings, flows=flows)


def _span(video: Video, window: Window) -> Window:
    return Window(window.start_s, min(window.end_s, video.duration_s))


def _clip(video: Video, clip_id: str, described: dict[str, str], notes: list[str]) -> Clip:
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
