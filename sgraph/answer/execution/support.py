"""What speaks for each choice: facts that fit the plan with the choice in its open slot, and, since
a model misnames what it sees, facts and guesses that are merely like it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sgraph.answer.execution import timing
from sgraph.answer.execution.query import Query
from sgraph.answer.grounding.patterns import Grounded
from sgraph.answer.grounding.places import POSTURES
from sgraph.answer.grounding.scene import SLACK_S
from sgraph.answer.grounding.slots import Match, evidence
from sgraph.answer.plan import Pattern, Thing
from sgraph.answer.planner import read_choices
from sgraph.answer.types import CitedKeyframe
from sgraph.graph import SEEN, Fact, Statement, Window
from sgraph.graph.occurrences import Occurrence
from sgraph.language.coverage import MATCH, cover, share
from sgraph.language.meaning import action, is_anything, is_pronoun
from sgraph.language.terms import Term, is_shipped, terms, words
from sgraph.models.embedder import Vectors, embedder, similarity

SURE = 6.0
"""Log-odds that nothing else overturns."""
# Weights of the log-odds, chosen on the tuning half of the Charades questions: for naming the
# same things, the same action and the same sentence, for a fact's confidence, and for fitting the
# pattern. A model is surer of things than of what is done with them, so the thing counts most.
_THING, _VERB, _SENTENCE, _CONFIDENCE, _EXACT = 6.0, 2.0, 3.0, 2.4, 1.5
_THING_FLOOR, _VERB_FLOOR, _VERB_AS_THING = 0.1, 0.02, 0.15
_WORD_FOR_WORD = _THING * math.log(1 + _THING_FLOOR) + _SENTENCE
# What a fact suggests of another action on its thing: that it changed hands, that it is handled,
# that someone is by it, and that it is merely there.
_CHANGED, _HANDLED, _NEARBY, _THERE = 0.6, 0.28, 0.08, 0.03
# Choices that the graph does not hold are about equally unlikely, however far each is from a fact.
UNSEEN, _BELOW_UNSEEN = -6.0, 0.1
# The cost of a long gap from the condition, in "after" and in "right after".
_FAR, _FAR_WHEN_DIRECT, _GAP_S = 0.5, 2.0, 5.0
# A choice whose likeness is within this of the best one's is taken to occur in the clip.
_OCCURS, _AS_LIKE = 3.0, 0.4
# "Nothing" scores like a fact that is somewhat short of being stated. "None of these" is wrong
# whenever one choice is even faintly there.
_NOTHING = {"none": -2.5, "neither": -2.5, "nothing": -0.5, "nobody": -0.5, "no one": -0.5}
_SHORTLIST = 12


class Weighed(NamedTuple):
    log_odds: list[float]
    evidence: list[tuple[Fact, ...]]
    is_decided: bool
    """The graph states the best choice, and does not merely lean to it."""
    is_visual: bool = False
    """Seeing a choice in a frame would speak for or against it."""
    keyframes: Sequence[tuple[CitedKeyframe, ...]] = ()
    """For each choice, once keyframes have been weighed too."""


class _Support(NamedTuple):
    score: float
    likeness: float
    is_stated: bool
    timed: timing.Timed


def nothing_score(choice: str) -> float | None:
    """The log-odds of "none of these", but None for "nothing but a cup"."""
    said = f" {' '.join(words(choice))} "
    names_more = any(is_shipped(t) and t.is_thing and not t.is_person for t in terms(choice))
    scores = (score for word, score in _NOTHING.items() if f" {word} " in said)
    return None if names_more else next(scores, None)


def filled(query: Query, choice: Pattern) -> Pattern:
    """The question's pattern, with a choice in the place of what it asks for."""
    pattern = query.pattern
    named = [
        t for t in choice.things() if t.details or not (is_anything(t.name) or is_pronoun(t.name))
    ]
    is_action = choice.predicate and not (pattern.predicate and query.plan.asks == "thing")
    filler = named[0] if named and not is_action else Thing()
    slots: dict[str, Any] = {"negated": False, "order": None}
    slots |= {key: filler for key, thing in pattern if isinstance(thing, Thing) and thing.asked}
    slots["links"] = tuple(
        k.model_copy(update={"thing": filler}) if k.thing.asked else k for k in pattern.links
    )
    if is_action or not any(thing.asked for thing in pattern.things()):
        slots |= {key: thing for key, thing in choice if thing in named}
        slots["links"] = (
            tuple(link for link in choice.links if link.thing in named) or slots["links"]
        )
    if is_action:
        stranded = [link.preposition for link in choice.links if link.thing not in named]
        slots |= {"predicate": " ".join([choice.predicate, *stranded]), "means": choice.means}
    return pattern.model_copy(update=slots)


