"""Giving each person, vehicle and thing one id over time."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from sgraph.extract.track.duplicates import Look, Sighting
from sgraph.graph import Box, Entity
from sgraph.language import kinds
from sgraph.models.vision.detector import Detection

# The score that a track needs when it was seen once, twice, or more often. DETR gives 0.6 to 0.8
# to shadows and clutter. A quarter of the sightings must reach it, so that luck does not add up.
_PROOF = (0.95, 0.85, 0.8)
_PROOF_IN_A_STILL = 0.8
# Specks in the distance get high scores too. This area is 20 pixels square at the detector's size.
_SPECK = 0.0016
_PROOF_FOR_A_SPECK = 0.95
# Someone in mid-fall passes for a cat or a bird, with any score, but only for a moment.
_LEAST_ANIMAL_S = 1.0


@dataclass(frozen=True)
class Tracks:
    entities: tuple[Entity, ...]
    """In order of first appearance, each with a box for every look that saw it."""
    ids: list[list[str | None]]
    """The entity of each detection of each look; None for one that was not believed."""
    confidences: dict[str, float]
    """Each entity's mean detection score."""


def track(looks: Sequence[Look]) -> Tracks:
    """Entities from the detections at ascending times, which need not be evenly spaced."""
    # Norfair is slow to import, and most commands track nothing.
    from sgraph.extract.track.tracker import link

    ids: list[list[str | None]] = [[None] * len(detections) for _, detections in looks]
    entities, confidences = [], {}
    counts: Counter[str] = Counter()
    for sightings in link(looks):
        detections = [looks[look][1][index] for look, index in sightings]
        if not _is_real(detections, len(looks)):
            continue
        label = _vote(detections)
        if label in kinds.ANIMALS and _longest_stay_s(sightings, looks) < _LEAST_ANIMAL_S:
            continue
        stem = label.replace(" ", "_")
        counts[stem] += 1
        entity_id = f"{stem}_{counts[stem]}"
        boxes = []
        for (look, index), detection in zip(sightings, detections, strict=True):
            ids[look][index] = entity_id
            boxes.append(Box(looks[look][0], *detection[2:]))
        entities.append(Entity(id=entity_id, label=label, boxes=tuple(boxes)))
        confidences[entity_id] = round(fmean(d.score for d in detections), 3)
    return Tracks(tuple(entities), ids, confidences)


def _is_real(detections: Sequence[Detection], looks: int) -> bool:
    needed = _PROOF_IN_A_STILL if looks == 1 else _PROOF[min(len(detections), len(_PROOF)) - 1]
    if fmean((d.right - d.left) * (d.bottom - d.top) for d in detections) < _SPECK:
        needed = _PROOF_FOR_A_SPECK
    return sorted(d.score for d in detections)[len(detections) * 3 // 4] >= needed


def _longest_stay_s(sightings: Sequence[Sighting], looks: Sequence[Look]) -> float:
    """From the look before a thing appeared to the look after it went."""
    before, after = sightings[0][0] - 1, sightings[-1][0] + 1
    return looks[after][0] - looks[before][0] if before >= 0 and after < len(looks) else math.inf


def _vote(detections: Sequence[Detection]) -> str:
    votes: defaultdict[str, float] = defaultdict(float)
    for detection in detections:
        votes[detection.label] += detection.score
    return max(votes, key=votes.__getitem__)
