from scripted import graph

from sgraph.events.dismissed import dismissed_facts
from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules

FALL = (
    ("person_1", "standing", None, 0, 5),
    ("person_1", "falling", None, 5, 6),
    ("person_1", "fell over", "rug_1", 4.5, 6.5),
    ("person_1", "lying on", "floor_1", 6, 20),
    ("person_1", "falling", None, 40, 41),
    ("person_2", "falling", None, 5, 6),
)


def gone(facts, **verdicts):
    scene = graph(*facts)
    events = [
        event.model_copy(update={"verdict": verdicts.get(event.kind)})
        for event in find_events(scene, load_rules())
    ]
    taken = dismissed_facts(scene.facts, events)
    return [index for index, fact in enumerate(scene.facts) if fact in taken]


def test_a_fall_takes_only_its_own_falling():
    assert gone(FALL) == gone(FALL, fall="confirmed") == []
    assert gone(FALL, fall="dismissed") == [1, 2]


def test_a_state_goes_with_the_event_that_states_it_unless_another_confirms_it():
    assert gone(FALL, person_on_floor="dismissed") == [3]
    assert gone(FALL, person_on_floor="dismissed", fall="confirmed") == []


def test_a_collision_takes_the_contact_and_the_jolt():
    crash = (
        ("car_1", "moving", None, 0, 9),
        ("car_1", "touching", "bus_1", 5, 5.5),
        ("car_1", "jolted", None, 4.8, 5.6),
    )
    assert gone(crash, collision="dismissed") == [1, 2]
