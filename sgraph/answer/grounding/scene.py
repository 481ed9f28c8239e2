"""The part of a clip's graph that a question touches, fetched as the question needs it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Self

from sgraph.events.dismissed import without_dismissed
from sgraph.graph import (
    SEEN,
    WHOLE,
    Entity,
    Event,
    Fact,
    Graph,
    Keyframe,
    Outline,
    Statement,
    Window,
    outline_of,
    statement,
)
from sgraph.graph.occurrences import Occurrence, in_order, join, join_by_subject, sure
from sgraph.language.meaning import Lexicon, action, kind, may_be_person

SLACK_S = 0.5
"""Neither a model nor a person times an action more finely than this."""
WORN = "clothing of "
"""Begins the id of a garment that is only an attribute of its wearer."""


class Scene:
    """Nothing after the window's end shows through, and nothing of a dismissed event.

    `fetch` is the store's `subgraph` for this clip, though it may return more than is asked for.
    So may `keyframes`.
    """

    def __init__(
        self,
        outline: Outline,
        fetch: Callable[..., Graph],
        window: Window = WHOLE,
        keyframes: Callable[[Window], Sequence[Keyframe]] = lambda _: (),
    ):
        self.keyframes = keyframes
        self.outline, self.clip, self._fetch = outline, outline.clip, fetch
        self.window = Window(window.start_s, min(window.end_s, self.clip.duration_s))
        self.lexicon = Lexicon(self.clip.vocabulary)
        self._last_s = window.end_s
        self._entities: dict[str, Entity] = {}
        self._by_label: dict[str, list[Entity]] = {}
        self._about: dict[str, list[Occurrence]] = {}
        self._presence: dict[str, list[Occurrence]] = {}

    @classmethod
    def of(cls, graph: Graph, window: Window = WHOLE) -> Self:
        return cls(outline_of(graph), lambda *_, **__: graph, window, lambda _: graph.keyframes)

    @cached_property
    def labels(self) -> dict[str, float]:
        """Each label, with the confidence of the surest fact about it."""
        surest: dict[str, float] = defaultdict(float)
        for said, confidence in self.outline.statements.items():
            for label in filter(None, (said.subject, said.object)):
                surest[label] = max(confidence, surest[label])
        return {label: surest.get(label, 1.0) for label in self.outline.labels}

    @cached_property
    def people(self) -> list[str]:
        """The labels of people. A "guard" is one if it does something to something."""
        acts = ((said, action(said.predicate)) for said in self.outline.statements)
        doers = {s.subject for s, act in acts if act.verb and (s.object or act.name == "stand")}
        return [x for x in self.labels if kind(x) == "person" or (x in doers and may_be_person(x))]

    def moves(self, label: str) -> bool:
        return label in self.people or kind(label) in ("animal", "vehicle")

    def entities(self, labels: Collection[str]) -> list[Entity]:
        if new := set(labels) - self._by_label.keys():
            found = self._read((), new).entities
            self._by_label |= {label: [e for e in found if e.label == label] for label in new}
        return [entity for label in labels for entity in self._by_label[label]]

    def graph(self, window: Window) -> Graph:
        return self._read(self.outline.statements, (), window)

    def occurrences(
        self,
        keep: Callable[[Statement], bool],
        about: Collection[str] | None = None,
        window: Window = WHOLE,
    ) -> list[Occurrence]:
        """Of the statements to keep, in time order; with `about`, of those entities alone."""
        wanted, ids = set(filter(keep, self.outline.statements)), set(about or ())
        if not wanted or not (ids or about is None):
            return []
        window = Window(window.start_s, min(window.end_s, self._last_s))
        graph, grouped = self._read(wanted, (), window, ids or None), defaultdict(list)
        labels = graph.labels()
        for fact in graph.facts:
            is_about = not ids or fact.subject in ids or fact.object in ids
            is_inside = fact.start_s <= window.end_s and fact.end_s >= window.start_s
            if is_about and is_inside and statement(fact, labels) in wanted:
                key = fact.subject, fact.predicate, fact.object, fact.confidence >= SEEN
                grouped[key].append(self.occurrence(fact))
        return in_order(o for group in grouped.values() for o in join(group))

    def occurrence(self, fact: Fact) -> Occurrence:
        if fact.end_s > self._last_s:
            fact = fact.model_copy(update={"end_s": self._last_s})
        subject, target = self._entities[fact.subject], self._entities.get(fact.object or "")
        span = fact.start_s, fact.end_s
        return Occurrence(subject, fact.predicate, target, *span, fact.confidence, (fact,))

    def doing(self, names: Collection[str], who: Collection[Entity]) -> list[Occurrence]:
        """When some entities are stated to do what the verbs name."""
        ids, labels = {entity.id for entity in who}, {entity.label for entity in who}
        found = self.occurrences(
            lambda said: said.subject in labels and action(said.predicate).name in names, ids
        )
        return [occurrence for occurrence in sure(found) if occurrence.subject.id in ids]

    def about(self, entities: Collection[Entity]) -> list[Occurrence]:
        """Everything that some entities have a part in."""
        if new := {entity.id: entity.label for entity in entities if entity.id not in self._about}:
            labels = set(new.values())
            self._about |= {id: [] for id in new}
            for o in self.occurrences(lambda s: s.subject in labels or s.object in labels, new):
                for id in {entity.id for entity in o.parties} & new.keys():
                    self._about[id].append(o)
        return [o for entity in entities for o in self._about[entity.id]]

    def events(self, keep: Callable[[str], bool]) -> list[Occurrence]:
        """Those of the kinds to keep."""

        def is_known(event: Event) -> bool:
            latest_s = max([event.start_s, *(fact.start_s for fact in event.evidence)])
            return latest_s <= self._last_s and event.verdict != "dismissed"

        events = [e for e in self.outline.events if keep(e.kind) and e.participants and is_known(e)]
        if any(who not in self._entities for event in events for who in event.participants):
            self._read((), ())
        return in_order(
            Occurrence(
                self._entities[event.participants[0]],
                event.kind,
                self._entities[event.participants[1]] if event.participants[1:] else None,
                event.start_s,
                min(event.end_s, self._last_s),
                1.0 if event.verdict == "confirmed" else event.confidence,
                event.evidence,
            )
            for event in events
        )

    @cached_property
    def falls(self) -> list[Occurrence]:
        """The rules decide what is a fall, unless the graph gives one as certain."""
        found = [o._replace(predicate="falling") for o in self.events("fall".__eq__)]
        stated = self.occurrences(self.is_fall)
        return join_by_subject([*found, *(o for o in stated if o.confidence == 1)])

    def is_fall(self, said: Statement) -> bool:
        is_bare = said.object is None and said.subject in self.people
        return is_bare and action(said.predicate).name == "fall"

    @cached_property
    def fallen(self) -> list[Entity]:
        """Whom the clip is about."""
        return list({fall.subject.id: fall.subject for fall in self.falls}.values())

    def presence(self, entities: Collection[Entity]) -> list[Occurrence]:
        """When each is in view: as `present` says, or else from its first fact to its last."""
        if new := [entity for entity in entities if entity.id not in self._presence]:
            self._presence |= {entity.id: [] for entity in new}
            for occurrence in self.doing(["present"], new):
                self._presence[occurrence.subject.id].append(occurrence)
            self.about(unstated := [entity for entity in new if not self._presence[entity.id]])
            self._presence |= {entity.id: self._visits(entity) for entity in unstated}
        return in_order(o for entity in entities for o in self._presence[entity.id])

    def wearer(self, garment: Entity) -> Entity:
        return self._entities[garment.id.removeprefix(WORN)]

    def _visits(self, entity: Entity) -> list[Occurrence]:
        if entity.id.startswith(WORN) and entity.id not in self._entities:
            return [o._replace(subject=entity) for o in self.presence([self.wearer(entity)])]
        seen = sure(self.about([entity])) or self.about([entity])
        whole = Occurrence(entity, "present", None, 0, self.window.end_s, 1.0, ())
        if not seen:  # It is there all the same, unless the window hides what is said of it.
            return [whole] if self._last_s >= self.clip.duration_s else []
        exits_s = [
            o.end_s for o in seen if o.subject == entity and action(o.predicate).name == "leave"
        ]
        visits = defaultdict(list)
        for o in seen:
            visits[sum(exit_s < o.start_s for exit_s in exits_s)].append(o)
        spans = [(visit[0].start_s, max(o.end_s for o in visit)) for visit in visits.values()]
        surest = [max(visit, key=lambda o: o.confidence) for visit in visits.values()]
        return [
            whole._replace(confidence=o.confidence, facts=o.facts).within(
                Window(*span) if self.moves(entity.label) else WHOLE  # Things stay put.
            )
            for o, span in zip(surest, spans, strict=True)
        ]

    def lost_s(self, entity: Entity) -> float | None:
        """When someone was last seen, unless they were seen to leave."""
        last_s = max((o.end_s for o in self.presence([entity])), default=0)
        rides = self.occurrences(lambda said: action(said.predicate).name == "ride", [entity.id])
        exits = self.doing(["leave"], [entity, *(ride.subject for ride in rides)])
        has_left = any(o.end_s >= last_s - 4 * SLACK_S for o in exits)
        return None if has_left or not self.moves(entity.label) else last_s

    def _read(
        self,
        statements: Collection[Statement],
        labels: Collection[str],
        window: Window = WHOLE,
        about: Collection[str] | None = None,
    ) -> Graph:
        graph = without_dismissed(self._fetch(statements, labels, window, about=about))
        self._entities |= {entity.id: entity for entity in graph.entities}
        return graph
