import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import facts_of, film, person, picture, seen, track, watched

from sgraph.extract.detect.colours import appearances, vehicle_colours
from sgraph.extract.detect.cuts import with_cuts
from sgraph.extract.facts.stage import FactFinder, gathered
from sgraph.extract.observations import Look
from sgraph.extract.track.stage import followed
from sgraph.graph import Window
from sgraph.video import Frame


def ids(looks):
    return [entity.id for entity in track(looks).entities]


def test_a_walker_whose_boxes_never_overlap_is_one_entity():
    assert ids(film(lambda t: [person(0.1 + 0.2 * t)], 5, 1)) == ["person_1"]


def test_a_person_who_falls_and_is_missed_for_a_while_is_one_entity():
    def scene(t):
        return [person(0.4)] if t < 3 else [] if t < 7 else [seen("person", 0.6, 0.8, 0.45, 0.15)]

    assert ids(film(scene, 10, 1)) == ["person_1"]


@pytest.mark.parametrize("fps", [1, 5])
def test_two_people_who_cross_keep_their_ids(fps):
    looks = film(lambda t: [person(0.1 + 0.12 * t), person(0.9 - 0.12 * t, 0.52)], 7, fps)
    assert track(looks).ids == [["person_1", "person_2"]] * len(looks)


def test_furniture_that_is_hidden_and_renamed_is_one_entity_named_by_vote():
    def scene(t):
        return [] if 5 <= t < 60 else [seen("couch" if t == 0 else "bed", 0.5, 0.6, 0.5, 0.3)]

    assert ids(film(scene, 65, 1)) == ["bed_1"]


def test_an_hour_of_stillness_between_looks_loses_nobody():
    assert ids([(0, [person(0.3)]), (1, [person(0.4)]), (3600, [person(0.45)])]) == ["person_1"]


def test_cars_that_follow_one_another_down_a_lane_are_each_their_own():
    def scene(t):
        return [seen("car", 0.5 * (t - start_s), 0.5) for start_s in (0, 1, 4)]

    assert ids(film(scene, 7, 5)) == ["car_1", "car_2", "car_3"]


def test_a_ghost_is_dropped_and_a_weak_sighting_of_a_known_thing_is_kept():
    looks = [
        (0, [person(0.3)]),
        (1, [seen("cat", 0.8, 0.8, score=0.7), person(0.3, score=0.4)]),
        (2, [person(0.3)]),
    ]
    assert track(looks).ids == [["person_1"], [None, "person_1"], ["person_1"]]


@pytest.mark.parametrize(
    ("fps", "until_s", "kept"), [(5, 2.3, False), (5, 4, True), (1, 2.3, True)]
)
def test_an_animal_that_close_looks_see_only_for_a_moment_is_dropped(fps, until_s, kept):
    looks = film(lambda t: [seen("cat", 0.5, 0.8)] if 2 <= t < until_s else [], 5, fps)
    assert ids(looks) == ["cat_1"] * kept


def test_a_still_keeps_its_confident_detections():
    found = [seen("dining table", 0.5, 0.5, score=0.85), seen("cup", 0.2, 0.2, score=0.5)]
    assert ids([(0.0, found)]) == ["dining_table_1"]


def test_nothing_seen_is_no_entity():
    assert ids([]) == ids([(0.0, [])]) == []


places = st.floats(0.1, 0.9)
labels = st.sampled_from(["person", "car", "truck", "chair", "cup"])
detections = st.builds(seen, labels, places, places, score=st.floats(0.3, 1))


@given(st.lists(st.lists(detections, max_size=5), max_size=10), st.floats(0.03, 100))
def test_every_box_belongs_to_one_entity_and_none_is_in_two_places(frames, step_s):
    looks = [(index * step_s, found) for index, found in enumerate(frames)]
    tracks = track(looks)
    claimed = [
        (entity_id, time_s, *detection[2:])
        for (time_s, found), row in zip(looks, tracks.ids, strict=True)
        for detection, entity_id in zip(found, row, strict=True)
        if entity_id
    ]
    assert sorted(claimed) == sorted((e.id, *box) for e in tracks.entities for box in e.boxes)
    assert len({row[:2] for row in claimed}) == len(claimed)
    assert tracks == track(looks)


