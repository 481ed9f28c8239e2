"""Telling a fall from lying down, by how quickly someone sank and where they landed."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sgraph.extract.facts.intervals import SUPPORTS
from sgraph.extract.track.identity import Tracks
from sgraph.graph import POSTURES, Box, Fact, Statement, Window
from sgraph.models.profiles import Candidate, Profile, log_odds

_FEWEST_BOXES = 3
_BEFORE_S, _AFTER_S = 2.8, 1.0
# A fall's quick part takes about this long, and getting down with care up to the second.
_QUICK_S, _SLOW_S = 1.05, 8.0
# The descent has begun once the top has sunk this share of the way.
_BEGUN = 0.08
# Only a descent that is this unlikely to be a fall is called careful, which rules a fall out.
_CAREFUL = 0.3


def going_down(facts: Sequence[Fact], labels: Mapping[str, str]) -> Iterator[tuple[Fact, Window]]:
    """The fact with which someone comes to lie or to be on the floor, and the seconds around."""
    earlier = (*POSTURES, *SUPPORTS)
    ends = {(fact.subject, fact.end_s) for fact in facts if fact.predicate in earlier}
    last_s: dict[str, float] = {}
    for fact in sorted(facts, key=lambda fact: (fact.start_s, fact.predicate)):
        is_down = fact.predicate == "lying" or _is_on_floor(fact, labels)
        is_new = fact.start_s - last_s.get(fact.subject, -math.inf) > _AFTER_S
        if is_down and is_new and (fact.subject, fact.start_s) in ends:
            last_s[fact.subject] = fact.start_s
            yield fact, Window(max(0, fact.start_s - _BEFORE_S), fact.start_s + _AFTER_S)


def descent_facts(
    facts: Sequence[Fact],
    labels: Mapping[str, str],
    tracks: Tracks,
    aspect: float,
    profile: Profile,
) -> Iterator[Fact]:
    """`falling` for a likely fall and `lowering` for a clearly careful descent; none in between."""
    boxes_of = {entity.id: entity.boxes for entity in tracks.entities}
    fell_s: dict[str, float] = {}
    for down, window in going_down(facts, labels):
        subject = down.subject
        # Sitting on the floor and then lying back is one descent.
        since_s = max(window.start_s, fell_s.get(subject, 0))
        if (found := _descent(boxes_of.get(subject, ()), since_s, window.end_s, aspect)) is None:
            continue
        drop, quick, whole = found
        after = [
            f
            for f in facts
            if f.subject == subject
            and f.start_s <= window.end_s + _AFTER_S
            and f.end_s > down.start_s
        ]
        supports = (f for f in after if f.predicate in SUPPORTS)
        on_floor = max(
            (f.confidence if _is_on_floor(f, labels) else (1 - f.confidence) / 2 for f in supports),
            default=0.5,
        )
        lying = max([0, *(f.confidence for f in after if f.predicate == "lying")])
        before = (f for f in facts if f.subject == subject and f.start_s < quick.start_s <= f.end_s)
        was_down = max((f.confidence for f in before if _is_on_floor(f, labels)), default=0)
        evidence = {"drop": drop, "floor": log_odds(on_floor), "lying": lying, "was_down": was_down}
        statement = Statement(labels[subject], "falling", None)
        chance = profile.confidence(Candidate("falling", evidence, statement, quick))
        if chance >= 0.5:
            fell_s[subject] = max(quick.end_s, down.start_s)
            yield _fact(subject, "falling", Window(quick.start_s, fell_s[subject]), chance)
        elif chance < _CAREFUL and whole:
            yield _fact(subject, "lowering", whole, 1 - chance)


def _descent(
    boxes: Sequence[Box], start_s: float, end_s: float, aspect: float
) -> tuple[float, Window, Window | None] | None:
    """How far the top of the box sinks at its quickest, in body lengths; when; and the time of the
    whole way down, if all of that was seen."""
    since = bisect_left(boxes, start_s - _SLOW_S, key=lambda box: box.time_s)
    until = bisect_right(boxes, end_s, key=lambda box: box.time_s)
    if sum(box.time_s >= start_s for box in boxes[since:until]) < _FEWEST_BOXES:
        return None
    times_s, left, top, right, bottom = np.array(boxes[since:until]).T
    # Someone who walks away from the camera shrinks, so only the last few seconds give their size.
    recent = times_s >= start_s
    sunk = top / np.maximum(bottom - top, (right - left) * aspect)[recent].max()
    apart_s = times_s[None] - times_s[:, None]
    # The detector often loses someone in mid-fall. They sank at least as fast as their average.
    shares = _QUICK_S / np.maximum(apart_s, _QUICK_S)
    pairs = (apart_s > 0) & (times_s >= start_s - _QUICK_S)[:, None] & recent[None]
    drops = np.where(pairs, (sunk[None] - sunk[:, None]) * shares, 0)
    first, last = np.unravel_index(drops.argmax(), drops.shape)
    resting = np.flatnonzero(sunk[: last + 1] <= sunk[first] + _BEGUN * drops.max())
    is_seen = np.diff(times_s[recent]).max() <= _QUICK_S and sunk[-1] - sunk.min() > 2 * drops.max()
    whole = Window(times_s[sunk.argmin()], times_s[-1]) if is_seen else None
    quick = Window(times_s[resting[-1]], times_s[last]) if drops.any() else Window(start_s, end_s)
    return float(drops.max()), quick, whole


def _is_on_floor(fact: Fact, labels: Mapping[str, str]) -> bool:
    return fact.predicate in SUPPORTS and labels.get(fact.object or "") == "floor"


def _fact(subject: str, predicate: str, span: Window, confidence: float) -> Fact:
    start_s, end_s, confidence = (round(float(value), 3) for value in (*span, confidence))
    return Fact(
        subject=subject, predicate=predicate, start_s=start_s, end_s=end_s, confidence=confidence
    )
