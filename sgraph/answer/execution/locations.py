"""Where."""

from sgraph.answer import wording
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.grounding.places import HANDLING, placing, rests, surroundings, with_converses
from sgraph.answer.grounding.slots import Match, evidence
from sgraph.graph.occurrences import Occurrence, sure
from sgraph.language.meaning import action, is_anything, kind


def where(query: Query) -> Finding:
    scene, pattern, grounded = query.scene, query.pattern, query.grounded
    is_of_clip = is_anything(pattern.subject.name) or kind(pattern.subject.name) == "place"
    matches = [] if is_of_clip and not pattern.predicate else query.matches
    if found := _by_things(query, matches):
        return found
    if not matches and (pattern.predicate or not is_of_clip):
        return query.nothing()
    settings = sure(scene.presence(scene.entities([x for x in scene.labels if kind(x) == "place"])))
    is_way = any(slot.way in ("from", "to") for slot in grounded.slots)
    if not settings or is_way or grounded.verb.name in ("leave", *HANDLING):
        return Finding(None, evidence=evidence(matches), reason="the graph does not hold the place")
    best = max(settings, key=lambda o: o.confidence)
    return query.says(f"in {wording.name(scene, best.subject)}", [Match(best), *matches])


def _by_things(query: Query, matches: list[Match]) -> Finding | None:
    found, said = [], []
    for match in matches:
        for o in _places(query, match.occurrence):
            way = action(o.predicate).link or placing(o.predicate)
            thing = wording.name(query.scene, o.parties[-1])
            said.append(f"{'in front of' if way == 'front' else way} {thing}")
            found.append(
                match._replace(occurrence=o, support=match.support + match.occurrence.facts)
            )
    return query.says(wording.listing(said), found) if found else None


def _places(query: Query, o: Occurrence) -> list[Occurrence]:
    """What the one asked about rests on; or else who holds it, or what it is by."""
    scene, said = query.scene, action(o.predicate)
    target = o.parties[-1] if said.name in HANDLING else o.subject
    if said.name == "present" and query.pattern.at == "end" and not scene.moves(target.label):
        seen = [x for x in sure(scene.about([target])) if x.object]
        around = [x for x in seen if x.end_s == max(y.end_s for y in seen)]
    else:
        way = next((slot.way for slot in query.grounded.slots if slot.referents is None), "")
        during = [o] if said.name in ("fall", *HANDLING) else map(o.within, query.windows())
        around = [x for part in during for x in surroundings(scene, part, way)]
    own = [
        x
        for x in with_converses(around)
        if x.subject == target and (said.link or x.object not in o.parties)
    ]
    held = [x for x in around if x.object == target and action(x.predicate).name == "hold"]
    fixed = [x for x in own if not scene.moves(x.parties[-1].label)]
    by = [x for x in fixed if placing(x.predicate) in ("near", "at", "front", "behind", "above")]
    return [*filter(rests, own)] or [x.reversed("with") for x in held] or by
