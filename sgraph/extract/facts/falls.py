"""How fast someone went down, from their boxes: it tells a fall from lying down, and times it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sgraph.extract.track.identity import Tracks
from sgraph.graph import POSTURES, Fact, Window

_FEWEST_BOXES = 5
_BEFORE_S, _AFTER_S = 2.8, 1.0
# The top of a falling person's box sinks this many body lengths within the time that follows.
# Sitting down covers about 0.25, and lying down with care less.
_QUICK, _QUICK_S = 0.4, 1.05
# Getting down with care sinks as far, but never this fast, over as many seconds as follow.
_SLOW, _SLOW_S = 0.22, 8.0
# The descent has begun once the top has sunk this share of the way.
_BEGUN = 0.08


def going_down(facts: Sequence[Fact], labels: Mapping[str, str]) -> Iterator[tuple[str, Window]]:
    """Who comes to lie down or to sit on the floor, and the seconds around that."""
    ends = {
        (fact.subject, fact.end_s) for fact in facts if fact.predicate in (*POSTURES, "sitting on")
    }
    last_s: dict[str, float] = {}
    for fact in sorted(facts, key=lambda fact: fact.start_s):
        seated = fact.predicate == "sitting on" and labels.get(fact.object or "") == "floor"
        is_new = fact.start_s - last_s.get(fact.subject, -math.inf) > _AFTER_S
        if (
            (seated or fact.predicate == "lying")
            and is_new
            and (fact.subject, fact.start_s) in ends
        ):
            last_s[fact.subject] = fact.start_s
            yield fact.subject, Window(max(0, fact.start_s - _BEFORE_S), fact.start_s + _AFTER_S)


def descent_facts(
    facts: Sequence[Fact], labels: Mapping[str, str], tracks: Tracks, aspect: float
) -> Iterator[Fact]:
    """`falling` for a quick descent and `lowering` for a clearly slow one; nothing in between."""
    boxes_of = {entity.id: entity.boxes for entity in tracks.entities}
    for subject, window in going_down(facts, labels):
        boxes = boxes_of.get(subject, ())
        since = bisect_left(boxes, window.start_s - _SLOW_S, key=lambda box: box.time_s)
        until = bisect_right(boxes, window.end_s, key=lambda box: box.time_s)
        if sum(box.time_s >= window.start_s for box in boxes[since:until]) < _FEWEST_BOXES:
            continue
        times_s, left, top, right, bottom = np.array(boxes[since:until]).T
        sunk = top / np.maximum(bottom - top, (right - left) * aspect).max()
        apart_s = times_s[None] - times_s[:, None]
        close = (apart_s > 0) & (apart_s <= _QUICK_S) & (times_s[None] >= window.start_s)
        drops = np.where(close, sunk[None] - sunk[:, None], 0)
        first, last = np.unravel_index(drops.argmax(), drops.shape)
        if drops.max() >= _QUICK:
            resting = sunk[: last + 1] <= sunk[first] + _BEGUN * drops.max()
            span, predicate = (times_s[np.flatnonzero(resting)[-1]], times_s[last]), "falling"
            confidence = min(0.95, 0.25 + drops.max())
        elif (
            drops.max() < _SLOW
            and sunk[-1] - sunk.min() >= _QUICK
            and np.diff(times_s[times_s >= window.start_s]).max() <= _QUICK_S
        ):
            span, predicate, confidence = (
                (times_s[sunk.argmin()], times_s[-1]),
                "lowering",
                1 - drops.max(),
            )
        else:
            continue
        start_s, end_s, confidence = (round(float(value), 3) for value in (*span, confidence))
        yield Fact(
            subject=subject,
            predicate=predicate,
            start_s=start_s,
            end_s=end_s,
            confidence=confidence,
        )
