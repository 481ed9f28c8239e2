"""What was seen in single frames, before anything is joined over time."""

from typing import NamedTuple

from sgraph.models.vision.detector import Detection


class Observation(NamedTuple):
    subject: str | None
    """A label, or None for whoever the sighting is of."""
    predicate: str
    object: str | None
    confidence: float
    phrase: str


class Trait(NamedTuple):
    """An attribute's value, as one frame has it."""

    subject: str | None
    name: str
    value: str
    confidence: float


class Sighting(NamedTuple):
    """What the model made of one detection, or with None, of the whole scene."""

    detection: int | None
    observations: tuple[Observation, ...]
    traits: tuple[Trait, ...] = ()


class Look(NamedTuple):
    """One frame."""

    time_s: float
    detections: tuple[Detection, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    notes: tuple[str, ...] = ()
    examined: bool = True
    """False for a frame that only the detector saw."""
    opens_shot: bool = False
    fault: str | None = None
    """Why the model's reply on this frame could not be used."""
