"""Yes or no, this or that, before or after."""

import math
from collections.abc import Sequence

from sgraph.answer import wording
from sgraph.answer.execution import times, timing
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.execution.timing import spans
from sgraph.answer.grounding.slots import evidence, stated
from sgraph.answer.plan import Bounds, Pattern, Thing
from sgraph.graph.times import clip_time
from sgraph.language.meaning import action, is_person, is_pronoun, noun
from sgraph.language.terms import words


def whether(query: Query) -> Finding:
    """With alternatives, one yes is enough, but a no must hold for all."""
    found = [_holds(side) for side in (query, *map(query.but, query.plan.alternatives))]
    return min(found, key=lambda each: 1 if not each.text else 2 * each.text.startswith("no"))


def _holds(query: Query) -> Finding:
    pattern, matches = query.pattern, query.matches
    yes, no = ("no", "yes") if pattern.negated else ("yes", "no")
    if not matches:
        return query.nothing(None if query.grounded.is_presence and pattern.phase else no)
    shown = max(
        (m.occurrence for m in matches), key=lambda o: (o.confidence >= 0.5, len(o.parties))
    )
    said = wording.clause(query.scene, shown, ongoing=True)
    if doubts := _doubts(query):
        reason = f"{said}, but nothing confirms {wording.quoted(doubts)}"
        return Finding(None, evidence=evidence(matches), unchecked=doubts, reason=reason)
    if pattern.amount:
        return _within(query, pattern.amount, yes, no)
    if pattern.at == "always" and (pause := query.first_break(shown.subject)):
        return query.says(
            f"{no}, not from {clip_time(pause.start_s)} to {clip_time(pause.end_s)}", matches
        )
    is_sequel = any(anchor.relation == "after" for anchor in query.anchors)
    shown = shown.within(query.windows()[0]) if is_sequel else shown
    return query.says(f"{yes}, {said} {wording.time(shown)}", matches)


def _doubts(query: Query) -> tuple[str, ...]:
    match, subject = query.matches[0], query.pattern.subject
    if not query.grounded.is_presence:
        return (*match.doubts, *query.plan.unread)
    # Of what is merely there, all that is asked is what could not be checked.
    vague = [
        s.said for s in query.grounded.slots if noun(s.thing.name) in ("room", "scene", "place")
    ]
    said = action(query.pattern.predicate)
    rest = [query.pattern.predicate] if said.rest or said.link else []
    kin = [f"{subject.owner}'s"] if subject.owner and is_person(subject.name) else []
    return tuple(w for w in (*match.unchecked, *query.plan.unread, *kin, *rest) if w not in vague)


def _within(query: Query, bounds: Bounds, yes: str, no: str) -> Finding:
    grounded, found, is_cut = query.grounded, spans(query.matches), False
    if bounds.of == "seconds":
        is_moment = grounded.verb.name in ("enter", "leave", "stand up", "help", "fall", "approach")
        measured = times.gap(query) if is_moment else times.duration(query)
        if measured.text is None:
            return measured
        amount, text = measured.values[0], measured.text + " later" * is_moment
        is_cut = "is lost" in text
    else:
        is_of_object = grounded.slots and (
            is_pronoun(query.pattern.subject.name) or len(grounded.subject.entities) == 1
        )
        slot = grounded.slots[0] if is_of_object else grounded.subject
        parties = {e.id for m in query.matches for e in m.occurrence.parties if slot.filled_by(e)}
        amount = len(parties if bounds.of == "things" else found)
        text = f"the count is {amount}"
    most = math.inf if bounds.most is None else bounds.most
    if is_cut and amount <= most and (amount < bounds.least or most < math.inf):
        return Finding(None, evidence=evidence(query.matches), reason=f"it lasts {text}")
    return query.says(f"{yes if bounds.least <= amount <= most else no}, {text}", query.matches)


def either(query: Query) -> Finding:
    sides = [query, *map(query.but, query.plan.alternatives)]
    texts = [
        _difference(side.pattern, [s.pattern for s in sides if s is not side]) for side in sides
    ]
    # A side does not hold if what sets it apart is just what could not be checked.
    held = [
        (side, text)
        for side, text in zip(sides, texts, strict=True)
        if text
        and side.matches
        and not any(
            set(words(w)) <= set(words(text))
            for w in side.matches[0].doubts or side.matches[0].unchecked
        )
    ] or [
        (side, text)
        for side, text in zip(sides, texts, strict=True)
        if text and side.matches and query.pattern.order
    ]
    if not held:
        return Finding(None, reason="the graph shows neither")
    if order := next((side.pattern.order for side in sides if side.pattern.order), None):
        places = timing.ranks(order, [spans(side.matches) for side, _ in held])
        held = [pair for pair, place in zip(held, places, strict=True) if not place]
    return query.says(
        wording.listing(text for _, text in held), [m for side, _ in held for m in side.matches]
    )


def _difference(pattern: Pattern, rivals: Sequence[Pattern]) -> str:
    def named(thing: Thing | None) -> str:
        return " ".join([*thing.details, thing.name]) if thing else ""

    def parts(p: Pattern) -> list[str]:
        links = (f"{link.preposition} the {named(link.thing)}".strip() for link in p.links)
        return [named(p.subject), p.predicate, named(p.object), *links, p.manner]

    shared = {part for rival in rivals for part in parts(rival)}
    return " ".join(part for part in parts(pattern) if part and part not in shared)


def order(query: Query) -> Finding:
    ours = timing.least_granted(stated(query.everything))
    if not ours or not query.anchors:
        return query.nothing()
    own = evidence(ours)
    theirs = [m for m in query.anchors[0].matches if m.occurrence.facts[:1] != own[:1]]
    if not theirs:
        return Finding(None, reason="the graph does not tell the two apart")
    one, other = spans(ours)[0], spans(theirs)[0]
    word = (
        "at once"
        if one.start_s == other.start_s
        else "before"
        if one.start_s < other.start_s
        else "after"
    )
    first = wording.clause(query.scene, min(one, other, key=lambda o: o.start_s))
    return query.says(word if word == "at once" else f"{word}: {first} first", [*ours, *theirs])
