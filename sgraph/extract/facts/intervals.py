"""Observations in single frames into facts that last."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from sgraph.extract.boxes import Floats
from sgraph.extract.facts.entities import Entities
from sgraph.extract.observations import Look, Observation, Sighting
from sgraph.extract.smoothing import cells, clusters, states
from sgraph.graph import POSTURES, SEEN, Fact, Window
from sgraph.models.profiles import LIKELY

_STATES = ("open", "closed")
SUPPORTS = ("sitting on", "lying on")
# Someone whom the detector misses for this many keyframes has not left.
_MISSED = 3
# What one keyframe alone says is flicker, unless the picture stayed so. A long stillness is still
# only one opinion.
_FLICKER_S, _LONGEST_S = 1.0, 3.0
# Nobody gets from the bed to the floor without moving.
_UNMOVED_FLICKER_S = 8.0

_Key = tuple[str | None, str, str | None]


def described_facts(
    looks: Sequence[Look], entities: Entities, span: Window, lead_s: float
) -> list[Fact]:
    looks = [look for look in looks if look.is_keyframe]
    spans = cells([look.time_s for look in looks], *span, lead_s)
    facts: list[Fact] = []
    by_viewer: dict[str | None, dict[int, Sighting]] = defaultdict(dict)
    for index, look in enumerate(looks):
        for sighting in look.sightings:
            viewer = entities.tracked(look, sighting.detection)
            # The check of a track's label is not a description of it.
            said = [o for o in sighting.observations if o.subject or o.predicate != "present"]
            if sighting.detection is None or (viewer and said):
                untimed = tuple(one for one in said if one.end_s is None)
                by_viewer[viewer][index] = sighting._replace(observations=untimed)
                facts += [
                    _fact(one, Window(look.time_s, one.end_s), viewer, entities)
                    for one in said
                    if one.end_s is not None
                ]
    # The scene comes last, since a crop says better what one person does.
    for viewer in sorted(by_viewer, key=lambda viewer: viewer is None):
        seen, said_of_crops = by_viewer[viewer], {_key(f) for f in facts if viewer is None}
        for stay in clusters(seen, len(looks) if viewer is None else _MISSED):
            # Each frame stands until the next in which this viewer was examined.
            ends = [spans[i].start_s for i in stay[1:]] + [spans[stay[-1] if viewer else -1].end_s]
            own = [Window(spans[i].start_s, end_s) for i, end_s in zip(stay, ends, strict=True)]
            found = _facts(viewer, [seen[i] for i in stay], own, entities)
            facts += [fact for fact in found if _key(fact) not in said_of_crops]
    return facts


def _key(fact: Fact) -> _Key:
    return fact.subject, fact.predicate, fact.object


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
    viewer: str | None, frames: list[Sighting], spans: list[Window], entities: Entities
) -> Iterator[Fact]:
    series: dict[_Key, dict[int, Observation]] = defaultdict(dict)
    for index, frame in enumerate(frames):
        for seen in sorted(frame.observations, key=lambda o: o.confidence):
            series[seen[:3]][index] = seen
    is_verbatim = frames[0].is_verbatim
    lengths_s = np.clip([span.end_s - span.start_s for span in spans], _FLICKER_S, _LONGEST_S)
    # The first and the last state are cut short by the edges of what was seen.
    lengths_s[[0, -1]] = np.maximum(lengths_s[[0, -1]], 2 * _FLICKER_S)
    groups: dict[tuple[str | None, object], list[_Key]] = defaultdict(list)
    # Postures go first, since "sitting on the bed" holds only while the posture is sitting.
    for key in sorted(series, key=lambda key: key[1] not in POSTURES):
        groups[key[0], key if is_verbatim else _rivalry(key)].append(key)
    posture_at: dict[tuple[str | None, int], tuple[str, float]] = {}
    for (subject, rivalry), keys in groups.items():
        shares = np.zeros((len(spans), len(keys)))
        for column, key in enumerate(keys):
            shares[list(series[key]), column] = [seen.confidence for seen in series[key].values()]
        flicker_s: float | Floats = _FLICKER_S
        if viewer and rivalry in SUPPORTS:
            flicker_s = np.where(entities.unmoved(viewer, spans), _UNMOVED_FLICKER_S, _FLICKER_S)
        # Everyone has some posture, and whoever sits is on something.
        has_one = rivalry in (POSTURES, *SUPPORTS)
        none = np.zeros(len(spans)) if has_one else 1 - shares.max(axis=1)
        options = np.column_stack([shares, none])
        if is_verbatim:
            options, flicker_s = np.column_stack([shares > 0, shares == 0]), 0
        for column, run in states(options, lengths_s, flicker_s):
            if column == len(keys):
                continue
            key, verb = keys[column], keys[column][1].split()[0]
            posed = {i: posture_at.get((subject, i), (verb, 1.0)) for i in range(len(spans))[run]}
            agree = [i for i in posed if verb not in POSTURES or posed[i][0] == verb]
            for part in clusters(agree, 0) if agree else ():
                confidence = float(np.average(shares[part, column], weights=lengths_s[part]))
                if rivalry == POSTURES:
                    posture_at |= {(subject, index): (verb, confidence) for index in part}
                elif rivalry in SUPPORTS:
                    confidence *= posed[part[0]][1]
                if is_verbatim or confidence >= (SEEN if has_one else LIKELY):
                    within = (series[key][i] for i in part if i in series[key])
                    phrase = max(within, key=lambda o: o.confidence).phrase
                    window = Window(spans[part[0]].start_s, spans[part[-1]].end_s)
                    yield _fact(Observation(*key, confidence, phrase), window, viewer, entities)


def _rivalry(key: _Key) -> object:
    """Of a subject's facts with the same rivalry, one holds at a time."""
    _, predicate, target = key
    if target is None:
        return next((group for group in (POSTURES, _STATES) if predicate in group), key)
    return predicate if predicate in SUPPORTS else key
