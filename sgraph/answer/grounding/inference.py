"""What a graph shows without saying so: that someone got up, was alone, was helped, or hit whom."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from sgraph.answer.grounding.places import UPRIGHT, is_floor, rests
from sgraph.answer.grounding.scene import SLACK_S, WORN, Scene
from sgraph.graph import Entity
from sgraph.graph.occurrences import Occurrence, gaps, in_order, join, join_by_subject, sure
from sgraph.language.meaning import RIVALS, action, kind

SWITCHES = ("open", "close", "turn on", "turn off")
"""These name a change to a thing, and the state that it is left in."""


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


def crashes(scene: Scene) -> list[Occurrence]:
    """The collisions of vehicles that facts name."""
    return sure(
        scene.occurrences(
            lambda said: (
                kind(said.subject) == "vehicle" and action(said.predicate).name == "collide"
            )
        )
    )


def incidents(scene: Scene) -> list[Occurrence]:
    own = scene.events(lambda name: name not in ("fall", "collision", "person_on_floor"))
    return in_order((*scene.falls, *collisions(scene), *crashes(scene), *own))


def riders(scene: Scene, hits: Sequence[Occurrence]) -> list[Occurrence]:
    """Whoever rides what is hit is hit too."""
    ids = [crash.object.id for crash in hits if crash.object]
    rides = sure(scene.occurrences(lambda said: action(said.predicate).name == "ride", ids))
    return [
        crash._replace(object=ride.subject, facts=crash.facts + ride.facts)
        for crash in hits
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


def _crowded(scene: Scene, who: Sequence[Entity], least: int) -> list[Occurrence]:
    """When at least so many of them are in view."""
    found, ends_s = [], list[float]()
    for visit in sure(scene.presence(who)):
        ends_s = sorted([visit.end_s, *(s for s in ends_s if s > visit.start_s)])
        found += [visit._replace(end_s=ends_s[-least])] if len(ends_s) >= least > 0 else []
    return join(found)


def alone(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    """A person is alone with no second person in view, and a thing or a room with none."""
    people = scene.entities(scene.people)
    company = {True: _crowded(scene, people, 2), False: _crowded(scene, people, 1)}
    return [
        visit.within(part)._replace(predicate="alone")
        for visit in sure(scene.presence(who))
        for part in gaps(visit.span, company[visit.subject.label in scene.people])
    ]


def together(scene: Scene, who: Sequence[Entity], least: int = 2) -> list[Occurrence]:
    return [
        visit.within(crowd.span)._replace(predicate="together")
        for crowd in _crowded(scene, who, least)
        for visit in sure(scene.presence(who))
        if visit.overlaps(crowd.span)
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


def placings(scene: Scene, who: Sequence[Entity]) -> list[Occurrence]:
    """What comes to rest as someone stops holding it was put there."""
    holds = [o for o in scene.doing(["hold"], who) if o.object]
    scene.about([hold.parties[-1] for hold in holds])  # in one fetch
    return [
        hold._replace(predicate="put down", start_s=min(hold.end_s, rest.start_s))
        for hold in holds
        for around in [sure(scene.about(hold.parties[1:]))]
        if not any(action(o.predicate).name == "put down" for o in around)
        for rest in around
        if rest.subject == hold.object and rests(rest) and abs(rest.start_s - hold.end_s) <= SLACK_S
    ]


def switched(scene: Scene, changes: Sequence[Occurrence]) -> list[Occurrence]:
    """What someone opens or turns on stays so until that is undone."""
    found = []
    for change in changes:
        thing, name = change.parties[-1], action(change.predicate).name
        undone_s = (
            o.start_s
            for o in sure(scene.about([thing]))
            if o.start_s > change.start_s and action(o.predicate).name in RIVALS[name] - {name}
        )
        until_s = min(undone_s, default=scene.window.end_s)
        state = {"close": "closed"}.get(name, name.removeprefix("turn "))
        found.append(change._replace(subject=thing, predicate=state, object=None, end_s=until_s))
    return found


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
    "happen": lambda scene, _: incidents(scene),
    "stand up": rises,
    "alone": alone,
    "together": together,
    "away": away,
    "down": down,
    "help": helps,
    "wear": garments,
}
