"""Who, what and which; how many; and what colour."""

from sgraph.answer import wording
from sgraph.answer.execution import timing
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.grounding.details import colour_of
from sgraph.answer.grounding.patterns import Grounded
from sgraph.answer.grounding.slots import Match, evidence, stated
from sgraph.answer.plan import Pattern
from sgraph.graph import Entity
from sgraph.graph.occurrences import in_order, sure
from sgraph.language.meaning import RIVALS, action, colours, is_anything, noun
from sgraph.language.terms import concept, words

_WHO = ("who", "whom", "whose")


def _asked(query: Query) -> tuple[list[Entity], list[Match]]:
    """The entities in the slot that is asked for, and their matches."""
    pattern, scene = query.pattern, query.scene
    slot = next((thing for thing in pattern.things() if thing.asked), pattern.subject)
    timed = [each for each in query.found if each.match.asked]
    if pattern.negated:
        done = {each.match.asked[0].id for each in timed}
        pool = slot.model_copy(update={"name": "anyone"}) if is_anything(slot.name) else slot
        rest = stated(Grounded(scene, Pattern(subject=pool)).matches())
        matches = (
            [m for m in rest if m.asked[0].id not in done]
            if done or query.absence().is_certain
            else []
        )
    else:
        if is_anything(slot.name) and "which" not in slot.name.lower():
            is_who = slot.name.lower() in _WHO or (query.plan.asks == "count" and not slot.name)
            fitting = [t for t in timed if (t.match.asked[0].label in scene.people) == is_who]
            timed = fitting or [
                t for t in timed if not is_who or scene.moves(t.match.asked[0].label)
            ]
        if pattern.at == "always" and query.plan.asks == "thing":
            timed = [t for t in timed if query.first_break(t.match.occurrence.subject) is None]
        if query.plan.directly or (slot is not pattern.subject and query.plan.asks == "thing"):
            timed = timing.nearest(timed)
        is_total = pattern.order in ("longest", "shortest", "most")
        matches = timing.pick(
            pattern.order,
            [t.match for t in timed],
            lambda m: (m.asked[0].id, is_total or m.occurrence.start_s),
        )
    return list(
        {entity.id: entity for match in matches for entity in match.asked}.values()
    ), matches


def thing(query: Query) -> Finding:
    (entities, matches), scene = _asked(query), query.scene
    if query.matches and not any(slot.asked for slot in query.pattern.things()):  # "Which sport?"
        found = timing.pick(query.pattern.order, query.matches)
        return query.says(wording.listing(wording.doing(scene, m.occurrence) for m in found), found)
    if not entities:
        return query.nothing()
    if len(matches[0].asked) > 1:  # "Who hit whom?"
        once = {match.occurrence.facts: match.occurrence for match in reversed(matches)}
        return query.says(
            wording.listing(wording.clause(scene, o) for o in reversed(once.values())), matches
        )
    return query.says(wording.names(scene, entities), matches)


def count(query: Query) -> Finding:
    entities, matches = _asked(query)
    if entities and query.grounded.verb.name == "together":  # as many as were ever there at once
        visits = [match.occurrence for match in query.everything]
        most = max(sum(x.start_s <= o.start_s < x.end_s for x in visits) for o in visits)
        return query.says(str(most), matches, most)
    return (
        query.says(str(len(entities)), matches, len(entities)) if entities else query.nothing("0")
    )


def attribute(query: Query) -> Finding:
    (entities, matches), asked = _asked(query), {noun(word) for word in words(query.plan.attribute)}
    if not entities:
        found = query.nothing()  # A tie that the graph lacks may be there, but not so a crash.
        return found if query.grounded.verb.verb else found._replace(is_settled=False)
    if asked & {"position", "posture", "pose"}:
        return _posture(query, entities)
    values = [value for entity in entities for value in _values(query, entity, asked) if value]
    if values:
        return query.says(wording.listing(values), matches)
    whose = wording.names(query.scene, entities)
    reason = f"the graph does not hold the {query.plan.attribute or 'looks'} of {whose}"
    return Finding(None, evidence=evidence(matches), reason=reason)


def _posture(query: Query, who: list[Entity]) -> Finding:
    timed = query.timed([Match(o) for o in query.scene.doing(RIVALS["stand"], who)])
    matches = [each.match for each in timing.nearest(timed)]
    if not matches:
        return Finding(None, reason="the graph holds no posture at that time")
    fullest = sorted((match.occurrence for match in matches), key=lambda o: len(o.parties))
    once = {(o.subject.id, action(o.predicate).name): o for o in fullest}
    return query.says(
        wording.listing(wording.doing(query.scene, o) for o in in_order(once.values())), matches
    )


def _values(query: Query, entity: Entity, asked: set[str]) -> list[str]:
    traits = entity.attributes | dict.fromkeys(("kind", "type", "sort"), entity.label)
    if "colour" in map(concept, asked):
        states = [
            o
            for o in query.scene.about([entity])
            if colours(o.predicate) and any(map(o.overlaps, query.windows()))
        ]
        looks = " ".join(
            [traits.get("clothing", entity.label), *(o.predicate for o in sure(states))]
        )
        return [colour_of(entity) or wording.listing(filter(colours, words(looks)))]
    if asked & {"look", "appearance", "description", "describe"}:
        return list(entity.attributes.values())
    if "called" in asked:
        return [traits.get("name", "")]
    return [value for key, value in traits.items() if noun(key) in asked]
