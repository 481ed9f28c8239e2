"""What the model has said of each track, and when it is asked again."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sgraph.extract.describe.views import View
from sgraph.extract.observations import Look
from sgraph.extract.picture.matching import Picture
from sgraph.graph import POSTURES
from sgraph.language import kinds
from sgraph.models.embedder import Vectors
from sgraph.models.protocol import Completion
from sgraph.models.vision.packing import unpacked

Replies = Mapping[str, Sequence[Completion]]

# These trade speed against detail: a view costs the model ten times what it costs to embed.
# Cosine distances between embeddings. Up to the first a look is unchanged, and past the second a
# scene is another scene.
_SAME_LOOK, _SAME_SCENE = 0.12, 0.25
# The log of the ratio between the shapes of two boxes.
_SAME_SHAPE = 0.7
# In the long run, the model is shown one subject and one scene in as many seconds.
_SUBJECT_EVERY_S, _SCENE_EVERY_S = 4.0, 8.0
# The log of the factor by which a box has lately become shorter.
_SUNK = 0.3
_KEPT = 8


@dataclass
class Description:
    vector: Vectors
    pose: str | None
    flat: float
    replies: Replies | None = None
    """None until the model has replied, and for good if its reply could not be used."""
    is_usable: bool = True

    def drift(self, vector: Vectors) -> float:
        return float(1 - self.vector @ vector)


class _Allowance:
    """A token bucket that holds two views."""

    def __init__(self, every_s: float) -> None:
        self._every_s, self._full_s = every_s, -math.inf

    def left(self, time_s: float) -> float:
        return min(2, 2 - (self._full_s - time_s) / self._every_s)

    def spend(self, time_s: float) -> None:
        self._full_s = min(max(self._full_s, time_s), time_s + self._every_s) + self._every_s


class Descriptions:
    def __init__(self, thrifty: bool) -> None:
        """Unless it is `thrifty`, the user chose the frames, and every view is described."""
        self._thrifty = thrifty
        self._kept: dict[int | None, deque[Description]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._subjects, self._scenes = _Allowance(_SUBJECT_EVERY_S), _Allowance(_SCENE_EVERY_S)

    def forget(self, look: Look) -> None:
        for track in look.ended:
            self._kept.pop(track, None)

    def of(self, view: View) -> tuple[Description | None, bool]:
        """A new one to be filled in, or the nearest that still holds; and whether it is new."""
        own, kept = _blank(view), self._kept[view.track]
        is_scene = view.detection is None
        holding = (
            earlier
            for earlier in kept
            if earlier.is_usable
            and earlier.pose == own.pose
            and abs(earlier.flat - own.flat) < _SAME_SHAPE
            and not (is_scene and earlier.drift(own.vector) > _SAME_SCENE)
        )
        nearest = min(holding, key=lambda earlier: earlier.drift(own.vector), default=None)
        allowance = self._scenes if is_scene else self._subjects
        left = allowance.left(view.frame.time_s)
        if nearest:
            # A picture that has come to rest may stay so for hours, and mid-fall it was blurred.
            needed = 2 if view.frame.moving else 0 if own.pose == "lying" else 1
            is_due = nearest.drift(own.vector) > _SAME_LOOK and left >= needed
        else:
            # Someone who may have gone down never waits.
            has_sunk = own.pose == "sitting" and view.shape()["low"] > _SUNK
            is_due = left >= 1 or own.pose == "lying" or has_sunk
        if self._thrifty and not is_due:
            return nearest, False
        allowance.spend(view.frame.time_s)
        kept.append(own)
        return own, True


def _blank(view: View) -> Description:
    (vector,) = unpacked([view.embedding])
    if view.label not in kinds.PEOPLE:
        return Description(vector, None, 0.0)
    pose = max(POSTURES, key=Picture(vector).posture)
    return Description(vector, "standing" if pose == "walking" else pose, view.shape()["flat"])
