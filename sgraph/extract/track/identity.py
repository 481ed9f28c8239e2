"""Which tracks are real, and the one id that each keeps."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from sgraph.extract.chunks import Chunk
from sgraph.extract.observations import Look
from sgraph.extract.track.duplicates import Hits, join_duplicates, repeats
from sgraph.extract.tuned import Section
from sgraph.graph import Box, Detection, Entity
from sgraph.language import kinds

_IDENTITY = Section("identity")


@dataclass(frozen=True)
class Tracks:
    looks: Sequence[Look]
    entities: tuple[Entity, ...]
    """In order of first appearance, with the detector's label and a box for each look."""
    ids: list[list[str | None]]
    """The entity of each detection of each look; None for one that was not believed."""
    confidences: dict[str, float]
    """Each entity's mean detection score."""


class Numbering:
    """Makes the ids of one clip."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def __call__(self, label: str) -> str:
        stem = label.replace(" ", "_")
        self._counts[stem] += 1
        return f"{stem}_{self._counts[stem]}"


class Identities:
    """A track gets its id and label when it is first due and believed, and keeps them."""

    def __init__(self, new_id: Callable[[str], str] | None = None) -> None:
        self._new_id = new_id or Numbering()
        self._known: dict[int, Entity] = {}
        self._ended: set[int] = set()

    def may_return(self) -> set[str]:
        return {known.id for number, known in self._known.items() if number not in self._ended}

    def resolve(self, chunk: Chunk) -> Tracks:
        """The entities of the next chunk of one shot."""
        looks = chunk.looks
        hits_of: defaultdict[int, Hits] = defaultdict(dict)
        for at, look in enumerate(looks):
            for index, number in enumerate(look.tracks):
                if number is not None:
                    hits_of[number][at] = index
        for number in self._ended - hits_of.keys():
            self._known.pop(number, None)
        self._ended &= hits_of.keys()
        self._ended.update(number for look in chunk.due for number in look.ended)

        ids: list[list[str | None]] = [[None] * len(look.detections) for look in looks]
        entities, confidences = [], {}
        for numbers, hits in join_duplicates(hits_of, looks, self._known):
            found = [looks[at].detections[index] for at, index in hits.items()]
            known = next((self._known.pop(n) for n in numbers if n in self._known), None)
            if not (known := known or self._new(chunk, hits, found)):
                continue
            # Of joined tracks, the id stays with the one that was seen last.
            last = {
                n: max((at for at in hits_of[n] if at < chunk.stop), default=-1) for n in numbers
            }
            self._known[max(numbers, key=last.__getitem__)] = known
            for at, index in hits.items():
                ids[at][index] = known.id
            boxes = tuple(Box(looks[at].time_s, *d[2:]) for at, d in zip(hits, found, strict=True))
            entities.append(known.model_copy(update={"boxes": boxes}))
            confidences[known.id] = round(fmean(d.score for d in found), 3)
        return Tracks(looks, tuple(entities), ids, confidences)

    def _new(self, chunk: Chunk, hits: Hits, found: Sequence[Detection]) -> Entity | None:
        is_due = any(chunk.first <= at < chunk.stop for at in hits)
        if not (is_due and _is_real(found, len(chunk.looks))) or _is_extra(
            hits, found, chunk.looks
        ):
            return None
        label = _vote(found)
        if label in kinds.ANIMALS and _longest_stay_s(hits, chunk.looks) < _IDENTITY.least_animal_s:
            return None
        return Entity(id=self._new_id(label), label=label)


def _is_real(detections: Sequence[Detection], looks: int) -> bool:
    needed = {1: _IDENTITY.proof_once, 2: _IDENTITY.proof_twice}.get(len(detections))
    needed = _IDENTITY.proof if looks == 1 or needed is None else needed
    if fmean((d.right - d.left) * (d.bottom - d.top) for d in detections) < _IDENTITY.speck:
        needed = _IDENTITY.proof_once
    return sorted(d.score for d in detections)[len(detections) * 3 // 4] >= needed


def _is_extra(hits: Hits, found: Sequence[Detection], looks: Sequence[Look]) -> bool:
    """A crowd or a queue gets more boxes than it has members, and the extra ones are unsure."""
    family = kinds.family(found[0].label)
    needed = {"person": _IDENTITY.proof_in_a_crowd, "car": _IDENTITY.proof_in_a_queue}
    if len(looks) == 1 or median(d.score for d in found) >= needed.get(family, 0):
        return False
    crowded = (
        sum(kinds.family(d.label) == family for d in looks[at].detections) >= _IDENTITY.crowd
        and repeats(looks[at].detections, share=0)[index].any()
        for at, index in hits.items()
    )
    return fmean(crowded) > 0.5


def _longest_stay_s(hits: Hits, looks: Sequence[Look]) -> float:
    """From the look before a thing appeared to the look after it went."""
    before, after = min(hits) - 1, max(hits) + 1
    is_bounded = before >= 0 and after < len(looks)
    return looks[after].time_s - looks[before].time_s if is_bounded else math.inf


def _vote(detections: Sequence[Detection]) -> str:
    votes: defaultdict[str, float] = defaultdict(float)
    for detection in detections:
        votes[detection.label] += detection.score
    return max(votes, key=votes.__getitem__)
