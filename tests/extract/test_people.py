"""People whom the detector loses, on made-up pictures with a scripted detector."""

import numpy as np
import pytest
from embedded import no_second_source  # noqa: F401
from PIL import Image
from scenes import seen

from sgraph.extract.boxes import overlap
from sgraph.extract.cache import OutputCache
from sgraph.extract.detect.fallen import PeopleFinder
from sgraph.extract.picture.matching import Picture
from sgraph.video import Frame

SIDE = 128
ROOM, BODY = (
    Image.fromarray(np.random.default_rng(seed).integers(low, low + 70, (16, 16), np.uint8))
    for seed, low in ((0, 150), (1, 0))
)
UPRIGHT, DOWN = seen("person", 0.4, 0.5, 0.15, 0.6), seen("person", 0.55, 0.75, 0.5, 0.15)
OTHER = seen("person", 0.9, 0.3, 0.1, 0.4)


class Blind:
    name, calls = "blind", 0

    def detect(self, images):
        self.calls += len(images)
        return [[] for _ in images]


def picture(*bodies, light=1.0):
    image = ROOM.resize((SIDE, SIDE))
    for body in bodies:
        left, top, right, bottom = (round(edge * SIDE) for edge in body[2:])
        image.paste(BODY.resize((right - left, bottom - top)), (left, top))
    return image.point(lambda value: value * light).convert("RGB")


@pytest.fixture
def watch(no_second_source, monkeypatch):  # noqa: F811
    def run(*steps, like_a_person=5.0, detector=None):
        """Each step is a picture and what the detector finds. Gives the people of the last."""
        monkeypatch.setattr(Picture, "person", lambda _: like_a_person)
        finder = PeopleFinder(detector or Blind(), OutputCache(None))
        for time_s, (image, found) in enumerate(steps):
            people = finder.completed(Frame(time_s, image), list(found))
        return [d for d in people if d.label == "person"]

    return run


def walking_in(*others):
    start = seen("person", 0.15, 0.5, 0.15, 0.6)
    return [(picture(one, *others), [one, *others]) for one in (start, UPRIGHT, UPRIGHT)]


@pytest.mark.parametrize("others", [(), (OTHER,)])
def test_someone_who_goes_down_unseen_is_found_and_stays_whoever_else_is_there(watch, others):
    lying = [(picture(DOWN, *others, light=light), others) for light in (1, 1, 0.5) * 10]
    (found,) = set(watch(*walking_in(*others), *lying)) - set(others)
    assert overlap(np.array(found[2:]), np.array(DOWN[2:])) > 0.5


def test_they_are_gone_once_the_place_is_empty(watch):
    assert not watch(*walking_in(), (picture(DOWN), [DOWN]), (picture(DOWN), []), (picture(), []))


def test_nobody_is_sought_where_nothing_is_left(watch):
    assert not watch(*walking_in(), (picture(), []), detector=(detector := Blind()))
    assert not detector.calls


def test_a_thing_left_behind_is_not_a_person(watch):
    assert not watch(*walking_in(), (picture(DOWN), []), like_a_person=-3)


def test_someone_on_the_floor_stays_behind_a_helper(watch):
    helper = seen("person", 0.55, 0.65, 0.3, 0.5)
    lying = [(picture(DOWN, OTHER), [DOWN, OTHER])] * 2
    near = seen("person", 0.65, 0.55, 0.3, 0.5)
    steps = [*lying, (picture(DOWN, near), [DOWN, near]), *[(picture(DOWN, helper), [helper])] * 9]
    assert set(watch(*steps)) == {DOWN, helper}


def test_someone_on_a_screen_is_not_in_the_room(watch):
    actor, viewer = seen("person", 0.3, 0.3, 0.1, 0.2), seen("person", 0.3, 0.6, 0.15, 0.7)
    steps = [(picture(), [seen("tv", 0.3, 0.3, 0.4, 0.3, score), actor]) for score in (0.98, 0.5)]
    assert not watch(*steps)
    assert watch((picture(), [steps[0][1][0], viewer])) == [viewer]