def supported(query: Query, choices: Sequence[str]) -> Weighed:
    pattern, supports = query.pattern, _supports(query, choices)
    if pattern.at in ("start", "end") and not any(s.is_stated for found in supports for s in found):
        # None is so at the very edge, so the nearest to it is meant.
        order = {"at": None, "order": "first" if pattern.at == "start" else "last"}
        return supported(query.but(pattern.model_copy(update=order)), choices)
    raw = [found[0].score if found else UNSEEN for found in supports]
    scores = [max(score, UNSEEN + _BELOW_UNSEEN * (score - UNSEEN)) for score in raw]
    shown = [found[:1] for found in supports]
    if pattern.order and any(supports):
        least = max(found[0].likeness for found in supports if found) - _OCCURS
        held = [i for i, found in enumerate(supports) if found and found[0].likeness >= least]
        for i in held:
            shown[i] = [support for support in supports[i] if _is_like(support, supports[i][0])]
        groups = [[support.timed.match.occurrence for support in shown[i]] for i in held]
        places = dict(zip(held, timing.ranks(pattern.order, groups), strict=True))
        scores = [score - SURE * min(places.get(i, 2), 2) for i, score in enumerate(scores)]
    nothings = [*map(nothing_score, choices)]
    for i, (choice, score) in enumerate(zip(choices, nothings, strict=True)):
        if score is not None:
            is_sure = score > _NOTHING["none"] and pattern.predicate and _is_absent(query)
            scores[i], shown[i] = SURE if is_sure else score, []
        elif any(nothings) and not _is_own_merit(choice, shown[i]):
            scores[i] = min(scores[i], UNSEEN)
    stated = [any(support.is_stated for support in found) for found in shown]
    is_decided = stated.count(False) == 1 if pattern.negated else stated[int(np.argmax(scores))]
    facts = [evidence([support.timed.match for support in found]) for found in shown]
    return Weighed(
        [-s if pattern.negated else s for s in scores], facts, is_decided, is_visual=True
    )


def _is_absent(query: Query) -> bool:
    return not query.matches and query.absence().is_certain


def _is_own_merit(choice: str, found: Sequence[_Support]) -> bool:
    """To "what is on the table?", a cup on it half fits any choice, and must not beat "none"."""
    topics = [term for term in terms(choice) if term.is_topic]
    if not (found and topics) or found[0].is_stated:
        return True
    return bool(cover(topics, [found[0].timed.match.occurrence.statement]).max() >= MATCH)


def _supports(query: Query, choices: Sequence[str]) -> list[list[_Support]]:
    """For each choice, best first."""
    pattern = query.pattern
    said = [pattern.means or pattern.predicate, *(link.preposition for link in pattern.links)]
    focus = terms(" ".join([*said, *(thing.name for thing in pattern.things() if not thing.asked)]))
    wanted = [tuple(dict.fromkeys((*focus, *terms(choice)))) for choice in choices]
    shortlists = [_shortlist(query, each) for each in wanted]
    gists = {said: _gist(terms(str(said))) for shortlist in shortlists for said in shortlist}
    # One pass of the embedder for all choices takes half the time of one for each.
    embedder()([*map(_gist, wanted), *gists.values()])
    around, found = query.scene.occurrences(gists.__contains__, None, query.window), []
    for choice, each, odds in zip(read_choices(choices), wanted, shortlists, strict=True):
        sentences = similarity([_gist(each)], [gists[said] for said in odds])[0]
        odds = {s: odds[s] + _SENTENCE * float(x) for s, x in zip(odds, sentences, strict=True)}
        scored = _scored(query, Grounded(query.scene, filled(query, choice)), odds, around)
        found.append(sorted(scored, key=lambda support: -support.score))
    return found


