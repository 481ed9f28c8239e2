"""Weighing the choices of a multiple-choice question against the graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sgraph.answer import clock, timing
from sgraph.answer.computed import COMPUTED, compute
from sgraph.answer.inquiry import Candidate, Inquiry, Moment, coverage, evidence, log
from sgraph.answer.retrieval import Reading
from sgraph.graph import Fact
from sgraph.language.terms import Term, terms, words
from sgraph.models.embedder import similarity

# Weights of the log-odds, fitted on the tuning half of the benchmark's questions.
W = dict(
    choice=8.0,
    focus=6.0,
    sense=3.0,
    confidence=1.0,
    fit=1.0,
    presence=1.0,
    near=0.5,
    tight=2.0,
    order=3.0,
    verb=1.0,
    credible=1.5,
    floor=0.0,
)
_SHORTLIST = 12
_SURE = 6.0


class _Support(NamedTuple):
    score: float
    match: float
    reading: Reading
    moment: Moment


def weigh_choices(inquiry: Inquiry, choices: Sequence[str]) -> list[Candidate]:
    """One candidate for each choice, in the same order."""
    if computed := _against_computed(inquiry, choices):
        return computed
    if not inquiry.readings:
        return [Candidate(choice, 0) for choice in choices]
    focus = np.array([coverage(r.cover, inquiry.intent.focus) for r in inquiry.readings])
    supports = [_supports(inquiry, choice, focus) for choice in choices]
    scores = [found[0].score for found in supports]
    shown = [[found[0]] for found in supports]

    if order := inquiry.intent.order:
        # Only choices that the graph holds can be put in order.
        best = max(found[0].match for found in supports)
        held = [i for i, found in enumerate(supports) if found[0].match >= best - W["credible"]]
        for i in held:
            first = supports[i][0]
            shown[i] = [
                s
                for s in supports[i]
                if s.match >= first.match - 0.2 and s.moment.fit >= first.moment.fit * timing.HOLDS
            ]
        groups = [[s.moment.occurrence for s in shown[i]] for i in held]
        places = dict(zip(held, timing.ranks(order, groups, inquiry.span), strict=True))
        scores = [s - W["order"] * min(places.get(i, 2), 2) for i, s in enumerate(scores)]
    sign = -1 if "negation" in inquiry.intent.marks else 1
    return [
        Candidate(choice, sign * score, _evidence(found))
        for choice, score, found in zip(choices, scores, shown, strict=True)
    ]


def _supports(inquiry: Inquiry, choice: str, focus: np.ndarray) -> list[_Support]:
    """The moments that speak for a choice, best first."""
    wanted = terms(choice)
    wanted = tuple(Term(t.senses, t.weight * (1 if t.is_thing else W["verb"])) for t in wanted)
    cover = inquiry.index.slots(wanted).max(axis=1)
    matches = W["choice"] * coverage(cover, wanted) * bool(wanted) + W["focus"] * focus
    shortlist = np.argsort(-matches, kind="stable")[:_SHORTLIST]
    readings = [inquiry.readings[i] for i in shortlist]
    said = " ".join(t.senses[0] for t in (*inquiry.intent.focus, *wanted) if not t.is_person)
    stated = [
        " ".join(t.senses[0] for t in terms(str(r.thread.statement)) if not t.is_person)
        for r in readings
    ]
    senses = similarity([said], stated)[0]
    nearness = W["tight"] if "tight" in inquiry.intent.marks else W["near"]
    found = []
    for reading, match in zip(readings, matches[shortlist] + W["sense"] * senses, strict=True):
        for moment in inquiry.moments(reading.thread):
            score = (
                match
                + W["confidence"] * log(moment.occurrence.confidence)
                + W["fit"] * log(moment.fit)
                + W["presence"] * log(timing.presence(moment.occurrence, inquiry.span))
                - nearness * moment.gap_s / (moment.gap_s + 5)
            )
            found.append(_Support(float(score), float(match), reading, moment))
    return sorted(found, key=lambda support: -support.score)


def _evidence(supports: list[_Support]) -> tuple[Fact, ...]:
    return tuple(dict.fromkeys(f for s in supports for f in evidence(s.reading, [s.moment])))


def _against_computed(inquiry: Inquiry, choices: Sequence[str]) -> list[Candidate] | None:
    """Where the choices are numbers, yes and no, or before and after, work the answer out."""
    asks = inquiry.intent.asks
    leads = [(words(choice) or [""])[0] for choice in choices]
    if {"yes", "no"} <= set(leads) or {"true", "false"} <= set(leads):
        result = compute(inquiry, "whether")
        said = ("yes", "true") if result.text == "yes" else ("no", "false")
        return [
            result._replace(text=c, score=_SURE * (lead in said))
            for c, lead in zip(choices, leads, strict=True)
        ]
    if any(anchor.relation == "either" for anchor in inquiry.anchors):
        result = compute(inquiry, "either")
        return [result._replace(text=c, score=_SURE * (result.text in words(c))) for c in choices]
    times = [clock.seconds(choice) for choice in choices]
    amounts = [found or clock.numbers(choice) for choice, found in zip(choices, times, strict=True)]
    if sum(map(bool, amounts)) < max(2, len(choices) - 1) or asks == "why":
        return None
    if asks not in COMPUTED:
        if any(
            term.is_thing
            and not term.senses[0][0].isdigit()
            and not inquiry.index.slots([term]).max(initial=0) < 0.9
            for choice in choices
            for term in terms(choice)
        ):
            return None
        pointed = any(
            lead in ("at", "from", "between") or ":" in c
            for c, lead in zip(choices, leads, strict=True)
        )
        asks = "when" if pointed else "duration" if any(times) else "times"
    result = compute(inquiry, asks, closest=True)
    values = result.values or ((0.0,) if asks in ("times", "count") else ())
    if not values:
        return [Candidate(choice, 0) for choice in choices]
    misses = np.array([_miss(amount, values) for amount in amounts])
    scores = _SURE * (1 - misses / max(np.sort(misses)[1], 1e-6)).clip(-1, 1)
    return [result._replace(text=c, score=float(s)) for c, s in zip(choices, scores, strict=True)]


def _miss(offered: list[float], values: tuple[float, ...]) -> float:
    if not offered:
        return 1e6
    if len(offered) > 1 and len(values) == 1:  # a range, such as "5 to 10 seconds"
        return max(offered[0] - values[0], values[0] - offered[1], 0)
    return sum(abs(a - b) for a, b in zip(offered, values, strict=False))
