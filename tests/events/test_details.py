"""Roles, the course of a fall, and who struck whom."""

import pytest
from events.test_rules import graph, rules_of

from sgraph.corpus.rules import with_events
from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.graph import Event
from sgraph.graph.wording import account

FELL = "man walking 0 5; man lying_on floor 6 20;"
ONTO = "from walking onto the floor; "


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (FELL + "man standing 23 30", ONTO + "down for 14 s; got up"),
        (FELL + "man sitting 20 40; man standing 40 50", ONTO + "down for 34 s; got up"),
        (FELL + "man sitting 21 40; man sitting_on chair 21 40", ONTO + "down for 15 s; got up"),
        (FELL + "man lying_on bed 24 100", ONTO + "down for 14 s; got up"),
        (FELL, ONTO + "down for at least 14 s; lost from view"),
        (FELL + "man standing 80 90", ONTO + "down for at least 14 s; lost from view"),
        (FELL + "man present 0 100", ONTO + "down for at least 14 s"),
        (
            FELL + "man lying 25 100",
            ONTO + "down for at least 1 min 34 s; still down when the clip ended",
        ),
        (
            FELL + "man walking 20 30; nurse near man 12 25; man touching nurse 15 16;"
            "dog near man 8 9; girl near man 0 3; boy near man 26 30; woman near man 0 9",
            ONTO + "down for 14 s; got up; woman was with them; nurse came at 0:12",
        ),
        (
            "man standing 0 5; man lying 6 9; man standing 9 20",
            "from standing; down for 3 s; got up",
        ),
        (
            "man sitting 0 5; man sitting_on chair 0 5; man lying 6 9;"
            "man lying_on_the_rug 6 9; man stands 9 20",
            "from sitting on the chair onto the rug; down for 3 s; got up",
        ),
        (
            "man lying 0 20; man on bed 0 5; man on ground 6 30; man standing 20 30",
            "from lying on the bed onto the ground; down for 14 s; got up",
        ),
        (
            "man sitting_on chair 0 3; man standing 3 5.4; man falling 5 6; man lying 4.8 9;"
            "man lying_on sofa 5.5 9; man sitting_on sofa 9 20",
            "from standing onto the sofa; down for 3 s; got up",
        ),
        (
            "man falling 5 6; man sitting_on floor 6 9; man standing 9 20",
            "onto the floor; down for 3 s; got up",
        ),
    ],
)
def test_the_course_of_a_fall(text, told):
    (fall,) = (event for event in find_events(graph(text), load_rules()) if event.kind == "fall")
    assert account(fall, {}) == told
    assert [(party.entity, party.role) for party in fall.parties] == [("man", "person")]


def test_a_near_miss_says_who_avoided_whom():
    (event,) = find_events(graph("bus braking_for girl 4 5; bus heading_left 3 4"), load_rules())
    assert account(event, {}) == "the bus heading left avoided the girl"


def test_a_fall_added_by_hand_is_told_from_the_facts_too():
    slow = graph("man standing 0 5; man lying_on floor 9 20; man standing 20 30")
    own = {"kind": "fall", "participants": ["man"], "confidence": 1, "evidence": []}
    events = Event(id="a", start_s=5, end_s=9, **own), Event(id="b", start_s=60, end_s=61, **own)
    told = with_events(slow.model_copy(update={"events": events}), []).events
    assert [account(event, {}) for event in told] == [
        "from standing onto the floor; down for 11 s; got up",
        "",
    ]


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ("", "the red car struck the van"),
        (
            "car moving_left 0 5; car moving_right 5 6; van moving_fast 0 5",
            "the red car heading left struck the van",
        ),
        (
            "van heading_towards_the_camera 4 5",
            "the red car struck the van heading towards the camera",
        ),
        ("van hits car 5 6", "the red car and the van"),
    ],
)
def test_who_struck_whom(more, told):
    rules = rules_of("rule collision\nhit: ?striker hits ?struck")
    (event,) = find_events(graph("car hits van 5 6;" + more, car={"color": "red"}), rules)
    assert account(event, {}) == told
