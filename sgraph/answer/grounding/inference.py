"""What a graph shows without saying so: that someone got up, was alone, was helped, or hit whom."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from sgraph.answer.grounding.places import UPRIGHT, is_floor
from sgraph.answer.grounding.scene import SLACK_S, WORN, Scene
from sgraph.graph import Entity, Window
from sgraph.graph.occurrences import Occurrence, gaps, join, join_by_subject, sure
from sgraph.language.meaning import action


def collisions(scene: Scene) -> list[Occurrence]:
    """Those that no fact names. What stood still, or was on foot, is the one that was hit."""
    found = []
    for event in scene.events("collision".__eq__):
        if not any(action(fact.predicate).name == "collide" for fact in event.facts):
            before_s, stops = event.start_s - SLACK_S, scene.doing(["stop"], event.parties)
            still = [o.subject for o in stops if o.start_s <= before_s <= o.end_s]
            struck = [entity for entity in event.parties if entity.label in scene.people] or still
            hit = event._replace(predicate="hitting" if len(struck) == 1 else "colliding with")
            found.append(hit.reversed("hitting") if struck == [event.subject] else hit)
    return found


def riders(scene: Scene, crashes: Sequence[Occurrence]) -> list[Occurrence]:
    """Whoever rides what is hit is hit too."""
    ids = [crash.object.id for crash in crashes if crash.object]
    rides = sure(scene.occurrences(lambda said: action(said.predicate).name == "ride", ids))
    return [
        crash._replace(object=ride.subject, facts=crash.facts + ride.facts)
        for crash in crashes
        for ride in rides
        if ride.object == crash.object and ride.start_s <= crash.start_s <= ride.end_s + SLACK_S
    ]


def rises(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    postures = sorted(scene.doing(("sit", "lie", *UPRIGHT), who), key=lambda o: o.subject.id)
    return [
        up._replace(
            predicate="standing up", object=None, end_s=up.start_s, facts=low.facts + up.facts
        )
        for _, own in groupby(postures, lambda o: o.subject.id)
        for low, up in pairwise(own)
        if action(low.predicate).name not in UPRIGHT and action(up.predicate).name in UPRIGHT[:-1]
    ]


def alone(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    together, reach_s = [], -1.0
    for visit in sure(scene.presence(scene.entities(scene.people))):
        together += [visit.within(Window(0, reach_s))] if visit.start_s < reach_s else []
        reach_s = max(reach_s, visit.end_s)
    together = join(together)
    return [
        visit.within(part)._replace(predicate="alone")
        for visit in sure(scene.presence(who))
        for part in gaps(visit.span, together)
    ]


def away(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    """From leaving until coming back."""
    return [
        one._replace(
            predicate="away", start_s=one.end_s, end_s=other.start_s, facts=one.facts + other.facts
        )
        for entity in who
        for one, other in pairwise(sure(scene.presence([entity])))
    ]


def down(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    """On the floor; or lying after a fall, on whatever it may be."""
    return [
        o
        for o in scene.doing(("lie", "sit"), who)
        if is_floor(o.object)
        or any(
            f.subject == o.subject and abs(o.start_s - f.end_s) <= 3 * SLACK_S for f in scene.falls
        )
    ]


def helps(scene: Scene, _: Sequence[Entity]) -> list[Occurrence]:
    """Whatever another person does to someone who has fallen. Being near is not enough."""
    return join_by_subject(
        o._replace(start_s=max(o.start_s, fall.end_s))
        for fall in scene.falls
        for o in sure(scene.about([fall.subject]))
        if o.object == fall.subject and o.subject.label in scene.people and o.end_s > fall.end_s
        if action(o.predicate).verb
    )


def garments(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    return [
        visit._replace(
            predicate="wearing",
            object=Entity(id=WORN + visit.subject.id, label=visit.subject.attributes["clothing"]),
        )
        for visit in scene.presence([one for one in who if one.attributes.get("clothing")])
    ]


INFERRED: dict[str, Callable[[Scene, Sequence[Entity]], list[Occurrence]]] = {
    "fall": lambda scene, _: scene.falls,
    "collide": lambda scene, _: collisions(scene),
    "stand up": rises,
    "alone": alone,
    "away": away,
    "down": down,
    "help": helps,
    "wear": garments,
}
