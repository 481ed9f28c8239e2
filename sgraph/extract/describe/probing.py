"""Describing by packed probes: the model completes many openings about a view in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe import probes
from sgraph.extract.describe.descriptions import Replies
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.views import View
from sgraph.extract.observations import Look
from sgraph.models.protocol import Completion, Probe, Prober

_Job = tuple[View, dict[str, Probe]]
# Hundreds of words a frame would swell the cache, and most have next to no probability.
_LEAST_WORD = 1e-3


@dataclass(frozen=True)
class ProbeDescriber:
    model: Prober
    interpreter: Interpreter

    @property
    def batch_size(self) -> int:
        return self.model.batch_size

    def describe(
        self, views: Sequence[View], cache: OutputCache
    ) -> list[tuple[Look, Replies | None]]:
        jobs = [(view, self._probes(view)) for view in views]
        return [
            (
                Look(view.frame.time_s),
                {n: [Completion(*c) for c in found] for n, found in zip(asked, own, strict=True)},
            )
            for (view, asked), own in zip(
                jobs, cache.through(jobs, self._key, self._probe), strict=True
            )
        ]

    def _probes(self, view: View) -> dict[str, Probe]:
        vocabulary = self.interpreter.vocabulary
        if view.label is None:
            return probes.of_scene(view.detections, vocabulary)
        return probes.of_subject(view.label, vocabulary)

    def _key(self, job: _Job) -> object:
        view, asked = job
        asking = [[*vars(probe).values()] for probe in asked.values()]
        return self.model.name, view.frame.time_s, view.region, asking

    def _probe(self, jobs: list[_Job]) -> list[list[list[Completion]]]:
        found = self.model.probe([(view.crop(), [*asked.values()]) for view, asked in jobs])
        return [
            [
                [c for c in completions if not probe.words or c.probability >= _LEAST_WORD]
                for probe, completions in zip(asked.values(), own, strict=True)
            ]
            for (_, asked), own in zip(jobs, found, strict=True)
        ]
