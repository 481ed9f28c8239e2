"""What a detector's labels say about how a thing moves. An unknown label is a portable thing."""

import tomllib
from importlib.resources import files

_LISTED = tomllib.loads(files(__package__).joinpath("lists.toml").read_text("utf-8"))
WORD_LISTS = {name: frozenset(map(str.strip, text.split("|"))) for name, text in _LISTED.items()}

PEOPLE, VEHICLES = WORD_LISTS["people"], WORD_LISTS["vehicles"]
CYCLES = frozenset({"bicycle", "bike", "motorcycle", "motorbike", "scooter"})
CARS = VEHICLES - CYCLES
ANIMALS = frozenset(
    {"bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"}
)
MOVERS = PEOPLE | VEHICLES | ANIMALS | {"boat", "airplane"}
SEATS = frozenset({"chair", "couch", "sofa", "bed", "bench"})
SURFACES = SEATS | {"dining table", "table", "desk"}
FIXTURES = SURFACES | {
    "toilet",
    "sink",
    "oven",
    "microwave",
    "refrigerator",
    "tv",
    "clock",
    "potted plant",
    "traffic light",
    "stop sign",
    "fire hydrant",
    "parking meter",
}


def family(label: str) -> str:
    """One name for the labels that a detector flickers between on the same thing."""
    for name, labels in (("person", PEOPLE), ("car", CARS), ("bicycle", CYCLES), ("chair", SEATS)):
        if label in labels:
            return name
    return label
