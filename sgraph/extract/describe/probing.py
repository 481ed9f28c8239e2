"""Describing by packed probes: the model completes many openings about a view in one pass."""

from collections.abc import Iterable, Sequence

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe import probes, things
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.views import View
from sgraph.extract.observations import Look
from sgraph.language import kinds
from sgraph.models.protocol import Completion, Probe, Prober
from sgraph.models.vision.matcher import MATCHER, load_matcher

_Job = tuple[View, dict[str, Probe]]


class ProbeDescriber:
    def __init__(self, model: Prober, interpreter: Interpreter) -> None:
        self._model, self._interpreter = model, interpreter
        self.batch_size = model.batch_size
        # Now, and not when a person first appears: by then the machine may be offline.
        self._matcher = load_matcher(things.candidates())

    def describe(self, views: Sequence[View], cache: OutputCache) -> list[Look]:
        jobs = [(view, self._probes(view)) for view in views]
        outputs = cache.through(jobs, self._key, self._probe)
        matches = cache.through(
            [view for view in views if view.label in kinds.PEOPLE],
            lambda view: [MATCHER, view.frame.time_s, view.region, things.candidates()],
            lambda new: [*map(_brief, self._matcher.shares([view.crop() for view in new]))],
        )
        looks = []
        for (view, asked), output in zip(jobs, outputs, strict=True):
            named = dict(zip(asked, output, strict=True))
            if view.label in kinds.PEOPLE:
                named["matched"] = matches.pop(0)
            replies = {name: [Completion(*c) for c in found] for name, found in named.items()}
            seen = self._interpreter.sighting(view, replies)
            looks.append(Look(view.frame.time_s, sightings=(seen,)))
        return looks

    def _probes(self, view: View) -> dict[str, Probe]:
        vocabulary = self._interpreter.vocabulary
        if view.label is None:
            return probes.of_scene(view.detections, vocabulary)
        return probes.of_subject(view.label, view.with_clothing, vocabulary)

    def _key(self, job: _Job) -> object:
        view, asked = job
        asking = [[*vars(probe).values()] for probe in asked.values()]
        return self._model.name, view.frame.time_s, view.region, asking

    def _probe(self, jobs: list[_Job]) -> list[list[Sequence[Completion]]]:
        found = self._model.probe([(view.crop(), [*asked.values()]) for view, asked in jobs])
        return [
            [_brief(c) if p.words else c for p, c in zip(asked.values(), own, strict=True)]
            for (_, asked), own in zip(jobs, found, strict=True)
        ]


def _brief(completions: Iterable[Completion]) -> list[Completion]:
    """Hundreds of words a frame would swell the cache, and most have next to no probability."""
    rounded = (Completion(word, round(probability, 5)) for word, probability in completions)
    return [c for c in rounded if c.probability >= things.LEAST_SHARE / 5]
