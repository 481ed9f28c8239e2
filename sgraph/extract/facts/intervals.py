"""Observations in single frames into entities and facts that last."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from sgraph.extract.facts.entities import Cast
from sgraph.extract.facts.smoothing import LEAST, Cell, Run, cells, runs, states
from sgraph.extract.observations import Look, Observation
from sgraph.graph import POSTURES, Fact, Window

_EXCLUSIVE = (POSTURES, ("open", "closed"))
_SUPPORTS = ("sitting on", "lying on")
# Someone whom the detector misses for this many examined frames has not left.
_MISSED = 3

_Key = tuple[str | None, str, str | None]
_Seen = dict[int, list[Observation]]
"""By the number of the examined frame."""


def merge(looks: Sequence[Look], cast: Cast, span: Window, lead_s: float) -> list[Fact]:
    """`looks` are those that the model examined; `cast` says who is who in them."""
    spans = cells([look.time_s for look in looks], *span, lead_s)
    by_viewer: dict[str | None, _Seen] = defaultdict(dict)
    for index, look in enumerate(looks):
        for sighting in look.sightings:
            viewer = cast.tracked(look, sighting.detection)
            if sighting.detection is None or (viewer and sighting.observations):
                by_viewer[viewer].setdefault(index, []).extend(sighting.observations)
    facts: list[Fact] = []
    for viewer, seen in by_viewer.items():
        for stay in _stays(sorted(seen), len(looks) if viewer is None else _MISSED):
            # Each frame stands until the next in which this viewer was examined.
            last = _last_in_view(viewer, stay[-1], looks, cast)
            ends = [spans[i].start_s for i in stay[1:]] + [spans[last].end_s]
            own = [Cell(spans[i].start_s, end_s) for i, end_s in zip(stay, ends, strict=True)]
            facts += _facts(viewer, [seen[i] for i in stay], own, cast)
    return facts


def _last_in_view(viewer: str | None, index: int, looks: Sequence[Look], cast: Cast) -> int:
    """The model passes over someone who has not moved, so they may outlast its last look."""
    if viewer is None:
        return len(looks) - 1
    later = looks[index + 1 : index + 2]
    return index + any(
        cast.tracked(look, i) == viewer for look in later for i in range(len(look.detections))
    )


def _stays(indices: list[int], missed: int) -> list[list[int]]:
    return [
        part.tolist()
        for part in np.split(np.array(indices), np.flatnonzero(np.diff(indices) > missed + 1) + 1)
    ]


def _facts(
    viewer: str | None, frames: list[list[Observation]], spans: list[Cell], cast: Cast
) -> Iterator[Fact]:
    series: dict[_Key, dict[int, Observation]] = defaultdict(dict)
    for index, observations in enumerate(frames):
        for seen in sorted(observations, key=lambda o: o.confidence):
            series[seen[:3]][index] = seen

    def fact(key: _Key, run: Run) -> Fact:
        subject, predicate, target = key
        window = Window(spans[run.first].start_s, spans[run.last].end_s)
        within = [series[key][i] for i in range(run.first, run.last + 1) if i in series[key]]
        subject_id = cast.named(subject, window) if subject else viewer
        return Fact(
            subject=subject_id or "",
            predicate=predicate,
            object=target and cast.named(target, window, subject_id),
            start_s=window.start_s,
            end_s=window.end_s,
            confidence=round(min(run.confidence, 1), 3),
            phrase=max(within, key=lambda o: o.confidence).phrase if within else None,
        )

    posture_at: dict[tuple[str | None, int], str] = {}
    groups: dict[tuple[str | None, object], list[_Key]] = defaultdict(list)
    # Postures go first, since "sitting on the bed" holds only while the posture is sitting.
    for key in sorted(series, key=lambda key: key[1] not in POSTURES):
        groups[key[0], _rivalry(key)].append(key)
    for (subject, rivalry), keys in groups.items():
        values = [{i: seen.confidence for i, seen in series[key].items()} for key in keys]
        if rivalry == keys[0]:
            found = [(keys[0], run) for run in runs(values[0], spans)]
        else:
            # Nobody gets from the bed to the floor without moving.
            pinned = (
                cast.unmoved(viewer, spans)
                if viewer and rivalry in _SUPPORTS
                else [False] * len(spans)
            )
            found = [(keys[state], run) for state, run in _exclusive_runs(values, spans, pinned)]
        for key, run in found:
            verb, indices = key[1].split()[0], range(run.first, run.last + 1)
            if rivalry == POSTURES:
                posture_at |= {(subject, index): verb for index in indices}
            agree = [
                i
                for i in indices
                if verb not in POSTURES or posture_at.get((subject, i), verb) == verb
            ]
            for part in _stays(agree, 0) if agree and run.confidence >= LEAST else ():
                yield fact(key, Run(part[0], part[-1], run.confidence))


def _rivalry(key: _Key) -> object:
    """Of a subject's facts with the same rivalry, one holds at a time."""
    _, predicate, target = key
    if target is None:
        return next((group for group in _EXCLUSIVE if predicate in group), key)
    return predicate if predicate in _SUPPORTS else key


def _exclusive_runs(
    values: list[dict[int, float]], spans: list[Cell], pinned: list[bool]
) -> Iterator[tuple[int, Run]]:
    for stay in _stays(sorted(set().union(*values)), 1):
        first, stop = stay[0], stay[-1] + 1
        shares = np.array([[own.get(index, 0) for own in values] for index in range(first, stop)])
        for state, run in states(shares, spans[first:stop], pinned[first:stop]):
            yield state, Run(first + run.first, first + run.last, run.confidence)
