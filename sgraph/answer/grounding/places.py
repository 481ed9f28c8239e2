"""Where things are: which facts place them, and in which way."""

from sgraph.answer.grounding.scene import SLACK_S, Scene
from sgraph.graph import Entity, Window
from sgraph.graph.occurrences import Occurrence, sure
from sgraph.language.meaning import PLACES, action, kind
from sgraph.language.terms import concept

POSTURES = ("stand", "walk", "sit", "lie")
UPRIGHT = ("stand", "walk", "run", "stand up")
HANDLING = ("put down", "take", "drop", "throw")
"""These move their object, and not their subject."""
BACKGROUND = ("", "present", "jolt", "lower", "touch", "approach", "move")
"""These come from boxes, and say where things are and not what anyone is doing."""

_WAYS = {*PLACES.values(), "at"}
_PLACED_BY = {"touch": "near", "approach": "to", "enter": "in", "leave": "from", "ride": "on"}
_CONVERSE = {"above": "under", "under": "above", "on": "under", "near": "near"}
_CONVERSE |= {"front": "behind", "behind": "in front of"}
_ALSO = {
    "near": ("at", "front", "behind"),
    "at": ("near", "in", "on", "front", "behind"),
    "above": ("on",),
    "to": ("on", "in", "at", "near"),
}


def is_floor(entity: Entity | None) -> bool:
    return bool(entity and kind(entity.label) == "surface" and concept(entity.label) != "wall")


def placing(predicate: str) -> str:
    """How a predicate places its subject, relative to its object: "on", "near" and so on."""
    said = action(predicate)
    if said.verb and said.link in ("down", "along", "across"):  # as in "sliding down"
        return "on"
    is_way = said.link in _WAYS and said.name != "talk"
    return said.link if is_way else _PLACED_BY.get(said.name, "")


def rests(o: Occurrence) -> bool:
    return o.object is not None and placing(o.predicate) in ("on", "in")


def with_converses(found: list[Occurrence]) -> list[Occurrence]:
    """What is behind a car has the car in front of it."""
    ways = ((o, _CONVERSE.get(placing(o.predicate))) for o in found if o.object)
    return found + [o.reversed(way) for o, way in ways if way]


def satisfies(o: Occurrence, way: str) -> bool:
    """Whether being placed as the occurrence says is being placed in that way."""
    placed = placing(o.predicate)
    if {way, placed} == {"on", "in"}:  # One is in a bed and on it, but a cup in a box is not on it.
        return kind(o.subject.label) in ("person", "animal") or bool(action(o.predicate).verb)
    return way in (placed, action(o.predicate).link) or placed in _ALSO.get(way, ())


def surroundings(scene: Scene, o: Occurrence, way: str = "") -> list[Occurrence]:
    """What its parties have a part in at the time. Something comes from where it was just before
    a change, and goes to where it is just after."""
    name, window = action(o.predicate).name, o.span
    if way == "from" or (name == "take" and not way):
        window = Window(o.start_s - 3 * SLACK_S, o.start_s - 1e-3)
    elif name in ("fall", "stand up", *HANDLING) and way in ("", "on", "in", "to"):
        window = Window(o.end_s + 1e-3, o.end_s + 3 * SLACK_S)
    return [other for other in sure(scene.about(o.parties)) if other.overlaps(window)]
