"""Keeping hold of people. Detectors miss those who lie down, or take them for pets and bags."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.cache import OutputCache
from sgraph.extract.detect.background import Background
from sgraph.extract.picture.crops import Crop, embeddings, padded
from sgraph.extract.picture.matching import Picture
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.models.vision.detector import Detector
from sgraph.models.vision.packing import unpacked
from sgraph.video import Frame

_FOUND, _SURE = 0.6, 0.8
_SAME_THING = 0.4
# Between two looks someone gets no further than this many of their own sizes.
_REACH = 1.0
# Smaller people, in fractions of the frame, come and go too often to be worth a search.
_LEAST_SIZE = 0.1
_SEARCHES = 3
# In log-odds. A coat on a chair reaches about 0, and most fallen people 3 or more.
_LIKE_A_PERSON = 1.0
# A box this far inside a larger one is a limb, unless the detector is this sure of it.
_INSIDE, _APART = 0.85, 0.98
_SCREENS = ("tv", "laptop")
# A "screen" that fills more of the frame than this is the frame itself, with a dark border.
_LARGEST_SCREEN = 0.7


@dataclass(eq=False)
class _Person:
    found: Detection
    patch: Floats
    """How the place looked when the detector last saw them."""
    sure_looks: int
    missed: int = 0

    @property
    def box(self) -> Floats:
        return np.array(self.found[2:])


class PeopleFinder:
    """Is shown the frames of one shot in order."""

    def __init__(self, detector: Detector, cache: OutputCache) -> None:
        self._detector, self._cache = detector, cache
        self._people: list[_Person] = []
        self._is_first = True
        self._screens: list[Detection] = []
        self._background = Background()

    def completed(self, frame: Frame, found: list[Detection]) -> tuple[Detection, ...]:
        """The detections, and a box for anyone whom they miss but who has not left."""
        found = self._off_screen(without_parts(found))
        self._background.show(frame.image)
        missing = self._missing(found)
        stayed = [p for p in missing if p.sure_looks > 1 and self._has_stayed(p, found)]
        sought = [p for p in missing if p not in stayed and self._may_be_down(p, found)]
        # Someone may be down from the start.
        if frame.changed and (sought or (self._is_first and not _people(found))):
            weak = [d for d in found if d.label in kinds.PEOPLE and d.score < _FOUND]
            offered = chain(weak, self._turned(frame))
            near = (d for d in offered if not sought or _could_be(d, sought))
            found = self._with_first(near, frame, found)
            for person in (p for p in self._missing(found) if p in sought):
                blob = self._background.foreground_near(person.box)
                shapes = [] if blob is None else [Detection("person", _SURE, *blob.tolist())]
                found = self._with_first(shapes, frame, found)
        self._remember(found, stayed)
        found += [person.found for person in stayed if person in self._people]
        # Whoever is being sought must not become a part of the background.
        if not any(person.missed and person in sought for person in self._people):
            self._background.learn([np.array(d[2:]) for d in found if d.label in kinds.PEOPLE])
        self._is_first = False
        return tuple(found)

    def _with_first(
        self, candidates: Iterable[Detection], frame: Frame, found: list[Detection]
    ) -> list[Detection]:
        """The first that is unboxed and looks like a person replaces what it was taken for."""
        for person in candidates:
            same = [d for d in found if _overlap(d, person) >= _SAME_THING]
            is_unboxed = not any(_shares(person, other) for other in _people(found))
            if is_unboxed and self._looks_like_a_person(frame, person):
                others = (d for d in found if d not in same or d.label in kinds.FIXTURES)
                return [person._replace(score=max(person.score, _SURE)), *others]
        return found

    def _looks_like_a_person(self, frame: Frame, candidate: Detection) -> bool:
        (vector,) = unpacked(embeddings([Crop(frame, padded(candidate))], self._cache))
        return Picture(vector).person() > _LIKE_A_PERSON

    def _pairs(self, found: Sequence[Detection]) -> dict[Detection, _Person]:
        now = _people(found)
        if not (now and self._people):
            return {}
        new, old = np.array([d[2:] for d in now])[:, None], np.array([p.box for p in self._people])
        closeness = boxes.overlap(new, old) + _REACH - boxes.gap(new, old) / boxes.size(old)
        # Nobody has moved to a place that looks as it did when empty, whatever hangs there.
        closeness[[self._background.is_empty(box[0]) for box in new]] -= _REACH
        pairs = zip(*linear_sum_assignment(np.maximum(closeness, 0), maximize=True), strict=True)
        return {now[i]: self._people[j] for i, j in pairs if closeness[i, j] > 0}

    def _missing(self, found: Sequence[Detection]) -> list[_Person]:
        paired = self._pairs(found).values()
        return [person for person in self._people if person not in paired]

    def _has_stayed(self, person: _Person, found: Sequence[Detection]) -> bool:
        """Whoever lies behind a helper cannot be seen to stay, and has not been seen to go."""
        width, height = boxes.sides(person.box) * self._background.size
        is_hidden = width > height and _is_covered(person, found)
        return is_hidden or self._background.still_shows(person.box, person.patch)

    def _may_be_down(self, person: _Person, found: Sequence[Detection]) -> bool:
        """Not if they were on their way out, have gone behind someone, or left nothing behind."""
        width, height = boxes.sides(person.box)
        is_leaving = boxes.at_a_side(person.box) and width < height / 2
        if not person.sure_looks or is_leaving or _is_covered(person, found):
            return False
        return not self._background.is_empty(person.box)

    def _off_screen(self, found: Sequence[Detection]) -> list[Detection]:
        """A screen that the detector was once sure of stays one for as long as it is boxed."""
        self._screens = [
            d
            for d in found
            if d.label in _SCREENS
            and boxes.area(np.array(d[2:])) < _LARGEST_SCREEN
            and (d.score >= _SURE or any(_overlap(d, s) > _SAME_THING for s in self._screens))
        ]
        shown = kinds.MOVERS | kinds.SURFACES
        return [d for d in found if not (d.label in shown and _is_within(d, self._screens))]

    def _turned(self, frame: Frame) -> Iterator[Detection]:
        """The people who show when the picture is turned on either side."""
        turns = (Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_270)
        left, right = self._cache.through(
            turns,
            lambda turn: (self._detector.name, frame.time_s, turn.name),
            lambda new: self._detector.detect([frame.image.transpose(turn) for turn in new]),
        )
        found = [Detection(n, s, 1 - y2, x1, 1 - y1, x2) for n, s, x1, y1, x2, y2 in left]
        found += [Detection(n, s, y1, 1 - x2, y2, 1 - x1) for n, s, x1, y1, x2, y2 in right]
        yield from sorted(_people(found), key=lambda d: -d.score)

    def _remember(self, found: Sequence[Detection], stayed: Sequence[_Person]) -> None:
        pairs = self._pairs(found)
        lost = [person for person in self._people if person not in pairs.values()]
        for person in lost:
            person.missed = 0 if person in stayed else person.missed + 1
        self._people = [person for person in lost if person.missed < _SEARCHES] + [
            _Person(
                d,
                self._background.patch(np.array(d[2:])),
                (pairs[d].sure_looks if d in pairs else 0) + (d.score >= _SURE),
            )
            for d in _people(found)
            if boxes.size(np.array(d[2:])) >= _LEAST_SIZE
        ]


def without_parts(detections: Sequence[Detection]) -> list[Detection]:
    """The arms and legs of someone who lies down are boxed as people too, and steal their track."""
    wholes = _people(detections)
    return [
        d
        for d in detections
        if d.label not in kinds.PEOPLE or d.score >= _APART or not _is_within(d, wholes)
    ]


def _is_within(part: Detection, wholes: Sequence[Detection]) -> bool:
    box, larger = np.array(part[2:]), (np.array(whole[2:]) for whole in wholes)
    own = boxes.area(box)
    return any(boxes.area(w) > own and boxes.shared_area(box, w) >= _INSIDE * own for w in larger)


def _is_covered(person: _Person, found: Sequence[Detection]) -> bool:
    shared = sum(boxes.shared_area(person.box, np.array(d[2:])) for d in _people(found))
    return bool(shared >= _SAME_THING * boxes.area(person.box))


def _could_be(found: Detection, people: Sequence[_Person]) -> bool:
    """Near one of them, and more than a limb."""
    box = np.array(found[2:])
    sizes = ((person.box, boxes.size(person.box)) for person in people)
    return any(boxes.gap(box, was) < size / 2 < boxes.size(box) for was, size in sizes)


def _shares(one: Detection, other: Detection) -> bool:
    """Whether much of the smaller lies in the larger."""
    both = np.array([one[2:], other[2:]])
    return bool(boxes.shared_area(*both) >= _SAME_THING * boxes.area(both).min())


def _overlap(one: Detection, other: Detection) -> float:
    return float(boxes.overlap(np.array(one[2:]), np.array(other[2:])))


def _people(detections: Sequence[Detection]) -> list[Detection]:
    return [d for d in detections if d.label in kinds.PEOPLE and d.score >= _FOUND]
