"""What a detector's labels say about how a thing moves. An unknown label is a portable thing."""

PEOPLE = frozenset({"person", "pedestrian"})
CARS = frozenset({"car", "truck", "bus", "van", "train", "tram", "vehicle"})
CYCLES = frozenset({"bicycle", "motorcycle", "motorbike", "scooter"})
VEHICLES = CARS | CYCLES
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
