"""Arithmetic over intervals: before, after, while, first, last, longest, how often."""

import math
from collections.abc import Sequence

import numpy as np

from sgraph.answer.threads import Occurrence, join
from sgraph.graph import Window

HOLDS = 0.5
"""A fit at least this high means that the relation is true."""
# Neither a model nor a person times an action more finely than this.
_SLACK_S = 0.5
_EDGE_S = 1.5
# What was already under way counts for less, above all when the question is what happened.
_BEGAN_BEFORE, _OLD_NEWS = 0.8, 0.45
_AROUND_S = 5.0
_POSITIONS = {"first": 0, "second": 1, "third": 2}


def fit(relation: str, subject: Occurrence, anchor: Occurrence) -> float:
    """How well `subject` stands in a relation to `anchor`, from 0 to 1."""
    shared_s = min(subject.end_s, anchor.end_s) - max(subject.start_s, anchor.start_s)
    shorter_s = min(subject.end_s - subject.start_s, anchor.end_s - anchor.start_s)
    if relation == "around":
        return 1.0 if shared_s >= -_AROUND_S else 0.05
    if relation == "while":
        if shared_s < 0 or (shared_s == 0 and shorter_s > 0):
            return 0.1 * math.exp(shared_s)
        return HOLDS + (1 - HOLDS) * (shared_s / shorter_s if shorter_s else 1)
    earlier, later = (anchor, subject) if relation == "after" else (subject, anchor)
    if later.start_s <= earlier.start_s:
        return 0.2 if later.end_s > earlier.end_s else 0.05 if shared_s > 0 else 0.02
    if shared_s <= _SLACK_S:
        return 1.0
    # They overlap. It began first, but whatever outlasts the other hardly came before it.
    return 0.8 if later.end_s > earlier.end_s else 0.35


def gap_s(subject: Occurrence, anchor: Occurrence) -> float:
    """The time from the end of the earlier one to the start of the later one."""
    earlier, later = sorted((subject, anchor), key=lambda o: o[:2])
    return abs(later.start_s - earlier.end_s)


def length_s(occurrences: Sequence[Occurrence]) -> float:
    return sum(o.end_s - o.start_s for o in join(occurrences))


def order_key(order: str, occurrences: Sequence[Occurrence], span: Window) -> float:
    """Lower is better. Things that hold at an edge of the span tie with each other."""
    match order:
        case "last":
            return -max(o.start_s for o in occurrences)
        case "opening":
            return max(min(o.start_s for o in occurrences) - span.start_s, _SLACK_S)
        case "closing":
            return max(span.end_s - max(o.end_s for o in occurrences), _SLACK_S)
        case "longest" | "shortest":
            return length_s(occurrences) * (-1 if order == "longest" else 1)
        case "most" | "least":
            return len(join(occurrences)) * (-1 if order == "most" else 1)
    return min(o.start_s for o in occurrences)


def ranks(order: str, groups: Sequence[Sequence[Occurrence]], span: Window) -> list[int]:
    """How many places each group is from the one that `order` asks for."""
    keys = [order_key(order, group, span) for group in groups]
    places = np.unique(keys, return_inverse=True)[1]
    return [abs(int(place) - _POSITIONS.get(order, 0)) for place in places]


def pick(order: str | None, occurrences: Sequence[Occurrence], span: Window) -> list[Occurrence]:
    """The occurrences that `order` asks for; all of them if there is none."""
    if order in (None, "most", "least") or not occurrences:
        return list(occurrences)
    places = ranks(str(order), [[occurrence] for occurrence in occurrences], span)
    return [o for o, place in zip(occurrences, places, strict=True) if place == 0]


def presence(occurrence: Occurrence, span: Window, news_only: bool = False) -> float:
    """How much an occurrence belongs to the span: less when only its head or tail is in it."""
    began_before = occurrence.start_s < span.start_s - _SLACK_S
    weight = (_OLD_NEWS if news_only else _BEGAN_BEFORE) if began_before else 1.0
    cut_short = occurrence.end_s >= span.end_s and occurrence.start_s > span.start_s
    scale_s = min(_EDGE_S, span.end_s - span.start_s)
    if scale_s and (began_before or cut_short):
        inside_s = occurrence.end_s - max(occurrence.start_s, span.start_s)
        weight *= 1 - 0.9 * math.exp(-inside_s / scale_s)
    return weight