def test_a_part_reported_beside_the_whole_is_not_a_second_person():
    def scene(t):
        whole = seen("person", 0.5, 0.5, 0.3, 0.5, score=0.9 if t == 2 else 0.99)
        part = seen("person", 0.45, 0.4, 0.15, 0.25, score=0.98 if t == 2 else 0.7)
        return [whole, part]

    assert ids(film(scene, 6, 1)) == ["person_1"]


def test_a_fallen_person_who_is_boxed_in_two_pieces_and_then_whole_is_one_entity():
    def scene(t):
        legs, body = seen("person", 0.2, 0.8, 0.14, 0.2), seen("person", 0.38, 0.8, 0.34, 0.25)
        whole = seen("person", 0.34, 0.8, 0.44, 0.25)
        return (
            [person(0.22, 0.65)]
            if t < 2
            else [legs]
            if t < 2.3
            else [legs, body]
            if t < 2.7
            else [whole]
        )

    assert ids(film(scene, 5, 5)) == ["person_1"]


def test_someone_who_walks_up_and_hides_another_is_not_them():
    def scene(t):
        carer = seen("person", min(0.2 + 0.1 * t, 0.6), 0.5, 0.25, 0.8)
        return [carer, *([person(0.6)] if t < 3.5 else [])]

    assert ids(film(scene, 6, 5)) == ["person_1", "person_2"]


def test_a_child_in_front_of_an_adult_is_a_second_person():
    pair = [seen("person", 0.5, 0.5, 0.3, 0.6, 0.999), seen("person", 0.5, 0.65, 0.15, 0.3, 0.99)]
    assert ids(film(lambda t: pair, 4, 1)) == ["person_1", "person_2"]


def test_a_car_that_drives_out_is_not_the_next_one_to_drive_in():
    def scene(t):
        return [seen("car", 0.5 + 0.3 * t, 0.5), seen("car", 1.8 - 0.3 * t, 0.53)]

    assert ids(film(scene, 5, 5)) == ["car_1", "car_2"]


@pytest.mark.parametrize("fps", [1, 5])
def test_a_clock_that_is_hidden_while_the_camera_pans_is_one_entity(fps):
    def scene(t):
        pan = 0.08 * min(max(t - 2, 0), 3)
        clock = None if 2 < t < 6 else seen("clock", 0.7 - pan, 0.1, 0.06, 0.06)
        return [
            seen("couch", 0.8 - pan, 0.7, 0.3, 0.25),
            seen("tv", 0.6 - pan, 0.3, 0.2, 0.2),
            clock,
        ]

    looks = [
        Look(t, found, pan=(-0.08 / fps * (2 < t <= 5), 0)) for t, found in film(scene, 9, fps)
    ]
    assert ids(looks) == ["couch_1", "tv_1", "clock_1"]


def test_cars_in_a_queue_keep_their_ids_when_the_looks_thin_out():
    times = [step / 15 for step in range(15)] + [1.9, 2.0, 2.8]
    looks = [(t, [seen("car", x + 0.2 * t, 0.5) for x in (0.1, 0.28)]) for t in times]
    assert track(looks).ids == [["car_1", "car_2"]] * len(looks)


def test_weak_detections_begin_no_track():
    looks = film(lambda t: [person(0.3, score=0.5 if t < 2 else 0.98)], 5, 1)
    assert track(looks).ids == [[None]] * 2 + [["person_1"]] * 3


def test_two_cars_are_both_followed_when_one_moves_up_to_where_the_other_was():
    looks = [(t, [seen("car", x + 0.35 * t, 0.5) for x in (0.3, 0.42)]) for t in (0, 0.2)]
    assert track(looks).ids == [["car_1", "car_2"]] * 2


def test_flow_keeps_apart_two_cars_when_one_moves_to_just_where_the_other_was():
    def scene(t):
        return [seen("car", x + 0.3 * t, 0.5, 0.12, 0.12) for x in (0.1, 0.26)]

    assert track(watched(scene, 2)).ids == [["car_1", "car_2"]] * 4


@pytest.mark.parametrize(("white_s", "cuts_s"), [(0.2, []), (0.8, []), (2, [2, 4])])
def test_a_flash_is_no_cut_and_is_not_looked_at(white_s, cuts_s):
    room, white = picture([]), Image.new("RGB", (64, 64), "white")
    frames = [Frame(n / 5, white if 10 <= n < 10 + white_s * 5 else room) for n in range(30)]
    marked = list(with_cuts(frames))
    assert [frame.time_s for frame, is_cut in marked if is_cut] == cuts_s
    assert len(marked) == 30 - (0 if cuts_s else white_s * 5)


