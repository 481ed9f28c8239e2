"""Yes or no, this or that, before or after."""

import math
from collections.abc import Sequence

from sgraph.answer import wording
from sgraph.answer.execution import timing
from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.execution.times import total_s
from sgraph.answer.execution.timing import spans
from sgraph.answer.grounding.scene import SLACK_S
from sgraph.answer.grounding.slots import evidence, stated
from sgraph.answer.plan import Pattern, Thing
from sgraph.graph.occurrences import gaps, sure
from sgraph.graph.times import clip_time, length
from sgraph.language.meaning import is_pronoun, noun
from sgraph.language.terms import words


def whether(query: Query) -> Finding:
    pattern, matches, grounded = query.pattern, query.matches, query.grounded
    yes, no = ("no", "yes") if pattern.negated else ("yes", "no")
    if not matches:
        return query.nothing(no)
    shown = max(
        (m.occurrence for m in matches), key=lambda o: (o.confidence >= 0.5, len(o.parties))
    )
    said, doubts = wording.clause(query.scene, shown, ongoing=True), matches[0].doubts
    if grounded.is_presence:  # All that is asked is what could not be checked.
        vague = [
            slot.said
            for slot in grounded.slots
            if noun(slot.thing.name) in ("room", "scene", "place")
        ]
        doubts = tuple(w for w in (*matches[0].unchecked, *query.plan.unread) if w not in vague)
        doubts += (f"{pattern.subject.owner}'s",) * (
            pattern.subject.name in query.scene.people and bool(pattern.subject.owner)
        )
    if doubts:
        reason = f"{said}, but nothing confirms {wording.quoted(doubts)}"
        return Finding(None, evidence=evidence(matches), unchecked=doubts, reason=reason)
    if bounds := pattern.amount:
        of_object = pattern.object and (
            is_pronoun(pattern.subject.name) or len(grounded.subject.entities) == 1
        )
        parties = {
            e.id
            for m in matches
            for e in m.occurrence.parties
            if (grounded.slots[0] if of_object else grounded.subject).filled_by(e)
        }
        amount = {
            "things": len(parties),
            "times": len(spans(matches)),
            "seconds": total_s(query, spans(matches)),
        }[bounds.of]
        holds = bounds.least <= amount <= (math.inf if bounds.most is None else bounds.most)
        total = length(amount) if bounds.of == "seconds" else amount
        return query.says(f"{yes if holds else no}, {total} in all", matches)
    if pattern.at == "always":
        seen = sure(query.scene.presence([shown.subject]))
        parts = (
            query.windows()
            if grounded.is_presence
            else [o.within(w).span for o in seen for w in query.windows()]
        )
        breaks = (gap for part in parts for gap in gaps(part, spans(matches)))
        if gap := next((gap for gap in breaks if gap.end_s - gap.start_s > 4 * SLACK_S), None):
            return query.says(
                f"{no}, not from {clip_time(gap.start_s)} to {clip_time(gap.end_s)}", matches
            )
    return query.says(f"{yes}, {said} {wording.time(shown)}", matches)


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
    theirs = query.anchors[0].matches
    one, other = spans(ours)[0], spans(theirs)[0]
    word = (
        "at once"
        if one.start_s == other.start_s
        else "before"
        if one.start_s < other.start_s
        else "after"
    )
    first = wording.clause(query.scene, min(one, other, key=lambda o: o.start_s))
    return query.says(word if word == "at once" else f"{word}: first {first}", [*ours, *theirs])
