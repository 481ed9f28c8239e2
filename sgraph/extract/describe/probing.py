"""The probe extractor: find what is in a frame, then have the model complete sentences about it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe import probes, things
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.views import Attention, View, size
from sgraph.extract.detect.colours import vehicle_colours
from sgraph.extract.detect.cuts import with_cuts
from sgraph.extract.detect.fallen import (
    in_disguise,
    someone_is_missing,
    with_lying_people,
    without_parts,
)
from sgraph.extract.detect.frames import wants_detection
from sgraph.extract.observations import Look, Sighting
from sgraph.language import kinds
from sgraph.models.protocol import Completion, Probe, Prober
from sgraph.models.vision.detector import Detection, Detector, load_detector
from sgraph.models.vision.matcher import MATCHER, load_matcher
from sgraph.video import Frame

_MOST_WAITING = 256

_Job = tuple[View, dict[str, Probe]]
_Output = list[tuple[str, float]]


@dataclass(frozen=True)
class ProbeExtractor:
    model: Prober
    detector: str
    interpreter: Interpreter
    cache: OutputCache
    is_adaptive: bool

    def looks(self, frames: Iterable[Frame]) -> Iterator[Look]:
        attention = Attention(thrifty=self.is_adaptive)
        waiting: list[tuple[Look, list[_Job]]] = []
        recent: deque[Look] = deque(maxlen=8)
        # Only adaptive frames are close enough in time to tell a cut from a pan.
        for frame, cut in with_cuts(frames) if self.is_adaptive else ((f, False) for f in frames):
            if cut:
                recent.clear()
            if recent and not wants_detection(frame, recent[-1].time_s, recent[-1].detections):
                continue
            look = self.detect(frame, [earlier.detections for earlier in recent])
            recent.append(look)
            views = attention.views(frame, look.detections, cut) if frame.changed else []
            if frame.changed:
                colours = vehicle_colours(frame.image, look.detections)
                look = look._replace(sightings=colours, examined=True, opens_shot=cut)
            waiting.append((look, self._jobs(look, views)))
            is_full = sum(len(jobs) for _, jobs in waiting) >= self.model.batch_size
            if is_full or len(waiting) >= _MOST_WAITING:
                yield from self._examine(waiting)
                waiting = []
        yield from self._examine(waiting)

    def detect(self, frame: Frame, earlier: Sequence[Sequence[Detection]] | None = None) -> Look:
        """Given the `earlier` detections, it searches harder for someone who has just vanished."""

        def cached(step: str, work: Callable[[Detector], list[Detection]]) -> list[Detection]:
            key = (self.detector, frame.time_s, step)
            (rows,) = self.cache.through(
                [key], list, lambda _: [work(load_detector(self.detector))]
            )
            return [Detection(*row) for row in rows]

        found = upright = cached("upright", lambda detector: detector.detect([frame.image])[0])
        if earlier is not None and someone_is_missing(frame, upright, earlier):
            found = cached("turned", lambda d: with_lying_people(d, frame.image, upright))
            found = in_disguise(found, earlier)
        return Look(frame.time_s, tuple(without_parts(found)), examined=False)

    def _jobs(self, look: Look, views: list[View]) -> list[_Job]:
        vocabulary = self.interpreter.vocabulary
        with_looks = any(view.detection is None for view in views)
        return [
            (view, probes.of_scene(look.detections, vocabulary))
            if view.detection is None
            else (
                view,
                probes.of_subject(look.detections[view.detection].label, with_looks, vocabulary),
            )
            for view in views
        ]

    def _examine(self, waiting: list[tuple[Look, list[_Job]]]) -> Iterator[Look]:
        outputs = iter(self._probe([job for _, jobs in waiting for job in jobs]))
        people = [v for look, jobs in waiting for v, _ in jobs if _is_of_a_person(v, look)]
        matches = iter(self._match(people))
        for look, jobs in waiting:
            seen = []
            for view, asked in jobs:
                named = dict(zip(asked, next(outputs), strict=True))
                if _is_of_a_person(view, look):
                    named["matched"] = next(matches)
                seen.append(self._interpret(look, view, named))
            yield look._replace(sightings=(*look.sightings, *seen))

    def _probe(self, jobs: list[_Job]) -> list[list[_Output]]:
        def key(job: _Job) -> object:
            view, asked = job
            asking = [[*vars(probe).values()] for probe in asked.values()]
            return self.model.name, view.frame.time_s, view.region, asking

        def probe(jobs: list[_Job]) -> list[list[Sequence[Completion]]]:
            found = self.model.probe([(view.crop(), [*asked.values()]) for view, asked in jobs])
            return [
                [_brief(c) if p.words else c for p, c in zip(asked.values(), own, strict=True)]
                for (_, asked), own in zip(jobs, found, strict=True)
            ]

        return self.cache.through(jobs, key, probe)

    def _match(self, views: list[View]) -> list[_Output]:
        candidates = things.candidates()
        return self.cache.through(
            views,
            lambda view: [MATCHER, view.frame.time_s, view.region, candidates],
            lambda new: [*map(_brief, load_matcher(candidates).shares([v.crop() for v in new]))],
        )

    def _interpret(self, look: Look, view: View, named: dict[str, _Output]) -> Sighting:
        replies = {name: [Completion(*pair) for pair in found] for name, found in named.items()}
        if view.detection is None:
            return self.interpreter.scene(replies, look.detections)
        width, height = size(look.detections[view.detection], view.frame.image)
        return self.interpreter.subject(view.detection, look.detections, replies, width / height)


def _is_of_a_person(view: View, look: Look) -> bool:
    return view.detection is not None and look.detections[view.detection].label in kinds.PEOPLE


def _brief(completions: Iterable[Completion]) -> list[Completion]:
    """Hundreds of words a frame would swell the cache, and most have next to no probability."""
    rounded = (Completion(word, round(probability, 5)) for word, probability in completions)
    return [c for c in rounded if c.probability >= things.LEAST_SHARE / 5]