def dressed(scene, seconds):
    """Looks at a scene that gives each person's place by the colour of their clothes."""
    for time_s in range(seconds):
        image, places = Image.new("RGB", (100, 100), "grey"), scene(time_s)
        found = tuple(person(x) for _, x in places)
        for (colour, _), one in zip(places, found, strict=True):
            image.paste(colour, [round(edge * 100) for edge in one[2:]])
        yield Look(time_s, found, appearances=appearances(image, found))


def test_people_who_meet_and_turn_back_keep_their_ids():
    def scene(t):
        apart = 0.1 * abs(t - 3.5)
        return [("red", 0.5 - apart), ("blue", 0.5 + apart)] * (not 3 <= t <= 4)

    assert {tuple(row) for row in track(dressed(scene, 8)).ids} == {(), ("person_1", "person_2")}


@pytest.mark.parametrize(("colour", "count"), [("red", 1), ("blue", 2)])
def test_someone_who_comes_back_is_known_by_their_clothes(colour, count):
    def scene(t):
        return [("red", 0.5 + 0.15 * t)] * (t < 4) + [(colour, 0.1 * (t - 19))] * (t >= 20)

    assert len(ids(dressed(scene, 25))) == count


def test_nobody_is_known_by_a_uniform():
    def scene(t):
        pair = [("red", 0.2 + 0.15 * t), ("red", 0.5 + 0.15 * t)]
        return pair * (t < 4) + [("red", 0.1 * (t - 19))] * (t >= 20)

    assert len(ids(dressed(scene, 23))) == 3


def test_a_phone_in_each_customers_hand_is_their_own_and_a_cup_left_behind_is_one():
    def scene(t):
        cup = [seen("cup", 0.53, 0.7, 0.04, 0.04)] * (t % 20 < 7 or t % 20 > 15)
        return cup + [person(0.5), seen("cell phone", 0.5, 0.4, 0.04, 0.04)] * (t % 20 < 5)

    assert [name for name in ids(film(scene, 60, 1)) if "person" not in name] == [
        "cup_1",
        *(f"cell_phone_{n}" for n in (1, 2, 3)),
    ]


def test_a_box_within_a_queue_that_is_mostly_unsure_is_no_car():
    def scene(t):
        extra = seen("car", 0.35, 0.5, score=0.85 if t < 2 else 0.65)
        return [*(seen("car", x, 0.5) for x in (0.3, 0.4, 0.5)), extra]

    assert len(ids(film(scene, 6, 1))) == 3


def test_an_unsure_box_within_a_crowd_is_nobody():
    crowd = [person(x) for x in (0.3, 0.45, 0.7)]
    assert len(ids(film(lambda t: [*crowd, person(0.38, score=0.85)], 5, 1))) == 3
    assert len(ids(film(lambda t: [crowd[0], person(0.38, score=0.85)], 5, 1))) == 2


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (300, 3), (40, 30)])
def test_flow_and_colours_take_any_picture_and_boxes_at_its_border(size):
    image = picture([]).resize(size)
    found = (seen("car", 0.99, 0.98, 0.2, 0.2), seen("person", 0, 0, 0.001, 0.001), person(0.5))
    assert len(appearances(image, found)) == 3 >= len(vehicle_colours(image, found))
    times_s = (0, 0.2, 0.4, 900, 900.2)
    looks = [look for _, look in followed((Frame(t, image), Look(t, found)) for t in times_s)]
    assert [(look.time_s, look.pan) for look in looks] == [(t, (0, 0)) for t in times_s]
    assert "moving" not in {fact.predicate for fact in facts_of(looks)}


@pytest.mark.parametrize("step_s", [3, 11, 100])
def test_someone_who_comes_back_was_not_present_meanwhile(step_s):
    def scene(t):
        return [("red", 0.5 + 0.15 * t)] * (t < 4) + [("red", 0.1 * (t - 49))] * (50 <= t < 55)

    facts = gathered(FactFinder(Window(0, 80), 1.0, step_s=step_s).settle(dressed(scene, 80)))[1]
    present = [(f.subject, f.start_s, f.end_s) for f in facts if f.predicate == "present"]
    assert present == [("person_1", 0, 3.5), ("person_1", 49.5, 54.5)]
