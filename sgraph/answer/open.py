"""Answers to open questions, taken from the graph's own words so that none is invented."""

from collections import defaultdict
from collections.abc import Sequence

from sgraph.answer import timing
from sgraph.answer.computed import Held, holding
from sgraph.answer.inquiry import Candidate, Inquiry, Moment, best_readings, evidence, grounded, log
from sgraph.answer.retrieval import MATCH, PREDICATE, SUBJECT, Reading, names_predicate
from sgraph.answer.threads import Thread
from sgraph.graph import Entity
from sgraph.language.terms import KIND, Term, kind_of, terms

_PLACING = frozenset(("on", "in", "at", "near", "under", "behind", "above", "in front of", "by"))
# These say where things are, which is not what anyone is doing.
_BACKGROUND = _PLACING | {"present", "touch", "approach", "wear"}
_MOST, _MOST_ACTIONS = 6, 3


def open_candidates(inquiry: Inquiry) -> list[Candidate]:
    """What the graph offers in reply, best first."""
    intent = inquiry.intent
    telling = [r for r in grounded(inquiry.readings, intent.focus) if _reply(inquiry, r)]
    readings = best_readings(telling, intent.focus)
    held = holding(inquiry, readings)
    if "action" in intent.marks or not intent.focus:
        held = [pair for pair in held if not _is_background(pair[0].thread)] or held
    groups: dict[str, Held] = defaultdict(list)
    for reading, moments in held:
        groups[_reply(inquiry, reading)].append((reading, moments))
    if not groups:
        return []

    moments_of = {text: [m for _, found in group for m in found] for text, group in groups.items()}
    gaps = {text: min(m.gap_s for m in moments) for text, moments in moments_of.items()}
    if intent.order:
        pools = [[m.occurrence for m in moments] for moments in moments_of.values()]
        places = dict(zip(groups, timing.ranks(intent.order, pools, inquiry.span), strict=True))
    else:
        places = {text: int(gap_s > min(gaps.values())) for text, gap_s in gaps.items()}
    candidates = []
    for text, group in groups.items():
        if places[text] == 0:
            reading, moment = _best_moment(inquiry, group)
            shown = moments_of[text] if intent.order in ("most", "least", "longest") else [moment]
            score = log(moment.occurrence.confidence) + log(
                timing.presence(moment.occurrence, inquiry.span)
            )
            candidates.append(Candidate(text, score, evidence(reading, shown)))
    most = _MOST_ACTIONS if "action" in intent.marks else _MOST
    return sorted(_without_repeats(candidates), key=lambda c: -c.score)[:most]


def _best_moment(inquiry: Inquiry, group: Held) -> tuple[Reading, Moment]:
    pairs = [(reading, moment) for reading, moments in group for moment in moments]
    picked = timing.pick(inquiry.intent.order, [m.occurrence for _, m in pairs], inquiry.span)
    pairs = [pair for pair in pairs if pair[1].occurrence in picked[:100]] or pairs
    return min(pairs, key=lambda pair: (pair[1].gap_s, -pair[1].occurrence.confidence))


def _without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """ "Lying on the floor" says all that "lying" does, and is as sure as the surer of the two."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda c: -c.score)[: 4 * _MOST]:
        for index, other in enumerate(kept):
            short, long = sorted((candidate, other), key=lambda c: len(c.text or ""))
            if f"{long.text} ".startswith(f"{short.text} "):
                kept[index] = Candidate(long.text, other.score, long.evidence + short.evidence)
                break
        else:
            kept.append(candidate)
    return kept


def _reply(inquiry: Inquiry, reading: Reading) -> str:
    """The part of a thread that the question does not already say; empty if there is none."""
    intent, thread = inquiry.intent, reading.thread
    subject, predicate, target = (_is_named(reading, slot, intent.focus) for slot in range(3))
    verb = thread.predicate.replace("_", " ")
    if thread.is_attribute:
        return (
            thread.object.label
            if thread.object and predicate and not target and intent.asks == "what"
            else ""
        )
    thing = thread.object and _name(thread.object, inquiry)
    if intent.asks == "who":
        people = [
            e
            for e in (thread.subject, thread.object)
            if e
            and not (
                subject and e is thread.subject and thread.object and _is_person(thread.object)
            )
        ]
        named = [e for e in people if _is_person(e)] or ([] if subject else [thread.subject])
        return _name(named[0], inquiry) if named else ""
    if intent.asks == "where":
        if not intent.focus:
            return thread.subject.label if kind_of(_sense(thread.subject.label)) == "place" else ""
        placing = [term.senses[0] for term in terms(verb) if term.senses[0] in _PLACING]
        return f"{placing[-1]} the {thing}" if placing and thing and not target else ""
    if predicate and "action" not in intent.marks and not (subject and target):
        if thing and not target:
            return thing
        if not subject and intent.focus:
            return _name(thread.subject, inquiry)
        # A whole action may be one predicate, as in "holding a cup".
        return (
            verb
            if not thing
            and len(terms(verb)) > 1
            and any(t.is_thing and t not in intent.focus for t in terms(verb))
            else ""
        )
    if "action" not in intent.marks and intent.focus:
        if not subject and reading.slots[SUBJECT].max() >= MATCH:  # "Which room is it?"
            return _name(thread.subject, inquiry)
        if not predicate and any(t.senses[0] in _PLACING for t in intent.focus) and target:
            return ""  # "What is on the table?" is not answered by who sits at it.
        if not any(term.is_person for term in intent.focus):
            return ""
    if (
        subject
        and reading.slots[PREDICATE].max(initial=0) > KIND
        and (target or not thing)
        and predicate
    ):
        return ""
    action = f"{verb} the {thing}" if thing else verb
    return action if subject else f"{_name(thread.subject, inquiry)} {action}"


def _is_named(reading: Reading, slot: int, focus: Sequence[Term]) -> bool:
    """Whether the question says a slot. "Which vehicle" does not say car: it asks for it."""
    thread = reading.thread
    if slot == PREDICATE:
        return names_predicate(thread, reading.slots, focus)
    entity = thread.subject if slot == SUBJECT else thread.object
    kind = kind_of(_sense(entity.label)) if entity else None
    return any(
        cover >= MATCH and (term.is_person or kind not in term.senses or cover == 1)
        for cover, term in zip(reading.slots[slot], focus, strict=True)
    )


def _name(entity: Entity, inquiry: Inquiry) -> str:
    """The label, and for one of several people, what tells them apart."""
    label = entity.label.replace("_", " ")
    if _is_person(entity) and inquiry.labels[entity.label] > 1:
        details = ", ".join(entity.attributes.values())
        return f"{entity.id} ({details})" if details else entity.id
    return label


def _is_person(entity: Entity) -> bool:
    return any(term.is_person for term in terms(entity.label))


def _is_background(thread: Thread) -> bool:
    return _sense(thread.predicate) in _BACKGROUND


def _sense(text: str) -> str:
    return next((term.senses[0] for term in terms(text)), text)
