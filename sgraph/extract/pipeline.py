"""A video into a graph. Sources yield looks, part by part, and the looks settle into facts."""

import heapq
import math
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, pairwise

from sgraph.errors import UsageError, VideoError
from sgraph.events.matching import find_events
from sgraph.events.rules import Rule, load_rules
from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.forms import FormDescriber
from sgraph.extract.describe.generation import TripleSource
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.probing import ProbeDescriber
from sgraph.extract.describe.stage import Describer
from sgraph.extract.evidence import judge_by
from sgraph.extract.facts.stage import FactFinder, Settled, gathered
from sgraph.extract.notes import brief, checked
from sgraph.extract.observations import Look
from sgraph.extract.progress import Meter, OnProgress
from sgraph.extract.settings import Settings, describe
from sgraph.extract.smoothing import ADAPTIVE_LEAD_S
from sgraph.extract.source import Footage, Source
from sgraph.extract.tracked import TrackedSource
from sgraph.graph import WHOLE, Clip, Graph, Window
from sgraph.language.naming import namer_for
from sgraph.language.vocabulary import read_vocabulary
from sgraph.models.loading import load_model
from sgraph.models.profiles import profile_for
from sgraph.models.protocol import Prober
from sgraph.models.vision.detector import load_detector
from sgraph.textfile import storable
from sgraph.video import Sampling, Video
from sgraph.video.types import OnGap

PART_S = 300


def extract(
    video: Video,
    clip_id: str,
    settings: Settings,
    window: Window = WHOLE,
    on_progress: OnProgress = lambda _: None,
    sources: Sequence[Source] = (),
    rules: Sequence[Rule] | None = None,
) -> Graph:
    """The graph of a window. No frame after its end is read.

    By default the source is the one that the settings name, and the rules are the shipped ones.
    """
    span = _span(video, window)
    if span.start_s > span.end_s:
        raise UsageError(
            f"{video.path.name} ends at {video.duration_s:g} s, before the window starts"
        )
    described, sampling = describe(settings), Sampling.parse(settings.sampling)
    gaps: list[str] = []
    notes: dict[str, None] = {}

    def looks(source: Source) -> Generator[Look, None, None]:
        last = None
        for part in parts(video, settings, window):
            footage = footage_of(video, clip_id, sampling, part, on_progress, gaps.append)
            with closing(source.looks(footage)) as own:
                for look in own:
                    notes.update(dict.fromkeys(look.notes))
                    # Neighbouring parts share a frame, and the later part's look at it stands.
                    if last and last.time_s < look.time_s:
                        yield last
                    if not last or last.time_s <= look.time_s:
                        last = look
        if last:
            yield last

    rename = namer_for(read_vocabulary(settings.vocabulary)).label
    lead_s = ADAPTIVE_LEAD_S if sampling.kind == "adaptive" else math.inf
    finder = FactFinder(span, video.width / video.height, lead_s, rename)

    def settled(source: Source) -> Generator[Settled, None, None]:
        """Each source settles alone, so that no fact is joined from the looks of two."""
        with closing(looks(source)) as own:
            for step in finder.settle(checked(own, described["model"], video.path.name)):
                yield step.given_by(source.name)

    with ExitStack() as stack:
        chosen = sources or [source_for(settings)]
        steps = [stack.enter_context(closing(settled(source))) for source in chosen]
        merged = heapq.merge(*steps, key=lambda step: step.until_s)
        if (first := next(merged, None)) is None:
            raise VideoError(f"{video.path.name} has no frame that can be decoded")
        entities, facts, keyframes = gathered(chain([first], merged))
    clip = _clip(video, clip_id, described, brief([*video.notes, *gaps, *notes]))
    graph = Graph(clip=clip, entities=entities, facts=facts, keyframes=keyframes)
    events = find_events(graph, load_rules() if rules is None else rules)
    return graph.model_copy(update={"events": events})


def source_for(settings: Settings) -> Source:
    described, vocabulary = describe(settings), read_vocabulary(settings.vocabulary)
    namer, model = namer_for(vocabulary), load_model(settings.model)
    if described["extractor"] != "probe":
        return TripleSource(described["extractor"], model, namer)
    describer: Describer
    if isinstance(model, Prober):
        describer = ProbeDescriber(
            model, Interpreter(namer, vocabulary, judge_by(profile_for(model.name)))
        )
    else:
        # A profile describes a model's probes, and says nothing of its forms.
        describer = FormDescriber(
            model, Interpreter(namer, vocabulary, judge_by(profile_for(None)))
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
