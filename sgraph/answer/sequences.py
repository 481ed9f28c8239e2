"""Choices that list the same actions in different orders."""

import re
from collections.abc import Sequence
from itertools import combinations

from sgraph.answer.inquiry import Candidate, Inquiry, best_readings
from sgraph.answer.threads import Occurrence
from sgraph.language.terms import Term, terms

_JOINT = re.compile(r"[,;\u2192]|->|\b(?:then|followed by|and finally)\b", re.IGNORECASE)
_EACH_SWAP = 3.0


def weigh_sequences(inquiry: Inquiry, choices: Sequence[str]) -> list[Candidate] | None:
    """None where the choices are of no such kind."""
    lists = [[said for part in _JOINT.split(choice) if (said := _step(part))] for choice in choices]
    if min(map(len, lists)) < 2 or len({frozenset(steps) for steps in lists}) > 1:
        return None
    who = tuple(t for t in inquiry.intent.focus if t.is_thing and inquiry.index.slots([t]).any())
    first: dict[tuple[Term, ...], Occurrence] = {}
    for step in lists[0]:
        readings = best_readings(inquiry.index.read(who + step), who + step)
        readings = readings or best_readings(inquiry.index.read(step), step)
        if readings:
            first[step] = min((r.thread.occurrences[0] for r in readings), key=lambda o: o.start_s)
    facts = tuple(fact for occurrence in first.values() for fact in occurrence.facts)
    starts_s = [[first[step].start_s for step in steps if step in first] for steps in lists]
    swaps = [sum(a > b for a, b in combinations(times_s, 2)) for times_s in starts_s]
    return [
        Candidate(c, -_EACH_SWAP * count, facts) for c, count in zip(choices, swaps, strict=True)
    ]


def _step(text: str) -> tuple[Term, ...]:
    return tuple(term for term in terms(text) if term.weight == 1 and not term.is_person)
