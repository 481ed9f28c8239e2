"""Observations in single frames into facts that last."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from sgraph.extract.facts.entities import Entities
from sgraph.extract.observations import Look, Observation
from sgraph.extract.smoothing import LEAST, Run, cells, clusters, runs, states
from sgraph.graph import POSTURES, Fact, Window

_EXCLUSIVE = (POSTURES, ("open", "closed"))
_SUPPORTS = ("sitting on", "lying on")
# Someone whom the detector misses for this many keyframes has not left.
_MISSED = 3

_Key = tuple[str | None, str, str | None]
_Seen = dict[int, list[Observation]]
"""By the number of the keyframe."""


def described_facts(
    looks: Sequence[Look], entities: Entities, span: Window, lead_s: float
) -> list[Fact]:
    looks = [look for look in looks if look.is_keyframe]
    spans = cells([look.time_s for look in looks], *span, lead_s)
    facts: list[Fact] = []
    by_viewer: dict[str | None, _Seen] = defaultdict(dict)
    for index, look in enumerate(looks):
        for sighting in look.sightings:
            viewer = entities.tracked(look, sighting.detection)
            if sighting.detection is None or (viewer and sighting.observations):
                untimed = by_viewer[viewer].setdefault(index, [])
                for one in sighting.observations:
                    if one.end_s is None:
                        untimed.append(one)
                    else:
                        facts.append(_fact(one, Window(look.time_s, one.end_s), viewer, entities))
    for viewer, seen in by_viewer.items():
        for stay in clusters(seen, len(looks) if viewer is None else _MISSED):
            # Each frame stands until the next in which this viewer was examined.
            last = _last_in_view(viewer, stay[-1], looks, entities)
            ends = [spans[i].start_s for i in stay[1:]] + [spans[last].end_s]
            own = [Window(spans[i].start_s, end_s) for i, end_s in zip(stay, ends, strict=True)]
            facts += _facts(viewer, [seen[i] for i in stay], own, entities)
    return facts


def _last_in_view(viewer: str | None, index: int, looks: Sequence[Look], entities: Entities) -> int:
    """The model passes over someone who has not moved, so they may outlast its last look."""
    if viewer is None:
        return len(looks) - 1
    later = looks[index + 1 : index + 2]
    return index + any(
        entities.tracked(look, i) == viewer for look in later for i in range(len(look.detections))
    )


def _fact(seen: Observation, window: Window, viewer: str | None, entities: Entities) -> Fact:
    subject = entities.named(seen.subject, window) if seen.subject else viewer
    return Fact(
        subject=subject or "",
        predicate=seen.predicate,
        object=seen.object and entities.named(seen.object, window, subject),
        start_s=window.start_s,
        end_s=window.end_s,
        confidence=round(min(seen.confidence, 1), 3),
        phrase=seen.phrase or None,
    )


def _facts(
    viewer: str | None, frames: list[list[Observation]], spans: list[Window], entities: Entities
) -> Iterator[Fact]:
    series: dict[_Key, dict[int, Observation]] = defaultdict(dict)
    for index, observations in enumerate(frames):
        for seen in sorted(observations, key=lambda o: o.confidence):
            series[seen[:3]][index] = seen

    def fact(key: _Key, run: Run) -> Fact:
        window = Window(spans[run.first].start_s, spans[run.last].end_s)
        within = [series[key][i] for i in range(run.first, run.last + 1) if i in series[key]]
        phrase = max(within, key=lambda o: o.confidence).phrase if within else ""
        return _fact(Observation(*key, run.confidence, phrase), window, viewer, entities)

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
                entities.unmoved(viewer, spans)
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
            for part in clusters(agree, 0) if agree and run.confidence >= LEAST else ():
                yield fact(key, Run(part[0], part[-1], run.confidence))


def _rivalry(key: _Key) -> object:
    """Of a subject's facts with the same rivalry, one holds at a time."""
    _, predicate, target = key
    if target is None:
        return next((group for group in _EXCLUSIVE if predicate in group), key)
    return predicate if predicate in _SUPPORTS else key


def _exclusive_runs(
    values: list[dict[int, float]], spans: list[Window], pinned: list[bool]
) -> Iterator[tuple[int, Run]]:
    for stay in clusters(set().union(*values), 1):
        first, stop = stay[0], stay[-1] + 1
        shares = np.array([[own.get(index, 0) for own in values] for index in range(first, stop)])
        for state, run in states(shares, spans[first:stop], pinned[first:stop]):
            yield state, Run(first + run.first, first + run.last, run.confidence)
