"""What was seen at single times, before anything is joined over time."""

from typing import NamedTuple

from sgraph.graph import Detection


class Observation(NamedTuple):
    subject: str | None
    """A label, or None for whoever the sighting is of."""
    predicate: str
    object: str | None
    confidence: float
    phrase: str
    end_s: float | None = None
    """Given by a source that times things itself. Such an observation is a fact as it stands."""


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
    embedding: bytes | None = None
    """Of the crop or the whole frame, as a keyframe stores it."""
    caption: str | None = None
    is_verbatim: bool = False
    """Whether each observation stands for its frame as it is, however unsure or fleeting."""
    is_carried: bool = False
    """Whether the model was not asked, and any words of its own are from an earlier view."""


class Waypoint(NamedTuple):
    """Where optical flow has a box at one time, as a shift in fractions of the frame."""

    time_s: float
    across: float
    down: float
    support: float
    """The share of the box's points that agreed on the last step there, going out from its look."""


class Look(NamedTuple):
    """One time in the footage. Each stage fills in its own fields, and hands the look on."""

    time_s: float
    detections: tuple[Detection, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    notes: tuple[str, ...] = ()
    is_keyframe: bool = True
    """False for a frame that is only for the detector."""
    opens_shot: bool = False
    fault: str | None = None
    """Why the model's reply on this frame could not be used."""
    tracks: tuple[int | None, ...] = ()
    """The tracker's number for each detection; None for one too weak to begin a track."""
    ended: tuple[int, ...] = ()
    """The tracks that are no longer sought."""
    pan: tuple[float, float] = (0.0, 0.0)
    """How far the picture has shifted since the look before, in fractions of the frame."""
    flows: tuple[tuple[Waypoint, ...], ...] = ()
    """Each detection's way from the look before to the look after, less the camera's movement."""
    appearances: tuple[bytes | None, ...] = ()
    """For each detection of a person, a packed histogram of the colours of their clothes."""
