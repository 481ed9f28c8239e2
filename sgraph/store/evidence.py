"""Keeping an event's evidence equal to the facts that it cites."""

from collections import defaultdict
from collections.abc import Iterator

from sgraph.graph.types import Event, Fact, Graph


def with_sourced_evidence(graph: Graph) -> Graph:
    """Evidence that differs from one of the graph's facts in its source alone becomes that fact.

    An event that was added by hand, or kept from an earlier ingest, may name no source or another.
    """
    starts_s = {fact.start_s for event in graph.events for fact in event.evidence}
    alike: defaultdict[Fact, list[Fact]] = defaultdict(list)
    for fact in graph.facts:
        if fact.start_s in starts_s:
            alike[_unsourced(fact)].append(fact)

    def cited(event: Event) -> Iterator[Fact]:
        for fact in event.evidence:
            stored = alike[_unsourced(fact)]
            if stored and fact not in stored:
                yield from (other for other in stored if other not in event.evidence)
            else:
                yield fact

    events = tuple(e.model_copy(update={"evidence": tuple(cited(e))}) for e in graph.events)
    return graph.model_copy(update={"events": events})


def _unsourced(fact: Fact) -> Fact:
    return fact.model_copy(update={"source": None})
