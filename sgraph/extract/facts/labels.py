"""Dropping the tracks whose crops do not show what the detector called them."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from statistics import fmean

from sgraph.extract.track.identity import Tracks
from sgraph.language import kinds
from sgraph.models.profiles import LIKELY


class Labels:
    """Is shown the chunks of one shot. The first that checks a track decides for good."""

    def __init__(self) -> None:
        self.confidences: dict[str, float] = {}

    def believed(self, tracks: Tracks, may_return: Container[str]) -> Tracks:
        checks: dict[str, list[float]] = defaultdict(list)
        for look, ids in zip(tracks.looks, tracks.ids, strict=True):
            for index, observations, *_ in look.sightings:
                if index is not None and (entity := ids[index]):
                    checks[entity] += [
                        o.confidence for o in observations if o[:2] == (None, "present")
                    ]
        self.confidences = {name: round(fmean(own), 3) for name, own in checks.items() if own} | {
            name: confidence
            for name, confidence in self.confidences.items()
            if name in may_return or name in tracks.confidences
        }
        false = {name for name, confidence in self.confidences.items() if confidence < LIKELY}
        # What shows only between keyframes, such as someone in mid-fall, cannot be checked.
        keyed = {
            n
            for look, ids in zip(tracks.looks, tracks.ids, strict=True)
            if look.is_keyframe
            for n in ids
        }
        trusted = kinds.PEOPLE | kinds.VEHICLES
        false |= {e.id for e in tracks.entities if e.id not in keyed and e.label not in trusted}
        return replace(
            tracks,
            entities=tuple(entity for entity in tracks.entities if entity.id not in false),
            ids=[[None if name in false else name for name in ids] for ids in tracks.ids],
        )