def _shortlist(query: Query, wanted: Sequence[Term]) -> dict[Statement, float]:
    """The statements that come closest to some terms, with the log-odds that they say the same."""
    surest = query.scene.outline.statements
    statements = list(surest)
    covered = cover(wanted, statements) ** 2  # Squaring discounts loose likenesses.

    def part(is_thing: bool) -> Vectors:
        columns = [i for i, term in enumerate(wanted) if term.is_thing == is_thing]
        return share(covered[:, columns], [wanted[i] for i in columns])

    thing, verb = part(True), part(False)
    if all(term.is_person for term in wanted if term.is_thing):
        thing *= verb**_VERB_AS_THING  # "Sneezing" names no thing, and must not win by default.
    else:
        posed = any(term.senses[0] in POSTURES for term in wanted)
        verb = np.maximum(verb, [_hint(said, posed) * (surest[said] < 1) for said in statements])
    odds = _THING * np.log(_THING_FLOOR + thing) + _VERB * np.log(_VERB_FLOOR + verb)
    ranked = np.argsort(
        -odds - _CONFIDENCE * np.array([*map(_log, surest.values())]), kind="stable"
    )
    return {statements[i]: float(odds[i]) for i in ranked[:_SHORTLIST]}


def _hint(said: Statement, posed: bool) -> float:
    """How far a fact that was seen, not given, suggests some other action on its thing. A model
    that sees a phone held has often missed that it is being played with."""
    verb = action(said.predicate)
    if said.object is None or not verb.verb:
        return _NEARBY if verb.link == "near" else _THERE
    hints = dict.fromkeys(POSTURES, _NEARBY) | dict.fromkeys(("take", "put down"), _CHANGED)
    return 0 if posed else hints.get(verb.name, _HANDLED)


def _scored(
    query: Query, grounded: Grounded, odds: dict[Statement, float], around: Sequence[Occurrence]
) -> Iterator[_Support]:
    window, subject = timing.edge(query.pattern.at, query.window), grounded.subject
    likes = []
    if not grounded.is_presence or query.plan.asks == "thing":
        # People are told apart by looks, which no statement holds.
        least = _WORD_FOR_WORD - 2 * _EXACT * (not subject.thing.details)
        for match in (m for m in grounded.matches(window, loosely=False) if not m.doubts):
            likeness = max(odds.get(match.occurrence.statement, least), least)
            likes.append(
                (
                    match,
                    likeness - len(words(" ".join(match.unchecked))) / 8,
                    match.occurrence.confidence >= SEEN,
                )
            )
    for o in (o for o in around if o.statement in odds):
        referent = subject.filled_by(o.subject)
        is_doer = (referent and not referent.doubts) or (
            subject.referents == {} and not subject.thing.details
        )
        is_another = not is_doer and action(o.predicate).name != "present"
        likes.append((Match(o), odds[o.statement] - _OCCURS * is_another, False))
    far = _FAR_WHEN_DIRECT if query.plan.directly else _FAR
    for match, likeness, is_exact in likes:
        if (o := match.occurrence).overlaps(window):
            timed, likeness = (
                timing.place(match, query.anchors, grounded),
                likeness + _EXACT * is_exact,
            )
            score = (
                likeness
                + _CONFIDENCE * _log(o.confidence)
                + _log(timed.fit * _belonging(o, window))
            )
            score -= far * timed.gap_s / (timed.gap_s + _GAP_S)
            yield _Support(score, likeness, is_exact and timed.fit >= timing.HOLDS, timed)


def _belonging(o: Occurrence, window: Window) -> float:
    """How much an occurrence belongs to a window: less when only its head or tail is in it."""
    began_before = o.start_s < window.start_s - SLACK_S
    weight, scale_s = 0.8 if began_before else 1.0, min(3 * SLACK_S, window.end_s - window.start_s)
    if scale_s and (began_before or (o.end_s >= window.end_s and o.start_s > window.start_s)):
        weight *= 1 - 0.9 * math.exp((max(o.start_s, window.start_s) - o.end_s) / scale_s)
    return weight


def _is_like(support: _Support, best: _Support) -> bool:
    """A faint guess at a thing does not date it, beside a sighting that is twice as sure."""
    ours, theirs = support.timed, best.timed
    is_as_sure = ours.match.occurrence.confidence >= theirs.match.occurrence.confidence / 2
    return (
        support.likeness >= best.likeness - _AS_LIKE and is_as_sure and ours.fit >= theirs.fit / 2
    )


def _gist(said: Sequence[Term]) -> str:
    return " ".join(term.senses[0] for term in said if not term.is_person)


def _log(probability: float) -> float:
    return math.log(max(probability, 1e-3))
