"""A store's rules, and bringing a graph's events up to date with them."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from sgraph.events.details import with_details
from sgraph.events.ids import is_from_rule
from sgraph.events.matching import EventFinder, find_events, in_event_order
from sgraph.events.rules import Rule, load_rules, rule_from_text
from sgraph.graph import Clip, Event, Graph
from sgraph.graph.versions import Counterparts, same_event
from sgraph.store import Draft, Store
from sgraph.store.verdicts import carry_verdicts

log = logging.getLogger(__name__)

_CLIPS_AT_ONCE = 200


def rules_in_force(store: Store) -> tuple[Rule, ...]:
    """The shipped rules and the store's own, which replace shipped ones of their kind."""
    own = (rule_from_text(kind, text) for kind, text in store.rules().items())
    return tuple({rule.kind: rule for rule in (*load_rules(), *own)}.values())


def keep_rules(store: Store, rules: Iterable[Rule]) -> None:
    kept = store.rules()
    store.save_rules({rule.kind: rule.text for rule in rules if kept.get(rule.kind) != rule.text})


def adopt_rules(store: Store, texts: Mapping[str, str]) -> None:
    """Take on another store's rules, except where this one has its own for the kind."""
    kept = store.rules()
    for kind in sorted(kept.keys() & texts.keys()):
        if kept[kind] != texts[kind]:
            log.warning("The store has another rule for %s already, and keeps it", kind)
    store.save_rules({kind: text for kind, text in texts.items() if kind not in kept})


def apply_rules(store: Store, clip_ids: Iterable[str], rules: Sequence[Rule]) -> None:
    """Clips whose events stay the same are not written, and keep nobody waiting."""
    graphs = map(store.read, clip_ids)
    changed = [g.clip.id for g in graphs if with_events(g, rules).events != g.events]
    for start in range(0, len(changed), _CLIPS_AT_ONCE):
        store.revise_events(
            changed[start : start + _CLIPS_AT_ONCE], lambda g: with_events(g, rules)
        )


def with_events(graph: Graph, rules: Sequence[Rule]) -> Graph:
    """What these rules found is found anew. Other events stay, and so do verdicts."""
    return carry_verdicts(graph, _with_found(graph, rules, find_events(graph, rules)))


def _with_found(graph: Graph, rules: Sequence[Rule], found: Iterable[Event]) -> Graph:
    others = with_details(graph, _beyond(rules, graph))
    kinds = {rule.kind for rule in rules}
    by_hand = [event for event in others if event.kind in kinds]
    new = (event for event in found if not any(same_event(event, own) for own in by_hand))
    return graph.model_copy(update={"events": in_event_order([*new, *others])})


def write_with_events(store: Store, clip: Clip, draft: Draft) -> None:
    """The stored version's events that the rules could not find again stay."""
    rules = rules_in_force(store)
    # Only now are the attributes final, and they hold back to their entities' first boxes.
    finder = EventFinder(clip.id, rules, draft.entities())
    found = [event for step in draft.steps() for event in finder.advance(step)]
    found += finder.finish(clip.duration_s)

    def succeeding(old: Graph, new: Graph) -> Graph:
        kept = tuple(map(Counterparts(old, new).moved, _beyond(rules, old)))
        return _with_found(new.model_copy(update={"events": kept}), rules, found)

    store.write_draft(clip, draft, succeeding)


def _beyond(rules: Sequence[Rule], graph: Graph) -> list[Event]:
    """The events that were added by hand, or are of a kind that none of these rules finds."""
    kinds = {rule.kind for rule in rules}
    return [e for e in graph.events if e.kind not in kinds or not is_from_rule(e, graph.clip.id)]
