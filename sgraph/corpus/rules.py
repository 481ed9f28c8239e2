"""Bringing a graph's events up to date with some rules."""

from collections.abc import Sequence

from sgraph.events.matching import find_events
from sgraph.events.rules import Rule, load_rules
from sgraph.graph import Graph
from sgraph.store.verdicts import carry_verdicts


def own_kinds(rules: Sequence[Rule]) -> set[str]:
    """The kinds whose rules are the user's."""
    shipped = load_rules()
    return {rule.kind for rule in rules if rule not in shipped}


def with_events(graph: Graph, rules: Sequence[Rule]) -> Graph:
    """Events of the rules' kinds are found anew. Other kinds stay, and so do verdicts."""
    kinds = {rule.kind for rule in rules}
    events = [*find_events(graph, rules), *(e for e in graph.events if e.kind not in kinds)]
    events.sort(key=lambda event: (event.start_s, event.kind, event.id))
    return carry_verdicts(graph.events, graph.model_copy(update={"events": tuple(events)}))
