"""What a clip's graph talks about, without its facts: enough to choose which of them to fetch."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sgraph.graph.types import Clip, Event, Graph, Statement, statement


class Outline(NamedTuple):
    clip: Clip
    labels: dict[str, int]
    """How many entities have each label."""
    statements: dict[Statement, float]
    """Each distinct statement, with the highest confidence of its facts."""
    events: tuple[Event, ...]


def outline_of(graph: Graph) -> Outline:
    labels = graph.labels()
    stated = ((statement(fact, labels), fact.confidence) for fact in graph.facts)
    return Outline(graph.clip, count_labels(labels.values()), highest(stated), graph.events)


def count_labels(labels: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(labels).items()))


def highest(stated: Iterable[tuple[Statement, float]]) -> dict[Statement, float]:
    """The highest confidence of each statement, in the order of their words."""
    best: dict[Statement, float] = {}
    for words, confidence in stated:
        best[words] = max(confidence, best.get(words, 0.0))
    return {words: best[words] for words in in_word_order(best)}


def in_word_order(statements: Iterable[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda s: (s.subject, s.predicate, s.object or ""))
