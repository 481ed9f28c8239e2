"""Whether finding nothing means "no": only where the graph would have shown it."""

from collections.abc import Sequence
from typing import NamedTuple

from sgraph.answer import wording
from sgraph.answer.grounding.patterns import Grounded
from sgraph.answer.grounding.places import POSTURES, placing
from sgraph.answer.grounding.referents import is_indefinite
from sgraph.answer.grounding.scene import SLACK_S
from sgraph.graph import SEEN, Fact, Window
from sgraph.graph.occurrences import Occurrence, cited, gaps, sure
from sgraph.graph.times import clip_time
from sgraph.language.meaning import DETECTED, RIVALS, action, is_person, is_shipped_thing, noun

# What ingest decides for all that it follows, with the verbs that show that it did so here.
_WATCHED = {
    **dict.fromkeys((*POSTURES, "fall", "stand up", "down", "hold"), (*POSTURES, "fall")),
    **dict.fromkeys(("move", "stop", "collide"), ("move", "stop", "collide")),
    **dict.fromkeys(
        ("enter", "leave", "alone", "together", "away", "help", "approach", "touch"), ()
    ),
}
# Ingest states these only where it is sure, or they stand out, so its graphs lack many true ones.
_SPARED = ("hold", "approach")
# A written graph that states any other verb this surely is taken to record it whenever it applies.
_RECORDED = 0.8
# Even so, ingest misses things.
_SURENESS = 0.9
# Of more than so many, a few are always lost from view.
_FEW = 2
# So many are enough to show that a crowd was watched.
_CROWD = 20


class Absence(NamedTuple):
    is_certain: bool
    reason: str
    confidence: float = 0.0
    evidence: tuple[Fact, ...] = ()


def explain(grounded: Grounded, windows: Sequence[Window]) -> Absence:
    """Why a pattern has no match in these windows."""
    scene, pattern = grounded.scene, grounded.pattern
    if not (grounded.is_presence or _is_recorded(grounded)):
        said = pattern.predicate or " ".join(slot.said for slot in grounded.slots)
        return Absence(False, f'the graph does not record "{said}"')
    for slot in (grounded.subject, *grounded.slots):
        name, is_subject = slot.thing.name, slot is grounded.subject
        is_sought = (
            noun(name) in DETECTED
            or (is_person(name) and bool(scene.labels))
            or scene.lexicon.is_own(name)
        )
        is_sought = is_sought or (not is_subject and is_shipped_thing(name))
        is_told_apart = not (slot.thing.details or slot.thing.that) or grounded.is_presence
        is_missing = slot.referents is not None and all(r.doubts for r in slot.referents.values())
        if is_missing and not (slot.is_setting or (is_sought and is_told_apart)):
            return Absence(False, f"the graph holds no {slot.thing.in_words()}")

    window = Window(min(w.start_s for w in windows), max(w.end_s for w in windows))
    who = grounded.subjects(filter(scene.moves, scene.labels))[:_CROWD]
    seen, instead = sure(scene.presence(who)), _instead(grounded, windows)
    last_s = {o.subject.id: (o.subject, o.end_s) for o in sorted(seen, key=lambda o: o.end_s)}
    reach_s = window.end_s - max(2 * SLACK_S, (window.end_s - window.start_s) / 20)
    cut = [entity for entity, end_s in last_s.values() if end_s < reach_s]
    is_some = len(last_s) > _FEW or (len(cut) < len(last_s) and is_indefinite(pattern.subject))
    if not (is_some or (instead and not gaps(window, instead))):
        for entity in cut:
            if (lost_s := scene.lost_s(entity)) is not None:
                whose = wording.name(scene, entity)
                return Absence(False, f"the track of {whose} is lost at {clip_time(lost_s)}")
    shown = [] if is_indefinite(pattern.subject) else instead[-2:]
    facts = cited(shown or [o for o in seen if o.overlaps(window)][:3] or seen[-1:])
    confidence = _SURENESS * max((fact.confidence for fact in facts), default=1)
    if shown and window.end_s - window.start_s <= 10 * SLACK_S and window != scene.window:
        return Absence(True, wording.clause(scene, shown[-1], ongoing=True), confidence, facts)
    return Absence(
        True, wording.unseen(pattern) + " then" * (window != scene.window), confidence, facts
    )


def _is_recorded(grounded: Grounded) -> bool:
    stated, name = grounded.scene.outline.statements, grounded.verb.name
    if not name and (slot := grounded.place):
        ways = ("on", "in") if slot.way in ("on", "in", "to") else (slot.way,)
        own = [s for s, c in stated.items() if c >= SEEN and grounded.subject.allows(s.subject)]
        # To slide down a slide may be to be on it.
        is_unclear = any(
            slot.allows(s.object) and not placing(s.predicate) for s in own if s.object
        )
        return slot.way == "with" or (
            not is_unclear and any(placing(s.predicate) in ways for s in own)
        )
    # Holding is only one way to have something.
    if name in ("have", "get") and not grounded.verb.link:
        return False
    # Ingest follows only what moves by itself, and looks at nothing that it moves or leaves.
    is_followed = (
        all(map(grounded.scene.moves, grounded.subject.labels))
        or grounded.subject.referents is None
    )
    is_plain = (
        name in ("hold", "collide", "help", "approach", "touch")
        or not grounded.pattern.object
        or grounded.slots[0].is_setting
    )
    is_generated = grounded.scene.clip.model is not None
    if name in _WATCHED and is_followed and is_plain and not (is_generated and name in _SPARED):
        signs = _WATCHED[name]
        if not signs or any(action(said.predicate).name in signs for said in stated):
            return True
    rivals = RIVALS[name] if name in ("open", "close") else ()
    verbs = (action(said.predicate) for said, surest in stated.items() if surest >= _RECORDED)
    return any(
        verb.name in rivals or (verb in grounded.fits and not is_generated) for verb in verbs
    )


def _instead(grounded: Grounded, windows: Sequence[Window]) -> list[Occurrence]:
    """The posture or state that held in its place."""
    name = grounded.verb.name
    rivals = POSTURES if grounded.place and not name else RIVALS.get(name, ())
    is_state = name not in ("enter", "leave", "take", "put down")
    found = grounded.scene.doing(rivals, grounded.subject.entities) if is_state else []
    return [o for o in found if any(map(o.overlaps, windows))]
