"""Weighing choices. Where the plan works out an answer, they are compared with that."""

import math
import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sgraph.answer.execution import execute
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.execution.support import SURE, Weighed, filled, supported
from sgraph.answer.grounding.slots import evidence
from sgraph.answer.planner import read_choices
from sgraph.graph import Statement
from sgraph.language import amounts
from sgraph.language.coverage import cover, share
from sgraph.language.terms import is_shipped, terms, words

_THEN = re.compile(r"[,;\u2192]|->|\b(?:then|followed by|and finally)\b", re.IGNORECASE)
_NUMERIC = ("count", "times", "duration", "gap", "when", "clock")


def weigh(query: Query, choices: Sequence[str]) -> Weighed:
    return _sequences(query, choices) or _computed(query, choices) or supported(query, choices)


def _sequences(query: Query, choices: Sequence[str]) -> Weighed | None:
    """Choices that list the same actions in different orders."""
    lists = [[terms(part) for part in _THEN.split(choice) if terms(part)] for choice in choices]
    if min(map(len, lists)) < 2 or len({frozenset(steps) for steps in lists}) > 1:
        return None
    steps = [part for part in _THEN.split(choices[0]) if terms(part)]
    found = [query.but(filled(query, step)).matches for step in read_choices(steps)]
    first = {said: matches[0] for said, matches in zip(lists[0], found, strict=True) if matches}
    starts_s = [[first[s].occurrence.start_s for s in each if s in first] for each in lists]
    swaps = [sum(a > b for a, b in combinations(times_s, 2)) for times_s in starts_s]
    shown = [evidence(list(first.values()))] * len(choices)
    return Weighed([-SURE / 2 * count for count in swaps], shown, all(found))


def _computed(query: Query, choices: Sequence[str]) -> Weighed | None:
    """Choices that are yes and no, numbers, times, colours or causes."""
    offered = [amounts.seconds(choice) or amounts.numbers(choice) for choice in choices]
    if (asks := _asked_by(query.plan.asks, choices, offered)) is None:
        return None
    found = execute(query.but(asks=asks))
    if found.text is None and asks in ("why", "attribute"):
        return None
    scores = (
        _nearness(found, asks, [*map(_range, choices, offered)])
        if asks in _NUMERIC
        else _agreement(found, asks, choices)
    )
    is_decided = found.text is not None and max(scores) > 0
    return Weighed(scores, [found.evidence] * len(choices), is_decided, asks == "attribute")


def _asked_by(asks: str, choices: Sequence[str], offered: list[list[float]]) -> str | None:
    """The choices show what is asked for better than the question does."""
    leads = {(words(choice) or [""])[0] for choice in choices}
    if {"yes", "no"} <= leads or {"true", "false"} <= leads:
        return "whether"
    if sum(map(bool, offered)) < max(2, len(choices) - 1):
        return asks if asks in ("order", "why", "attribute") else None
    if asks in _NUMERIC:
        return asks
    if any(is_shipped(term) and term.weight == 1 for choice in choices for term in terms(choice)):
        return None  # "two dogs"
    if ":" in "".join(choices) or "at" in leads:
        return "when"
    return "duration" if any(map(amounts.seconds, choices)) else "times"


def _agreement(found: Finding, asks: str, choices: Sequence[str]) -> list[float]:
    lead = (words(found.text or "") or [""])[0]
    if asks == "whether":  # What was not seen may still have happened.
        agreeing = (["yes"], ["true"]) if lead == "yes" else (["no"], ["false"])
        return [(SURE if lead else 0.5) * (words(choice)[:1] in agreeing) for choice in choices]
    if asks == "order":
        return [SURE * (lead in words(choice)) for choice in choices]
    told = [Statement("", found.text or "", None)]
    wanted = [[term for term in terms(choice) if not term.is_person] for choice in choices]
    return [SURE * float(share(cover(each, told), each)[0]) * bool(each) for each in wanted]


def _range(choice: str, offered: list[float]) -> list[float]:
    """ "Less than a minute" is from 0 to 60."""
    least, most = (len(offered) == 1 and amounts.bounds(choice, offered[0])) or (None, None)
    return (
        offered if least is None or least == most else [least, math.inf if most is None else most]
    )


def _nearness(found: Finding, asks: str, offered: list[list[float]]) -> list[float]:
    def miss(amount: list[float]) -> float:
        if len(amount) > 1 and len(found.values) == 1:  # a range, such as "5 to 10 seconds"
            return max(amount[0] - found.values[0], found.values[0] - amount[1], 0)
        return (
            min(sum(abs(a - b) for a, b in zip(amount, found.values, strict=False)), 1e6)
            if amount
            else 1e6
        )

    if not found.values:
        return [0.5 * (amount == [0] and asks in ("times", "count")) for amount in offered]
    misses = np.array([*map(miss, offered)])
    nearness = (1 - misses / max(np.sort(misses)[1], 1e-6)).clip(-1, 1)
    return [float(score) for score in SURE * (nearness + (misses == misses.min())) / 2]
