"""Applying rules to a graph: to all of it, or step by step as it grows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sgraph.events.details import DETAILED, LOOK_BACK_S, detailed, facts_by_entity, is_telling
from sgraph.events.findings import event_of
from sgraph.events.following import RuleFollower
from sgraph.events.rules.spans import FactIndex, attribute_facts, attribute_words, by_predicate
from sgraph.events.rules.types import Rule, plain
from sgraph.graph import Entity, Event, Fact, Graph, Step
from sgraph.graph.types import named_ids, with_outer_boxes

_NOTHING = Step(math.inf, (), ())


def find_events(graph: Graph, rules: Sequence[Rule]) -> tuple[Event, ...]:
    """The events in time order. Their ids depend on `graph.clip.id`, so set that first."""
    finder = EventFinder(graph.clip.id, rules)
    whole = Step(math.inf, graph.entities, graph.facts)
    return in_event_order(finder.finish(graph.clip.duration_s, whole))


def in_event_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(events, key=lambda event: (event.start_s, event.kind, event.id)))


class EventFinder:
    """Hands on each event once no later step can change it.

    An attribute holds back to its entity's first box, so a rule that matches one waits for the end.
    It does from the step that shows the attribute, or with that entity in `expected`, all along.
    """

    def __init__(
        self, clip_id: str, rules: Sequence[Rule], expected: Iterable[Entity] = ()
    ) -> None:
        self._clip_id = clip_id
        self._followers = [RuleFollower(rule) for rule in rules]
        self._entities: dict[str, Entity] = {}
        self._telling: list[Fact] = []
        self._waiting: list[Event] = []
        """Found, but what followed them is not known yet."""
        self._notice_attributes(expected)

    def advance(self, step: Step) -> list[Event]:
        events = self._take(step, math.inf, {})
        self._forget(step)
        return events

    def finish(self, duration_s: float, last: Step = _NOTHING) -> list[Event]:
        self._meet(last.entities)
        attributes = by_predicate(attribute_facts(self._entities.values(), duration_s))
        return self._take(Step(math.inf, (), last.facts), duration_s, attributes)

    def _meet(self, entities: Sequence[Entity]) -> None:
        self._notice_attributes(entities)
        for entity in entities:
            self._entities[entity.id] = with_outer_boxes(entity, self._entities.get(entity.id))

    def _notice_attributes(self, entities: Iterable[Entity]) -> None:
        words = {plain(word) for entity in entities for word in attribute_words(entity)}
        for follower in self._followers:
            follower.waits_for_end |= not words.isdisjoint(follower.objectless)

    def _take(
        self, step: Step, duration_s: float, attributes: dict[str, list[Fact]]
    ) -> list[Event]:
        self._meet(step.entities)
        facts, ongoing = by_predicate(step.facts), FactIndex(self._entities, step.ongoing)
        for follower in self._followers:
            found = follower.advance(self._entities, facts, ongoing, step.firm_s, attributes)
            self._waiting += [event_of(self._clip_id, follower.kind, run) for run in found]
        self._telling += filter(is_telling, step.facts)
        waiting, self._waiting, final = self._waiting, [], []
        about = facts_by_entity([*self._telling, *step.ongoing] if waiting else ())
        growing = set(step.ongoing)
        for event in waiting:
            told, until_s, used = detailed(event, self._entities, about, duration_s)
            # Presence is all that a fact can tell without its confidence, which may still change.
            if until_s >= step.firm_s or any(
                f.start_s <= until_s and not (f.predicate == "present" and f.end_s >= until_s)
                for f in growing.intersection(used)
            ):
                self._waiting.append(event)
            else:
                final.append(told)
        return final

    def _forget(self, step: Step) -> None:
        since_s: defaultdict[str | None, float] = defaultdict(lambda: step.firm_s)
        unsettled = [pair for f in self._followers if f.kind in DETAILED for pair in f.unsettled()]
        unsettled += [(who, event.start_s) for event in self._waiting for who in event.participants]
        for who, start_s in unsettled:
            since_s[who] = min(since_s[who], start_s)
        self._telling = [
            fact
            for fact in self._telling
            if fact.end_s + LOOK_BACK_S
            >= min(since_s[who] for who in (None, fact.subject, fact.object))
        ]
        if not any(follower.waits_for_end for follower in self._followers):
            held = (fact for follower in self._followers for fact in follower.facts())
            named = named_ids([*held, *self._telling, *step.ongoing], self._waiting)
            self._entities = {i: entity for i, entity in self._entities.items() if i in named}
