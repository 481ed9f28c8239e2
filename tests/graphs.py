"""Made-up graphs, and questions put to them without any model."""

import math

from scripted import graph

from sgraph.answer.modes import answer
from sgraph.answer.types import question_for
from sgraph.corpus.rules import with_events
from sgraph.events.rules import load_rules
from sgraph.graph import Window

HOME = graph(
    ("person_1", "opening", "door_1", 1, 3),
    ("person_1", "holding", "cup_1", 4, 9),
    ("person_1", "drinking from", "cup_1", 5, 7),
    ("person_1", "sitting at", "table_2", 10, 30),
    ("person_1", "reading", "book_1", 12, 24),
    ("person_1", "holding", "cup_1", 26, 28),
    ("person_1", "holding", "phone_1", 33, 36),
    ("person_1", "lying on", "couch_1", 40, 60),
    ("vase_1", "on", "table_1", 0, 60),
    ("laptop_1", "on", "table_2", 0, 60),
    ("cat_1", "sleeping on", "chair_1", 0, 60),
    ("kitchen_1", "present", None, 0, 60),
    attributes={"person_1": {"clothing": "red shirt"}, "cup_1": {"colour": "blue"}},
)
STREET = graph(
    ("person_1", "opening", "door_1", 0, 2),
    ("person_1", "holding", "bag_1", 3, 9),
    ("person_2", "holding", "umbrella_1", 0, 9),
    ("person_3", "riding", "bicycle_1", 2, 9),
    ("car_1", "stopped", None, 4, 9),
    ("truck_1", "moving", None, 0, 9),
    attributes={"person_2": {"clothing": "yellow coat"}, "car_1": {"colour": "red"}},
    duration_s=9,
)
WARD = with_events(
    graph(
        ("woman_1", "walking", None, 0, 20),
        ("woman_1", "lying_on", "floor_1", 20.5, 60),
        ("tea_1", "on", "floor_1", 8, 60),
        ("nurse_1", "opened", "fridge_1", 2, 4),
        ("nurse_1", "took_out", "milk_1", 5, 6),
        ("nurse_1", "typed_on", "laptop_1", 10, 18),
        ("nurse_1", "left", None, 30, 31),
        ("man_1", "read", "book_1", 0, 60),
        ("dog_1", "following", "nurse_1", 28, 31),
        ("car_1", "turning_left", None, 1, 2),
        ("car_2", "stopped_at", "bus stop_1", 1, 9),
        attributes={
            "woman_1": {"clothing": "blue cardigan"},
            "man_1": {"name": "Bob"},
            "car_1": {"colour": "red"},
        },
    ),
    load_rules(),
)
NIGHT = with_events(
    graph(
        ("person_1", "lying on", "bed_1", 0, 300),
        ("person_1", "walking", None, 304, 320),
        ("person_1", "falling", None, 320, 321),
        ("person_1", "lying on", "floor_1", 321, 831),
        ("person_1", "near", "chair_1", 321, 831),
        ("person_2", "enters", None, 621, 621),
        ("person_2", "walking on", "floor_1", 621, 630),
        ("person_2", "touching", "person_1", 631, 840),
        ("person_1", "standing", None, 835, 860),
        ("person_1", "lying on", "bed_1", 865, 1200),
        ("person_2", "leaves", None, 900, 900),
        attributes={"person_1": {"clothing": "grey robe"}, "person_2": {"clothing": "green tunic"}},
        duration_s=1200,
        recorded_at="2026-03-01T03:00:00+01:00",
    ),
    load_rules(),
)
ALONE = with_events(
    graph(
        ("person_1", "present", None, 0, 20, 0.95),
        ("person_1", "standing", None, 0, 8, 0.9),
        ("person_1", "near", "bed_1", 0, 20, 0.7),
        ("person_1", "holding", "animal_1", 1, 2, 0.1),
        ("person_1", "lying on", "floor_1", 8.5, 20, 0.8),
        ("dog_1", "running", None, 0, 20, 0.9),
        duration_s=20,
    ),
    load_rules(),
)
CRASH = with_events(
    graph(
        ("car_1", "moving", None, 0, 5),
        ("truck_1", "stopped", None, 0, 10),
        ("car_1", "touching", "truck_1", 5, 6),
        ("car_1", "jolted", None, 5, 5),
        ("car_1", "stopped", None, 5.5, 10),
        ("car_2", "moving", None, 0, 10),
        attributes={
            "car_1": {"colour": "red"},
            "car_2": {"colour": "blue"},
            "truck_1": {"colour": "white"},
        },
        duration_s=10,
    ),
    load_rules(),
)


def ask(of, asked, *choices, window=(0, math.inf)):
    """`asked` is a question or a plan. The model's name is one that cannot be loaded."""
    question = question_for(asked, choices, Window(*window), "graph")
    return answer(question, "graph", "no such model", graph=of)
