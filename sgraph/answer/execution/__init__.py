"""Working out a plan's answer from a scene, exactly."""

from collections.abc import Callable

from sgraph.answer import wording
from sgraph.answer.execution import absence, accounts, locations, things, times, truth
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.execution.timing import period_in
from sgraph.answer.grounding.referents import is_indefinite
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.grounding.slots import evidence, stated
from sgraph.answer.plan import Plan, Thing
from sgraph.language.meaning import is_anything, noun

_ANSWERS: dict[str, Callable[[Query], Finding]] = {
    **{f.__name__: f for f in (truth.whether, truth.either, truth.order)},
    **{f.__name__: f for f in (things.thing, things.count, things.attribute, locations.where)},
    **{f.__name__: f for f in (times.when, times.times, times.duration, times.gap)},
    **{"clock": times.when, "action": accounts.doing},
    **{"why": accounts.why, "summary": accounts.summary},
}


def query_for(scene: Scene, plan: Plan) -> Query | None:
    """None if the plan names a time outside the scene's window."""
    plan, window = period_in(scene, plan)
    return Query(scene, plan, window) if window else None


def execute(query: Query) -> Finding:
    asks, subject = query.plan.asks, query.pattern.subject
    is_empty = query.grounded.is_presence and query.grounded.subject.referents is None
    is_pointless = (
        is_empty and not subject.asked and asks not in ("where", "action", "why", "summary")
    )
    if asks == "other" or is_pointless:
        return Finding(None, reason="the question asks for what a scene graph does not hold")
    for anchor in (anchor for anchor in query.anchors if not stated(anchor.matches)):
        why = absence.explain(anchor.grounded, [query.scene.window])
        if not (anchor.pattern.negated and why.is_certain):
            return Finding(None, reason=why.reason, is_settled=True)
    if not is_anything(subject.name) and _is_unidentified(query):
        reason = f"nothing shows who is meant by {wording.quoted([subject.name])}"
        return Finding(
            None, evidence=evidence(query.matches), unchecked=(subject.name,), reason=reason
        )
    if asks != "whether" and _is_ambiguous(query):
        return Finding(None, reason='nothing shows what is meant by "it"')
    return _ANSWERS[asks](query)


def _is_ambiguous(query: Query) -> bool:
    if query.pattern.object != Thing(name="it"):
        return False
    return len({o.object.id for m in query.matches if (o := m.occurrence).object}) > 1


def _is_unidentified(query: Query) -> bool:
    """A role that nothing confirms is granted to one bare "person", but not to one of several,
    nor to someone whom the graph knows as something else."""
    subject = query.pattern.subject
    doubted = [m.occurrence.subject for m in query.matches if subject.name in m.doubts]
    if is_indefinite(subject):  # To "who is the nurse?", being there is no answer.
        is_bare = query.grounded.is_presence and query.plan.asks != "whether"
        return is_bare and bool(doubted) and not query.matches[0].support
    is_one = noun(subject.name) == subject.name.lower()
    is_several = is_one and len({entity.id for entity in doubted}) > 1
    is_known = query.plan.asks != "whether" and any(e.label != "person" for e in doubted)
    return is_several or is_known
