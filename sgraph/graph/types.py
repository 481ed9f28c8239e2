"""Clips, entities, facts and events: what a graph is made of."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, field_validator, model_validator

POSTURES = ("standing", "walking", "sitting", "lying")
SEEN = 0.3
"""A fact less confident than this can tip a choice, but is never stated as an answer."""
MAX_TEXT_LENGTH = 10_000

Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT_LENGTH)]
Seconds = Annotated[float, Field(ge=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
Verdict = Literal["confirmed", "dismissed"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Window(NamedTuple):
    """A stretch of a clip, both ends included. The default is all of it."""

    start_s: float = 0.0
    end_s: float = math.inf


WHOLE = Window()


class Box(NamedTuple):
    """Where an entity is at one time, in fractions of the displayed width and height."""

    time_s: float
    left: float
    top: float
    right: float
    bottom: float


class Detection(NamedTuple):
    """One thing in one frame. The box is in fractions of the frame's width and height."""

    label: str
    score: float
    left: float
    top: float
    right: float
    bottom: float


class Entity(Frozen):
    id: Text
    label: Text
    attributes: dict[str, str] = {}
    boxes: tuple[Box, ...] = ()

    @field_validator("attributes", mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {
            name: str(value).lower() if isinstance(value, bool) else value
            for name, value in given.items()
            if value is not None
        }


class Fact(Frozen):
    """Something that held from `start_s` to `end_s`. Subject and object are entity ids."""

    subject: Text
    predicate: Text
    object: Text | None = None
    start_s: Seconds
    end_s: Seconds
    confidence: Probability = 1.0
    phrase: str | None = None
    """The model's own words, before they were mapped to a shared name."""
    source: Text | None = None
    """The name of what gave the fact, such as an extractor."""

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end_s < self.start_s:
            raise ValueError(f"end_s {self.end_s:g} is before start_s {self.start_s:g}")
        return self


class Party(Frozen):
    """What is known of one participant in an event."""

    entity: Text
    role: Text | None = None
    """The name of its variable in the rule."""
    label: Text | None = None
    colour: str | None = None
    direction: str | None = None
    """Where it was heading, in a collision or a near miss."""


class Arrival(Frozen):
    entity: Text
    time_s: Seconds


class Fall(Frozen):
    """What the facts say around a fall. A field is None where they say nothing."""

    from_posture: str | None = None
    from_place: str | None = None
    landed_on: str | None = None
    down_s: Seconds | None = None
    outcome: Literal["got_up", "still_down", "lost_from_view"] | None = None
    came: tuple[Arrival, ...] = ()
    """The people who were with them while they were down, and since when."""


class Event(Frozen):
    """Found by a rule or added by hand. The id is unique in a store; participants are entities."""

    id: Text
    kind: Text
    start_s: Seconds
    end_s: Seconds
    participants: tuple[str, ...]
    confidence: Probability
    evidence: tuple[Fact, ...]
    verdict: Verdict | None = None
    judged_at: AwareDatetime | None = None
    """When the verdict was last given or taken back."""
    parties: tuple[Party, ...] = ()
    """One for each participant."""
    fall: Fall | None = None


class Keyframe(Frozen, ser_json_bytes="base64", val_json_bytes="base64"):
    """What the image encoder made of the frame at `time_s`. It stands for the picture until
    `end_s`. With an entity it is of that entity's crop, and otherwise of the whole frame."""

    time_s: Seconds
    end_s: Seconds
    entity: Text | None = None
    embedding: Annotated[bytes, Field(min_length=1)]
    """One signed byte for each dimension. Only its direction counts."""
    caption: Text | None = None

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end_s < self.time_s:
            raise ValueError(f"end_s {self.end_s:g} is before time_s {self.time_s:g}")
        return self


class Clip(Frozen):
    name: Text
    duration_s: Seconds
    id: Annotated[str, Field(pattern=r"^([0-9a-f]{32})?$")] = ""
    """A hash of the content. Empty only in a graph that has not been stored yet."""
    path: str | None = None
    size_bytes: int | None = None
    modified_ns: int | None = None
    width: int | None = None
    height: int | None = None
    model: str | None = None
    settings: dict[str, str] = {}
    vocabulary: dict[str, tuple[str, ...]] = {}
    """The user's own names, each with the ways to say it."""
    camera: Text | None = None
    recorded_at: AwareDatetime | None = None
    file_recorded_at: AwareDatetime | None = None
    """The time that the file itself states, which stays when `recorded_at` is set by hand."""
    notes: tuple[str, ...] = ()
    """Gaps a reader should know of, such as a video that was only partly readable."""


class Graph(Frozen):
    format: Literal[1] = 1
    clip: Clip
    entities: tuple[Entity, ...]
    facts: tuple[Fact, ...]
    events: tuple[Event, ...] = ()
    keyframes: tuple[Keyframe, ...] = Field(default=(), exclude_if=lambda keyframes: not keyframes)

    @model_validator(mode="after")
    def _names_known_entities(self) -> Self:
        ids = Counter(entity.id for entity in self.entities)
        for entity_id, count in ids.items():
            if count > 1:
                raise ValueError(f"{count} entities have the id {entity_id!r}; give each its own")
        for index, fact in enumerate(self.facts):
            for named in (fact.subject, fact.object):
                if named is not None and named not in ids:
                    raise ValueError(f"facts[{index}] names {named!r}; add it to entities")
        return self

    def labels(self) -> dict[str, str]:
        return {entity.id: entity.label for entity in self.entities}


class Step(NamedTuple):
    """What has been added to a graph since the step before."""

    firm_s: float
    """No fact of a later step begins before this, except one that is ongoing now."""
    entities: Sequence[Entity]
    """Those that this step names, each with its new boxes and its attributes so far."""
    facts: Sequence[Fact]
    ongoing: Sequence[Fact] = ()
    """All facts that may yet grow longer. Each comes again, in the end among `facts`."""
    keyframes: Sequence[Keyframe] = ()


class Statement(NamedTuple):
    """A fact in words: labels in place of ids, and no time."""

    subject: str
    predicate: str
    object: str | None

    def verbatim(self) -> str:
        return " ".join(filter(None, self))

    def __str__(self) -> str:
        return self.verbatim().replace("_", " ")


def colour_of(attributes: Mapping[str, str]) -> str | None:
    return attributes.get("colour") or attributes.get("color")


def with_outer_boxes(entity: Entity, earlier: Entity | None) -> Entity:
    """With only its first and last box, counting those of an earlier step."""
    boxes = (*(earlier.boxes if earlier else ()), *entity.boxes)
    return entity.model_copy(update={"boxes": boxes and (min(boxes), max(boxes))})


def statement(fact: Fact, labels: dict[str, str]) -> Statement:
    return Statement(labels[fact.subject], fact.predicate, fact.object and labels[fact.object])


def named_ids(facts: Iterable[Fact], events: Iterable[Event] = ()) -> set[str]:
    """The entities that some facts and events refer to."""
    ids = {fact_end for fact in facts for fact_end in (fact.subject, fact.object) if fact_end}
    for event in events:
        ids.update(event.participants, named_ids(event.evidence))
    return ids


def time_order(fact: Fact) -> tuple[float, float, str, str, str]:
    return fact.start_s, fact.end_s, fact.subject, fact.predicate, fact.object or ""


def in_time_order(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(sorted(facts, key=time_order))
