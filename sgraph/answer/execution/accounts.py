"""What happened, and what led up to it, composed from the events and the facts."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sgraph.answer import wording
from sgraph.answer.execution import timing
from sgraph.answer.execution.query import MOST_SURE, Finding, Query
from sgraph.answer.grounding import inference
from sgraph.answer.grounding.inference import incidents
from sgraph.answer.grounding.places import BACKGROUND, UPRIGHT, rests, surroundings
from sgraph.answer.grounding.scene import SLACK_S, Scene
from sgraph.answer.grounding.slots import Match
from sgraph.events.why import explain
from sgraph.graph import SEEN, Entity, Event, Statement, Window
from sgraph.graph.occurrences import Occurrence, cited, in_order, join, sure
from sgraph.graph.times import clip_time, length
from sgraph.language.meaning import action

_MOST_TOLD, _MOST_LISTED, _MOST_CHAINS = 12, 4, 3
# An account is read as fact, so it leaves out what is less likely than not.
_TOLD = 0.5
# What ended longer ago than this has no bearing on an event.
_LOOK_BACK_S = 60.0


def _doings(scene: Scene, who: Sequence[Entity] | None, window: Window) -> list[Occurrence]:
    """What some entities do or have done to them, each thing said once; with None, anyone."""
    ids = None if who is None else {entity.id for entity in who}

    def stated(left_out: Collection[str]) -> list[Occurrence]:
        def keep(said: Statement) -> bool:
            return action(said.predicate).name not in left_out and not scene.is_fall(said)

        return sure(scene.occurrences(keep, ids, window))

    # What only boxes show is told only where there is nothing else to tell.
    facts = stated((*BACKGROUND, "wear")) or stated(("", "present", "jolt", "lower", "wear"))
    found = {(o.facts, o.span): o for o in (*incidents(scene), *facts) if o.overlaps(window)}
    fuller = defaultdict(list)  # "Lying" adds nothing to "lying on the floor".
    for o in (o for o in found.values() if o.object):
        fuller[o.subject.id, action(o.predicate).name].append(o)
    return in_order(
        o
        for o in found.values()
        if (ids is None or any(entity.id in ids for entity in o.parties))
        and (
            o.object
            or not any(x.overlaps(o.span) for x in fuller[o.subject.id, action(o.predicate).name])
        )
    )


def _is_minor(o: Occurrence) -> bool:
    return action(o.predicate).name in ("stand", "walk")


def doing(query: Query) -> Finding:
    scene, pattern, subject = query.scene, query.pattern, query.grounded.subject
    named = [
        s for s in (subject, *query.grounded.slots) if s.referents is not None and not s.is_setting
    ]
    if missing := next((slot for slot in named if not slot.referents), None):
        return Finding(None, reason=f"the graph holds no {missing.thing.in_words()}")
    is_whole = not (query.anchors or pattern.order or pattern.at or len(named) > 1)
    is_sequel = [a.relation for a in query.anchors] == ["after"] and not (
        query.plan.directly or pattern.order
    )
    if not named and (is_sequel or (is_whole and not query.plan.periods)):
        return summary(query)
    matches = []
    for o in _doings(scene, named[-1].entities if named else None, query.window):
        filled = [slot.filled_by(o.subject) or slot.filled_by(o.object) for slot in named]
        if all(filled) and (named or scene.moves(o.subject.label) or o.start_s > 0):
            matches.append(Match(o, unchecked=tuple(w for r in filled if r for w in r.unchecked)))
    timed = query.timed(matches)
    if pattern.order:
        is_total = pattern.order in ("longest", "shortest", "most")
        picked = timing.pick(
            pattern.order,
            [t.match for t in timed],
            lambda m: (m.occurrence.statement, is_total or m.occurrence.start_s),
        )
        timed = [*map(timing.Timed, picked)]
    elif any(anchor.relation != "while" for anchor in query.anchors):
        lasting = [t for t in timed if t.fit < 0.5 and query.anchors[0].relation == "before"]
        major = timing.nearest([t for t in timed if not _is_minor(t.match.occurrence)])
        later = [t for t in timed if is_sequel and not _is_minor(t.match.occurrence)][
            : _MOST_LISTED - 1
        ]
        timed = [*timing.nearest(timed), *major, *later, *lasting]
    matches = [t.match for t in timed]
    if is_whole and len(matches) > _MOST_LISTED:
        return summary(query)
    if not matches:
        return Finding(None, reason="the graph holds no action at that time")
    doers = {match.occurrence.subject.id for match in matches}
    is_one = len(doers) == 1 and doers <= (subject.referents or {}).keys()
    say = wording.doing if is_one else wording.clause
    return query.says(wording.listing(say(scene, match.occurrence) for match in matches), matches)


def summary(query: Query) -> Finding:
    """The events first, and then the main facts in order."""
    scene, window, slots = query.scene, query.windows()[0], query.grounded.slots
    who = (
        query.grounded.subject.entities
        or (slots[0].entities if slots and not slots[0].is_setting else None)
        or None
    )
    if query.grounded.verb.name in inference.INFERRED:
        if not query.matches:
            return query.nothing()
        who = [entity for match in query.matches for entity in match.occurrence.parties]
    found, every = _doings(scene, who, window), {o.facts for o in incidents(scene)}
    events = [o for o in found if o.facts in every]
    main = [o for o in found if o.facts not in every and o.confidence >= _TOLD]
    main = [o for o in main if scene.moves(o.subject.label)]
    involved = {entity.id for event in events for entity in event.parties}
    main.sort(
        key=lambda o: (
            o.subject.id not in involved and action(o.predicate).name not in ("enter", "leave"),
            _is_minor(o),
            -o.confidence,
            o.start_s - o.end_s,
        )
    )
    main, sentences, used = in_order(main[:_MOST_TOLD]), [], []
    for event in events[:_MOST_TOLD]:
        text, around = _told(scene, event)
        sentences.append(f"At {clip_time(event.start_s)} {text}.")
        used += [event, *around]
    sentences += [f"There are {len(events) - _MOST_TOLD} more events."] * (len(events) > _MOST_TOLD)
    steps = []
    for before, o in zip([None, *main], main, strict=False):
        say = wording.deed if before and before.subject == o.subject else wording.clause
        steps.append(f"{say(scene, o)} ({clip_time(o.start_s)})")
    sentences += [f"In order: {', '.join(steps)}."] * bool(steps)
    if not sentences:
        return Finding(None, reason="the graph holds no event or action at that time")
    confidence = sum(o.confidence for o in (*used, *main)) / len((*used, *main))
    return Finding(" ".join(sentences), min(confidence, MOST_SURE), cited((*used, *main)))


def _rest(scene: Scene, fall: Occurrence, way: str) -> Occurrence | None:
    """What someone fell from, or onto."""
    found = [o for o in surroundings(scene, fall, way) if o.subject == fall.subject and rests(o)]
    found = [o for o in found if action(o.predicate).name not in UPRIGHT]
    return max(found, key=lambda o: o.start_s * (1 if way == "to" else -1), default=None)


def _told(scene: Scene, event: Occurrence) -> tuple[str, list[Occurrence]]:
    name, text, used = (
        action(event.predicate).name,
        wording.clause(scene, event),
        list[Occurrence](),
    )
    if name == "fall":
        for way in ("from", "to"):
            if rest := _rest(scene, event, way):
                text, used = f"{text} {way} {wording.name(scene, rest.parties[-1])}", [*used, rest]
        low = join(inference.down(scene, [event.subject]))
        for stay in [
            o for o in low if event.end_s < o.end_s and o.start_s <= event.end_s + 3 * SLACK_S
        ][:1]:
            seconds = stay.end_s - max(stay.start_s, event.end_s)
            text, used = (
                f"{text}, and was down for {length(seconds)}{wording.ending(scene, stay)}",
                [*used, stay],
            )
    elif name != "collide":
        text = f'there was a "{event.predicate}" event, with {wording.names(scene, event.parties)}'
    return text, used


def why(query: Query) -> Finding:
    """A graph records order and not cause, so this tells what came before."""
    scene = query.scene
    found = timing.spans(query.matches) if query.grounded.verb.verb else incidents(scene)
    if not found:
        return query.nothing()
    doubts = [word for match in query.matches for word in match.doubts]
    if doubts := [word for word in doubts if word in query.pattern.predicate]:
        return Finding(None, reason=f"nothing confirms {wording.quoted(doubts)}")
    o = found[0]
    # What someone lands on may be what they slipped on.
    landing = _rest(scene, o, "to") if action(o.predicate).name == "fall" else None
    parties = tuple(entity.id for entity in (*o.parties, *(landing.parties[1:] if landing else ())))
    event = Event(
        id="-",
        kind=o.predicate,
        start_s=o.start_s,
        end_s=o.end_s,
        participants=parties,
        confidence=1,
        evidence=(),
    )
    chains = explain(scene.graph(Window(o.start_s - _LOOK_BACK_S, o.start_s)), event).chains[
        :_MOST_CHAINS
    ]
    facts = tuple(
        dict.fromkeys(
            f for chain in chains if chain.score >= chains[0].score / 3 for f in chain.facts
        )
    )
    just_before = _doings(scene, None, Window(o.start_s - 4 * SLACK_S, o.start_s))
    sudden = [
        x
        for x in just_before
        if o.start_s - 8 * SLACK_S <= x.start_s < o.start_s and x.end_s <= o.end_s and x.object
    ]
    own = (
        fact for fact in o.facts if fact.object and action(fact.predicate).name == "fall"
    )  # a trip
    facts = tuple(dict.fromkeys((*own, *cited(x for x in sudden if not _is_minor(x)), *facts)))
    if o.subject.label in scene.people and action(o.predicate).name != "fall":
        facts = tuple(fact for fact in facts if fact.subject != o.subject.id or fact.object)
    if not facts:
        return Finding(None, evidence=o.facts, reason="the graph shows nothing that led up to it")
    steps = (
        f"{wording.clause(scene, x, ongoing=True)} from {clip_time(x.start_s)}"
        for x in map(scene.occurrence, facts)
    )
    finding = query.says(f"it was preceded by: {'; '.join(steps)}", [Match(o, support=facts)])
    return finding._replace(
        confidence=finding.confidence * max([SEEN, *(chain.score for chain in chains)])
    )
