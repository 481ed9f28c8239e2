"""Answers to open questions, taken from the graph's own words so that none is invented."""

from collections import defaultdict

from sgraph.answer import timing
from sgraph.answer.computed import Held, holding
from sgraph.answer.inquiry import Candidate, Inquiry, Moment, best_readings, evidence, grounded, log
from sgraph.answer.replies import is_background, reply
from sgraph.answer.retrieval import MATCH, SUBJECT, Reading

_MOST, _MOST_ACTIONS = 6, 3


def open_candidates(inquiry: Inquiry) -> list[Candidate]:
    """What the graph offers in reply, best first."""
    intent = inquiry.intent
    telling = [r for r in grounded(inquiry.readings, intent.focus) if reply(inquiry, r)]
    readings = best_readings(telling, intent.focus)
    held = holding(inquiry, readings)
    if "action" in intent.marks or not intent.focus:
        held = [pair for pair in held if not is_background(pair[0].thread)] or held
        held = [pair for pair in held if pair[0].slots[SUBJECT].max(initial=0) >= MATCH] or held
    groups: dict[str, Held] = defaultdict(list)
    for reading, moments in held:
        groups[reply(inquiry, reading)].append((reading, moments))
    if not groups:
        return []

    moments_of = {text: [m for _, found in group for m in found] for text, group in groups.items()}
    gaps = {text: min(m.gap_s for m in moments) for text, moments in moments_of.items()}
    if intent.order:
        pools = [[m.occurrence for m in moments] for moments in moments_of.values()]
        places = dict(zip(groups, timing.ranks(intent.order, pools, inquiry.span), strict=True))
    else:
        places = {text: int(gap_s > min(gaps.values())) for text, gap_s in gaps.items()}
    candidates = []
    for text, group in groups.items():
        if places[text] == 0:
            reading, moment = _best_moment(inquiry, group)
            shown = moments_of[text] if intent.order in ("most", "least", "longest") else [moment]
            presence = timing.presence(moment.occurrence, inquiry.span, "event" in intent.marks)
            score = log(moment.occurrence.confidence) + log(presence)
            candidates.append(Candidate(text, score, evidence(reading, shown)))
    most = _MOST_ACTIONS if "action" in intent.marks else _MOST
    return sorted(_without_repeats(candidates), key=lambda c: -c.score)[:most]


def _best_moment(inquiry: Inquiry, group: Held) -> tuple[Reading, Moment]:
    pairs = [(reading, moment) for reading, moments in group for moment in moments]
    picked = timing.pick(inquiry.intent.order, [m.occurrence for _, m in pairs], inquiry.span)
    pairs = [pair for pair in pairs if pair[1].occurrence in picked[:100]] or pairs
    return min(pairs, key=lambda pair: (pair[1].gap_s, -pair[1].occurrence.confidence))


def _without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """ "Lying on the floor" says all that "lying" does, and is as sure as the surer of the two."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda c: -c.score)[: 4 * _MOST]:
        for index, other in enumerate(kept):
            short, long = sorted((candidate, other), key=lambda c: len(c.text or ""))
            if f"{long.text} ".startswith(f"{short.text} "):
                kept[index] = Candidate(long.text, other.score, long.evidence + short.evidence)
                break
        else:
            kept.append(candidate)
    return kept
