"""Changes of state are actions: not holding, then holding, is "took"."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from sgraph.graph import POSTURES, Fact, Window, statement
from sgraph.models.profiles import LIKELY, Candidate, Profile, log_odds

_HALF_ACTION_S = 0.5
# The state must have been visibly absent for this long, or it was only out of sight.
_CLEAR_S = 0.9
_IN_VIEW_S = 0.4
_TRANSITIONS = {
    ("sitting", "standing"): "standing up",
    ("sitting", "walking"): "standing up",
    ("lying", "standing"): "standing up",
    ("lying", "walking"): "standing up",
    ("closed", "open"): "opening",
    ("open", "closed"): "closing",
}


def transitions(facts: Sequence[Fact], labels: dict[str, str], profile: Profile) -> Iterator[Fact]:
    """A state that begins is as often a thing coming into view as a thing being taken."""
    by_subject: dict[str, list[Fact]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: fact.start_s):
        by_subject[fact.subject].append(fact)
    for own in by_subject.values():
        for kind, found in (("handling", _handling(own)), ("change", _changes(own))):
            for fact in found:
                evidence, window = (
                    {"given": log_odds(fact.confidence)},
                    Window(fact.start_s, fact.end_s),
                )
                confidence = profile.confidence(
                    Candidate(kind, evidence, statement(fact, labels), window)
                )
                if confidence >= LIKELY:
                    yield fact.model_copy(update={"confidence": confidence})


def footing(facts: Sequence[Fact], labels: Mapping[str, str]) -> list[Fact]:
    """Whoever is upright is on the ground. That is worth a fact once something else is on it."""
    ends = (
        f.object if f.predicate == "on" else f.subject
        for f in facts
        if f.predicate in ("on", "wet")
    )
    ground = next((end for end in ends if end and labels[end] in ("floor", "road")), None)
    placed = {
        f.subject
        for f in facts
        if f.object == ground and f.predicate in ("standing on", "walking on")
    }
    return [
        fact.model_copy(
            update={"predicate": f"{fact.predicate} on", "object": ground, "phrase": None}
        )
        for fact in facts
        if ground and fact.predicate in ("standing", "walking") and fact.subject not in placed
    ]


def _handling(facts: list[Fact]) -> Iterator[Fact]:
    posed = [fact for fact in facts if fact.predicate in POSTURES]
    # The times at which the subject comes into and goes out of view.
    edges_s = {fact.start_s for fact in posed} ^ {fact.end_s for fact in posed}
    edges_s |= {fact.start_s for fact in posed[:1]}  # In a still picture the two cancel out.

    def in_full_view(time_s: float) -> bool:
        return all(abs(time_s - edge_s) >= _IN_VIEW_S for edge_s in edges_s)

    held: dict[str | None, list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.predicate == "holding" and fact.object and posed:
            held[fact.object].append(fact)
    for spells in held.values():
        for before, spell, after in zip([None, *spells], spells, [*spells[1:], None], strict=False):
            if in_full_view(spell.start_s) and not (
                before and spell.start_s - before.end_s <= 2 * _CLEAR_S
            ):
                yield _action(spell, "took", spell.start_s, spell.confidence, posed)
            if in_full_view(spell.end_s) and not (
                after and after.start_s - spell.end_s <= 2 * _CLEAR_S
            ):
                yield _action(spell, "put down", spell.end_s, spell.confidence, posed)


def _changes(facts: list[Fact]) -> Iterator[Fact]:
    known = {state for pair in _TRANSITIONS for state in pair}
    states = [fact for fact in facts if fact.predicate in known and not fact.object]
    for before, after in pairwise(states):
        action = _TRANSITIONS.get((before.predicate, after.predicate))
        if action and before.end_s == after.start_s:
            yield _action(
                after, action, after.start_s, min(before.confidence, after.confidence), states
            )


def _action(
    state: Fact, predicate: str, time_s: float, confidence: float, bounds: list[Fact]
) -> Fact:
    return Fact(
        subject=state.subject,
        predicate=predicate,
        object=state.object,
        start_s=round(max(time_s - _HALF_ACTION_S, min(bounds[0].start_s, time_s)), 3),
        end_s=round(min(time_s + _HALF_ACTION_S, max(bounds[-1].end_s, time_s)), 3),
        confidence=confidence,
    )
