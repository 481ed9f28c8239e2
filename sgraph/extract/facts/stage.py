"""Looks into entities and facts, handed on as they settle."""

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from sgraph.extract.chunks import Chunk, chunks
from sgraph.extract.facts.entities import Entities
from sgraph.extract.facts.falls import descent_facts
from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.facts.intervals import described_facts
from sgraph.extract.facts.keyframes import keyframes
from sgraph.extract.facts.labels import Labels
from sgraph.extract.facts.ongoing import Ongoing
from sgraph.extract.facts.transitions import footing, transitions
from sgraph.extract.observations import Look
from sgraph.extract.smoothing import cells
from sgraph.extract.track.identity import Identities, Numbering, Tracks
from sgraph.extract.track.tracker import Tracker
from sgraph.graph import Box, Entity, Fact, Keyframe, Window, in_time_order
from sgraph.graph.types import Step, named_ids
from sgraph.models.profiles import Profile, profile_for


class Settled(NamedTuple):
    """What has become final since the last of these."""

    until_s: float
    firm_s: float
    """No later fact begins before this, except one that is ongoing now."""
    entities: list[Entity]
    """Those that the facts name, each with its new boxes and its attributes so far."""
    facts: list[Fact]
    ongoing: list[Fact]
    """Facts that may yet grow longer. Each comes again, in the end among `facts`."""
    keyframes: list[Keyframe]

    def given_by(self, source: str) -> "Settled":
        def stamped(facts: list[Fact]) -> list[Fact]:
            return [Fact(**dict(fact, source=source)) for fact in facts]

        return self._replace(facts=stamped(self.facts), ongoing=stamped(self.ongoing))


@dataclass(frozen=True)
class FactFinder:
    span: Window
    """Of the footage. It may have no end."""
    aspect: float
    lead_s: float = math.inf
    rename: Callable[[str], str] = str
    step_s: float = 60.0
    margin_s: float = 20.0
    """Longer than anything that one fact depends on: a slow descent takes 11 s."""
    new_id: Numbering = field(default_factory=Numbering)
    profile: Profile = field(default_factory=lambda: profile_for(""))

    def settle(self, looks: Iterable[Look]) -> Iterator[Settled]:
        """Looks are tracked afresh, so that tracks take in closer looks and run across parts."""
        since_s = self.span.start_s
        for chunk in chunks(map(Tracker().update, looks), self.step_s, self.margin_s):
            if chunk.opens_shot:
                identities = Identities(lambda label: self.new_id(self.rename(label)))
                entities, ongoing, labels = Entities(self.new_id, self.rename), Ongoing(), Labels()
            due = Window(since_s, self._end_s(chunk))
            span = Window(
                due.start_s if chunk.opens_shot else chunk.looks[0].time_s,
                due.end_s if chunk.closes_shot else chunk.looks[-1].time_s,
            )
            tracks = labels.believed(identities.resolve(chunk), identities.may_return())
            entities.show(tracks)
            found = self._facts(tracks, entities, span)
            found += self._presence(tracks, labels, span, found)
            ended = ongoing.advance(found, due, identities.may_return(), chunk.closes_shot)
            unended = ongoing.facts()
            kept = list(keyframes(chunk, tracks, span.end_s))[::-1]
            wanted = named_ids([*ended, *unended]) | {k.entity for k in kept if k.entity}
            # A fact begins no earlier than the looks that it comes of, but for rounding.
            firm_s = min(due.end_s, chunk.kept_s - 0.001)
            yield Settled(
                due.end_s, firm_s, entities.settle(chunk.due, wanted), ended, unended, kept
            )
            since_s = due.end_s

    def _end_s(self, chunk: Chunk) -> float:
        last_s = chunk.looks[chunk.stop - 1].time_s
        if chunk.next_s is None:
            return round(last_s if math.isinf(self.span.end_s) else self.span.end_s, 3)
        return cells([last_s, chunk.next_s], *self.span, self.lead_s)[0].end_s

    def _facts(self, tracks: Tracks, entities: Entities, span: Window) -> list[Fact]:
        boxed = [_within(fact, span) for fact in geometry_facts(tracks, span.end_s, self.aspect)]
        # Where boxes and the model both say a thing, the boxes time it better.
        said = {(fact.subject, fact.predicate, fact.object) for fact in boxed}
        said |= {(entity.id, "present", None) for entity in tracks.entities}
        seen = [
            fact
            for fact in described_facts(tracks.looks, entities, span, self.lead_s)
            if (fact.subject, fact.predicate, fact.object) not in said
        ]
        changes = transitions(seen, entities.labels, self.profile)
        facts = [*seen, *changes, *footing(seen, entities.labels), *boxed]
        descents = descent_facts(seen, entities.labels, tracks, self.aspect, self.profile)
        return [*facts, *dict.fromkeys(descents)]

    def _presence(
        self, tracks: Tracks, labels: Labels, span: Window, found: list[Fact]
    ) -> list[Fact]:
        """From an entity's first box to its last, but not after it `leaves` until it is back."""
        times_s = [look.time_s for look in tracks.looks]
        cell_at = dict(zip(times_s, cells(times_s, *span, self.lead_s), strict=True))
        exits = [fact for fact in found if fact.predicate == "leaves"]
        return [
            Fact(
                subject=entity.id,
                predicate="present",
                start_s=cell_at[visit[0].time_s].start_s,
                end_s=cell_at[visit[-1].time_s].end_s,
                confidence=labels.confidences.get(entity.id, tracks.confidences[entity.id]),
            )
            for entity in tracks.entities
            for visit in _visits(entity, exits)
        ]


def gathered(
    steps: Iterable[Settled | Step],
) -> tuple[tuple[Entity, ...], tuple[Fact, ...], tuple[Keyframe, ...]]:
    """All of a finite footage's entities, facts and keyframes."""
    pieces: dict[str, list[Entity]] = {}
    facts: list[Fact] = []
    kept: list[Keyframe] = []
    for step in steps:
        facts += step.facts
        kept += step.keyframes
        for entity in step.entities:
            pieces.setdefault(entity.id, []).append(entity)
    entities = (
        own[-1].model_copy(update={"boxes": tuple(box for piece in own for box in piece.boxes)})
        for own in pieces.values()
    )
    return tuple(entities), in_time_order(facts), tuple(kept)


def _visits(entity: Entity, exits: list[Fact]) -> list[list[Box]]:
    left_s = sorted(fact.start_s for fact in exits if fact.subject == entity.id)
    return [list(own) for _, own in groupby(entity.boxes, lambda b: bisect(left_s, b.time_s))]


def _within(fact: Fact, span: Window) -> Fact:
    start_s, end_s = (
        round(min(max(time_s, span.start_s), span.end_s), 3)
        for time_s in (fact.start_s, fact.end_s)
    )
    return fact.model_copy(update={"start_s": start_s, "end_s": end_s})
