import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import facts_of, film, person, seen, track

from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.extract.closer import JOLT_FPS
from sgraph.extract.detect.stage import wants_detection
from sgraph.extract.facts.collisions import jolt_windows
from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.track.trajectories import trajectories
from sgraph.graph import Clip, Fact, Graph, Window
from sgraph.video import Frame


def said(looks):
    return {" ".join(filter(None, (f.subject, f.predicate, f.object))): f for f in facts_of(looks)}


def collisions(looks):
    clip = Clip(name="c", duration_s=10)
    graph = Graph(clip=clip, entities=track(looks).entities, facts=facts_of(looks))
    return [event for event in find_events(graph, load_rules()) if event.kind == "collision"]


def room(shift=0.0):
    return [
        seen("dining table", 0.6 + shift, 0.6, 0.2, 0.3),
        seen("cup", 0.6 + shift, 0.5, 0.04, 0.04),
        seen("tv", 0.3 + shift, 0.15),
    ]


def test_a_walk_through_a_room():
    facts = said(film(lambda t: [person(0.2 * t - 0.3), *room()], 9, 1))
    assert facts.keys() == {
        "cup_1 on dining_table_1",
        "person_1 enters",
        "person_1 moving",
        "person_1 approaching dining_table_1",
        "person_1 near dining_table_1",
        "person_1 near cup_1",
        "person_1 leaves",
    }
    assert facts["person_1 enters"].start_s == facts["person_1 enters"].end_s == 2
    assert facts["person_1 leaves"].start_s == 7


def test_someone_only_missed_by_the_detector_neither_enters_nor_leaves():
    looks = film(lambda t: [person(0.35 + 0.04 * t)] * (2 <= t < 6), 9, 1)
    assert not {"person_1 enters", "person_1 leaves"} & said(looks).keys()


def test_a_pan_moves_nobody():
    looks = film(lambda t: [person(0.15 + 0.1 * t), *room(0.1 * t)], 3, 2)
    assert said(looks).keys() == {"cup_1 on dining_table_1"}


def test_what_a_look_saw_holds_through_stillness():
    looks = [(time_s, [person(0.5), *room()]) for time_s in (0, 1, 600)]
    near = said(looks)["person_1 near dining_table_1"]
    assert (near.start_s, near.end_s) == (0, 600.1)


def test_a_still_has_places_and_no_movement():
    assert {f.predicate for f in facts_of([(0.0, [person(0.55), *room()])])} == {"near", "on"}


def test_a_carried_thing_is_touched():
    looks = film(
        lambda t: [person(0.2 + t / 10), seen("cup", 0.22 + t / 10, 0.5, 0.04, 0.04)], 5, 1
    )
    assert "person_1 touching cup_1" in said(looks)


def test_parked_cars_are_stopped_and_nothing_to_each_other():
    looks = film(lambda t: [seen("car", 0.3, 0.5), seen("car", 0.39, 0.5)], 3, 5)
    assert said(looks).keys() == {"car_1 stopped", "car_2 stopped"}


def crash(t):
    """The first car runs into the second at 2 s, and both slide a little."""
    slide = 0.02 * min(max(t - 2, 0), 1)
    return [seen("car", 0.1 + 0.2 * min(t, 2) + slide, 0.5), seen("car", 0.595 + slide, 0.5)]


def test_a_crash_is_suspected_then_confirmed_and_timed():
    (window,) = jolt_windows(trajectories(track(film(crash, 4, 5)), 4, 1.0))
    assert window.start_s < 1.5 < 2.5 < window.end_s
    (event,) = collisions(film(crash, 4, JOLT_FPS))
    assert set(event.participants) == {"car_1", "car_2"}
    assert event.start_s == pytest.approx(2, abs=0.3)


def test_a_person_thrown_by_a_car_is_a_collision():
    def scene(t):
        thrown = 0.3 * min(max(t - 2, 0), 1)
        return [seen("car", 0.25 * t, 0.5, 0.2), seen("person", 0.61 + thrown, 0.5, 0.04, 0.11)]

    (event,) = collisions(film(scene, 3, JOLT_FPS))
    assert set(event.participants) == {"car_1", "person_1"}


@pytest.mark.parametrize("jitter", [0, 0.004])
@pytest.mark.parametrize(
    "place",
    [lambda t: 0.1 + 0.2 * t, lambda t: 0.51 - 0.025 * (4 - t) ** 2],
    ids=["passes in front", "brakes gently behind"],
)
def test_overlapping_without_a_jolt_is_no_collision(place, jitter):
    noise = random.Random(0)

    def scene(t):
        return [seen("car", place(t) + noise.gauss(0, jitter), 0.54), seen("car", 0.6, 0.5)]

    looks = film(scene, 4, JOLT_FPS)
    assert "car_1 approaching car_2" in said(looks)
    assert not collisions(looks)


def test_closer_looks_are_merged_and_start_in_the_clip(monkeypatch):
    facts = [Fact(subject="car_1", predicate="jolted", start_s=t, end_s=t) for t in (9, 0.5, 2)]
    monkeypatch.setattr("sgraph.extract.facts.collisions.impact_facts", lambda paths: facts)
    assert jolt_windows([]) == [Window(0, 3), Window(8, 10)]


def test_frames_between_changes_are_detected_only_for_vehicles():
    between, changed = Frame(1.2, None, changed=False), Frame(2.0, None)
    assert wants_detection(changed, [])
    assert wants_detection(between, [seen("car", 0.5, 0.5)])
    assert not wants_detection(between, [person(0.5), *room()])


places, extents = st.floats(0.1, 0.9), st.floats(0.01, 1)
labels = st.sampled_from(["person", "car", "chair", "cup"])
frames = st.lists(st.builds(seen, labels, places, places, extents, extents), max_size=4)


@given(st.lists(frames, min_size=1, max_size=12), st.floats(0.03, 100))
def test_facts_name_tracked_entities_and_stay_inside_the_clip(found, step_s):
    times = [index * step_s for index in range(len(found))]
    tracks, end_s = track(list(zip(times, found, strict=True))), len(found) * step_s
    ids = {entity.id for entity in tracks.entities}
    for fact in geometry_facts(tracks, end_s, 16 / 9):
        assert fact.subject in ids
        assert fact.object in ids - {fact.subject} | {None}
        assert 0 <= fact.start_s <= fact.end_s <= end_s
