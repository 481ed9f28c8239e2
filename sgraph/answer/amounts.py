"""Choices that are numbers, yes and no, or before and after: the answer is worked out first."""

from collections.abc import Sequence

import numpy as np

from sgraph.answer import clock
from sgraph.answer.computed import COMPUTED, compute
from sgraph.answer.inquiry import Candidate, Inquiry
from sgraph.language.terms import is_shipped, terms, words

# Log-odds that the model cannot overturn: it is no good at arithmetic.
_SURE = 6.0
_NO_AMOUNT = 1e6


def weigh_amounts(inquiry: Inquiry, choices: Sequence[str]) -> list[Candidate] | None:
    """None where the choices are of no such kind."""
    leads = [(words(choice) or [""])[0] for choice in choices]
    if {"yes", "no"} <= set(leads) or {"true", "false"} <= set(leads):
        result = compute(inquiry, "whether")
        agreeing = ("yes", "true") if result.text == "yes" else ("no", "false")
        weight = _SURE if result.text else 1  # What was not seen may still have happened.
        return _scored(result, choices, [weight * (lead in agreeing) for lead in leads])
    if any(anchor.relation == "either" for anchor in inquiry.anchors):
        result = compute(inquiry, "either")
        return _scored(result, choices, [_SURE * (result.text in words(c)) for c in choices])

    times = [clock.seconds(choice) for choice in choices]
    amounts = [found or clock.numbers(c) for c, found in zip(choices, times, strict=True)]
    asks = inquiry.intent.asks
    if sum(map(bool, amounts)) < max(2, len(choices) - 1):
        return None
    if asks not in COMPUTED:
        # The question's words did not say what it counts, so the choices must.
        if any(is_shipped(term) and term.weight == 1 for c in choices for term in terms(c)):
            return None
        pointed = bool({"at", "from", "between"} & set(leads)) or ":" in "".join(choices)
        asks = "when" if pointed else "duration" if any(times) else "times"
    result = compute(inquiry, asks, closest=True)
    values = result.values or ((0.0,) if asks in ("times", "count") else ())
    if not values:
        return _scored(result, choices, [0] * len(choices))
    misses = np.array([_miss(amount, values) for amount in amounts])
    scores = (1 - misses / max(np.sort(misses)[1], 1e-6)).clip(-1, 1)
    return _scored(result, choices, (_SURE * (scores + (misses == misses.min())) / 2).tolist())


def _scored(result: Candidate, choices: Sequence[str], scores: Sequence[float]) -> list[Candidate]:
    return [result._replace(text=c, score=s) for c, s in zip(choices, scores, strict=True)]


def _miss(offered: list[float], values: tuple[float, ...]) -> float:
    if not offered:
        return _NO_AMOUNT
    if len(offered) > 1 and len(values) == 1:  # a range, such as "5 to 10 seconds"
        return max(offered[0] - values[0], values[0] - offered[1], 0)
    return sum(abs(a - b) for a, b in zip(offered, values, strict=False))
