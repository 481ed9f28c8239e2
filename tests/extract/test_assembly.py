"""Observations into facts, with no model."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.extract.facts.stage import FactFinder, gathered
from sgraph.extract.observations import Look, Observation, Sighting, Trait
from sgraph.graph import POSTURES, Clip, Detection, Graph, Window

LEFT = Detection("person", 0.99, 0.1, 0.2, 0.3, 0.9)
RIGHT = Detection("person", 0.99, 0.7, 0.2, 0.9, 0.9)


def sighting(index, *said, traits=()):
    parts = [(text.partition(":")[0], text.partition(":")[2] or None) for text in said]
    return Sighting(index, tuple(Observation(None, *part, 0.9, "so") for part in parts), traits)


def build(looks, end_s, lead_s=math.inf):
    return gathered(FactFinder(Window(0, end_s), 1.0, lead_s).settle(looks))[:2]


def spans(frames, predicate, times_s=None, **options):
    times_s = times_s or range(len(frames))
    looks = [
        Look(t, (LEFT,), (sighting(0, *said),)) for t, said in zip(times_s, frames, strict=True)
    ]
    facts = build(looks, times_s[-1] + 1, **options)[1]
    return [(f.start_s, f.end_s) for f in facts if f.predicate == predicate]


def test_repeats_merge_and_changes_become_actions():
    empty, full = ["standing"], ["standing", "holding:cup"]
    frames = [empty] * 3 + [full, full, empty, full, full] + [empty] * 3
    assert spans(frames, "standing") == [(0, 11)]
    assert spans(frames, "holding") == [(2.5, 7.5)]
    assert spans(frames, "took") == [(2, 3)]
    assert spans(frames, "put down") == [(7, 8)]


def test_holding_from_start_to_end_is_no_action():
    frames = [["standing", "holding:cup"]] * 4
    assert spans(frames, "took") == spans(frames, "put down") == []


def test_a_still_picture_has_no_changes():
    facts = build([Look(0, (LEFT,), (sighting(0, "standing", "holding:cup"),))], 0)[1]
    assert {fact.predicate for fact in facts} == {"standing", "holding", "present"}


def test_flicker_goes_but_a_last_frame_and_a_long_still_stay():
    up, down = ["standing"], ["lying"]
    assert spans([up, up, down, up, up], "lying") == []
    assert spans([up, up, up, down], "lying") == [(2.5, 4)]
    assert spans([up, up, down, up, up], "lying", [0, 1, 2, 600, 601], lead_s=0.5) == [(1.5, 599.5)]


def test_two_people_keep_their_own_facts_and_attributes():
    red = (Trait(None, "clothing", "red shirt", 0.9),)
    seen = (sighting(0, "standing", "holding:cup", traits=red), sighting(1, "sitting"))
    entities, facts = build([Look(t, (LEFT, RIGHT), seen) for t in range(3)], 3)
    said = {(f.subject, f.predicate) for f in facts if f.predicate != "present"}
    assert said == {("person_1", "standing"), ("person_1", "holding"), ("person_2", "sitting")}
    assert [e.attributes for e in entities if e.label == "person"] == [
        {"clothing": "red shirt"},
        {},
    ]


def test_facts_end_when_someone_leaves():
    there = [Look(t, (LEFT,), (sighting(0, "standing"),)) for t in range(3)]
    facts = build([*there, *(Look(t) for t in range(3, 20))], 20)[1]
    assert max(fact.end_s for fact in facts) <= 3


@given(
    st.lists(
        st.tuples(
            st.floats(0.2, 30),
            st.sampled_from(POSTURES),
            st.sampled_from(["holding:cup", "sitting on:bed", "eating"]),
        ),
        min_size=1,
        max_size=25,
    )
)
def test_postures_tile_the_clip_and_no_fact_overlaps_itself(steps):
    looks, time_s = [], 0.0
    for gap_s, *said in steps:
        looks.append(Look(time_s, (LEFT,), (sighting(0, *said),)))
        time_s = round(time_s + gap_s, 3)
    facts = build(looks, time_s)[1]
    postures = [fact for fact in facts if fact.predicate in POSTURES]
    assert (postures[0].start_s, postures[-1].end_s) == (0, time_s)
    assert all(one.end_s == other.start_s for one, other in pairwise(postures))
    assert all(0 <= fact.start_s <= fact.end_s <= time_s for fact in facts)
    for predicate in ("holding", "eating", "sitting on"):
        same = [fact for fact in facts if fact.predicate == predicate]
        assert all(one.end_s <= other.start_s for one, other in pairwise(same))
    for seat in (fact for fact in facts if fact.predicate == "sitting on"):
        assert any(
            p.predicate == "sitting" and p.start_s <= seat.start_s and seat.end_s <= p.end_s
            for p in postures
        )


def descent(seconds, before=("standing",), top=0.2):
    """Someone stays put for 6 s, sinks to the floor over `seconds`, and lies there."""
    looks = []
    for step in range(70):
        time_s = step / 5
        share = min(max((time_s - 6) / seconds, 0), 1)
        box = Detection("person", 0.99, 0.3, top + (0.75 - top) * share, 0.5 + 0.3 * share, 0.9)
        said = ["lying", "lying on:floor"] if share == 1 else before
        examined = step % 5 == 0
        looks.append(Look(time_s, (box,), (sighting(0, *said),) * examined, is_keyframe=examined))
    entities, facts = build(looks, 14)
    graph = Graph(clip=Clip(name="c", duration_s=14), entities=entities, facts=facts)
    return {event.kind: event.start_s for event in find_events(graph, load_rules())}


def test_a_quick_descent_is_a_fall_timed_from_its_onset_and_a_slow_one_is_not():
    assert descent(0.8) == {"fall": 6, "person_on_floor": 6.5}
    assert descent(5).keys() == {"person_on_floor"}


@pytest.mark.parametrize(("seat", "is_fall"), [("chair", True), ("couch", True), ("floor", False)])
def test_sinking_from_a_seat_to_the_floor_is_a_fall_and_lying_back_on_it_is_not(seat, is_fall):
    found = descent(0.8, ["sitting", f"sitting on:{seat}"], top=0.52)
    assert ("fall" in found) == is_fall and "person_on_floor" in found


def test_no_entity_runs_across_a_cut():
    looks = [Look(t, (LEFT,), (sighting(0, "standing"),), opens_shot=t == 3) for t in range(6)]
    postures = [fact for fact in build(looks, 6)[1] if fact.predicate == "standing"]
    assert [(f.subject, f.start_s, f.end_s) for f in postures] == [
        ("person_1", 0, 2.5),
        ("person_2", 2.5, 6),
    ]
