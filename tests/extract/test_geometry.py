from hypothesis import given
from hypothesis import strategies as st
from scenes import facts_of, film, person, seen, track, watched

from sgraph.extract.detect.stage import wants_detection
from sgraph.extract.facts.geometry import geometry_facts
from sgraph.extract.observations import Look
from sgraph.video import Frame


def said(looks):
    return {" ".join(filter(None, (f.subject, f.predicate, f.object))): f for f in facts_of(looks)}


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


def test_a_pan_moves_nobody_though_no_furniture_shows_it():
    looks = watched(lambda t: [person(0.2)], 3, shake=lambda t: (0.1 * t, 0, 0))
    assert not said(looks)
    assert "person_1 moving" in said([look._replace(pan=(0, 0), flows=()) for look in looks])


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


def test_in_a_busy_street_only_those_who_stay_together_are_near():
    def scene(t):
        cars = [seen("car", 0.2 * t, 0.85), seen("car", 1 - 0.2 * t, 0.87)]
        return [*cars, person(0.15 + 0.1 * min(t, 2), 0.3), person(0.5, 0.3)]

    def pairs(looks):
        return {text for text, fact in said(looks).items() if fact.object}

    assert pairs(film(scene, 5, 2)) == {"person_1 approaching person_2", "person_1 near person_2"}
    assert "car_1 near car_2" in pairs(film(lambda t: scene(t)[:2], 5, 2))


def test_frames_between_changes_are_detected_only_for_vehicles_and_twice_a_second():
    street, indoors = Look(1, (seen("car", 0.5, 0.5),)), Look(1, (person(0.5), *room()))
    assert wants_detection(Frame(1.2, None), indoors)
    assert wants_detection(Frame(1.6, None, changed=False), street)
    assert not wants_detection(Frame(1.2, None, changed=False), street)
    assert not wants_detection(Frame(1.6, None, changed=False), indoors)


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
