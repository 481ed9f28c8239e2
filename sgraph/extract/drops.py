"""How fast someone went down, from their boxes: it tells a fall from lying down, and times it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from sgraph.graph import POSTURES, Entity, Fact, Window

DROP_FPS = 5
_BEFORE_S, _AFTER_S = 2.0, 1.0
# The top of a falling person's box sinks this many body lengths within the time that follows.
# Sitting down covers about 0.25, and lying down with care less.
_QUICK, _QUICK_S = 0.4, 1.0
_SLOW = 0.12
# The descent has begun once the top has sunk this share of the way.
_BEGUN = 0.08


def going_down(facts: Sequence[Fact]) -> Iterator[tuple[str, Window]]:
    """Who comes to lie down, and the seconds around it, which deserve a closer look."""
    postures = sorted(
        (f for f in facts if f.predicate in POSTURES), key=lambda f: (f.subject, f.start_s)
    )
    for before, after in pairwise(postures):
        if before.subject == after.subject and after.predicate == "lying" != before.predicate:
            yield after.subject, Window(max(0, after.start_s - _BEFORE_S), after.start_s + _AFTER_S)


def drop_facts(facts: Sequence[Fact], entities: Sequence[Entity], aspect: float) -> Iterator[Fact]:
    by_id = {entity.id: entity for entity in entities}
    for subject, window in going_down(facts):
        boxes = np.array(
            [b for b in by_id[subject].boxes if window.start_s <= b.time_s <= window.end_s]
        )
        if len(boxes) < DROP_FPS:
            continue
        times_s, left, top, right, bottom = boxes.T
        sunk = top / np.maximum(bottom - top, (right - left) * aspect).max()
        apart_s = times_s[None] - times_s[:, None]
        drops = np.where(
            (apart_s > 0) & (apart_s <= _QUICK_S + 0.05), sunk[None] - sunk[:, None], 0
        )
        first, last = np.unravel_index(drops.argmax(), drops.shape)
        if drops.max() >= _QUICK:
            begun = sunk[: last + 1] <= sunk[: first + 1].min() + _BEGUN * drops.max()
            yield Fact(
                subject=subject,
                predicate="falling",
                start_s=round(float(times_s[np.flatnonzero(begun)[-1]]), 3),
                end_s=round(float(times_s[last]), 3),
                confidence=round(min(0.95, 0.25 + float(drops.max())), 3),
            )
