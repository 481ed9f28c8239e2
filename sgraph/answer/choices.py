"""Weighing the choices of a multiple-choice question against the graph."""

from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from sgraph.answer import timing
from sgraph.answer.inquiry import Candidate, Inquiry, Moment, coverage, evidence, log
from sgraph.answer.nothing import rides_on_the_question, says_nothing, score_as_nothing
from sgraph.answer.retrieval import MATCH, SUBJECT, Reading
from sgraph.answer.threads import Thread
from sgraph.language.terms import Term, terms
from sgraph.models.embedder import Vectors, embedder, similarity

# Weights of the log-odds, chosen on the tuning half of the benchmark's questions: for naming the
# same things, the same action, the same sentence as a whole, and for a fact's own confidence.
# A model is surer of things than of what is done with them, so the thing counts most.
_THING, _VERB, _SENTENCE, _CONFIDENCE = 6.0, 2.0, 3.0, 2.4
_THING_FLOOR, _VERB_FLOOR = 0.1, 0.02
# What each suggests of another action on a thing: that it changed hands, that it is handled, that
# someone is by it, and that it is merely there.
_CHANGED, _HANDLED, _NEARBY, _THERE = 0.6, 0.28, 0.08, 0.03
# Choices that the graph does not hold are about equally unlikely, however far each is from a fact.
_UNSEEN, _BELOW_UNSEEN = -6.0, 0.1
# The cost of a long gap from the anchor, in "after" and in "right after".
_FAR, _FAR_WHEN_TIGHT, _GAP_S = 0.5, 2.0, 5.0
_EACH_PLACE = 5.0
# A choice whose match is within this of the best one's is taken to occur in the clip.
_OCCURS, _SAME_MATCH = 3.0, 0.4
# A faint guess at a thing does not date it, beside a sighting that is twice as sure.
_AS_SURE = 0.5
# For a description that fits the one who acts, over a choice that describes nobody.
_DESCRIBED = 2.0
_POSES = ("stand", "walk", "sit", "lie")
_SHORTLIST = 12
_VERB_AS_THING = 0.15


class _Support(NamedTuple):
    score: float
    match: float
    reading: Reading
    moment: Moment


class _Shortlist(NamedTuple):
    """The readings that come closest to a choice, and the gist of the choice and of each."""

    readings: list[Reading]
    matches: Vectors
    wanted: str
    stated: list[str]


def weigh_choices(inquiry: Inquiry, choices: Sequence[str]) -> list[Candidate]:
    """One candidate for each choice, in the same order."""
    if not inquiry.readings:
        return [Candidate(c, (score_as_nothing(c) or _UNSEEN) - _UNSEEN) for c in choices]
    focus = np.array([reading.cover for reading in inquiry.readings])
    surest = np.array(
        [log(max(o.confidence for o in r.thread.occurrences)) for r in inquiry.readings]
    )
    shortlists = [_shortlist(inquiry, terms(choice), focus, surest) for choice in choices]
    # One pass of the embedder for all choices takes half the time of one for each.
    embedder()([gist for listed in shortlists for gist in (listed.wanted, *listed.stated)])
    supports = [_supports(inquiry, listed) for listed in shortlists]
    scores = [max(found[0].score, _as_unseen(found[0].score)) for found in supports]
    shown = [found[:1] for found in supports]

    if order := inquiry.intent.order:
        best = max(found[0].match for found in supports)
        held = [i for i, found in enumerate(supports) if found[0].match >= best - _OCCURS]
        for i in held:
            shown[i] = [s for s in supports[i] if _is_like(s, supports[i][0])]
        groups = [[s.moment.occurrence for s in shown[i]] for i in held]
        places = dict(zip(held, timing.ranks(order, groups, inquiry.span), strict=True))
        scores = [s - _EACH_PLACE * min(places.get(i, 2), 2) for i, s in enumerate(scores)]
    if nothings := [i for i, choice in enumerate(choices) if says_nothing(choice)]:
        named = {i: terms(choice) for i, choice in enumerate(choices) if i not in nothings}
        for i, said in named.items():
            if rides_on_the_question(inquiry, said, supports[i][0].reading):
                scores[i] = min(scores[i], _as_unseen(scores[i]))
        # In "who came?" no word but the people can match, so a low score does not mean nobody.
        is_judged = any(term.is_topic for term in chain(inquiry.intent.focus, *named.values()))
        for i in nothings:
            scores[i], shown[i] = (is_judged and score_as_nothing(choices[i])) or min(scores), []
    sign = -1 if "negation" in inquiry.intent.marks else 1
    return [
        Candidate(
            choice, sign * score, tuple(f for s in found for f in evidence(s.reading, [s.moment]))
        )
        for choice, score, found in zip(choices, scores, shown, strict=True)
    ]


def _as_unseen(score: float) -> float:
    return _UNSEEN + _BELOW_UNSEEN * (score - _UNSEEN)


def _is_like(support: _Support, best: _Support) -> bool:
    same = support.match >= best.match - _SAME_MATCH
    sure = support.moment.occurrence.confidence >= _AS_SURE * best.moment.occurrence.confidence
    return same and sure and support.moment.fit >= best.moment.fit * timing.HOLDS


def _shortlist(
    inquiry: Inquiry, choice: Sequence[Term], focus: Vectors, surest: np.ndarray
) -> _Shortlist:
    slots, bonus = inquiry.index.slots(choice), np.zeros(len(focus), np.float32)
    if inquiry.describes_someone(choice):
        # A graph holds little of how people look, so a detail that it lacks is no reason to doubt.
        known = [t.is_person or slots[:, :, i].max() >= MATCH for i, t in enumerate(choice)]
        choice, slots = list(compress(choice, known)), slots[:, :, known]
        details = slots[:, SUBJECT, [term.is_topic for term in choice]]
        bonus[(details >= MATCH).any(axis=1)] = _DESCRIBED
    wanted = (*inquiry.intent.focus, *choice)
    matches = _matches(inquiry, wanted, np.hstack([focus, slots.max(axis=1)])) + bonus
    shortlist = np.argsort(-matches - _CONFIDENCE * surest, kind="stable")[:_SHORTLIST]
    readings = [inquiry.readings[index] for index in shortlist]
    stated = [_gist(terms(str(reading.thread.statement))) for reading in readings]
    return _Shortlist(readings, matches[shortlist], _gist(wanted), stated)


def _supports(inquiry: Inquiry, listed: _Shortlist) -> list[_Support]:
    """The moments that speak for a choice, best first."""
    matches = listed.matches + _SENTENCE * similarity([listed.wanted], listed.stated)[0]
    far = _FAR_WHEN_TIGHT if "tight" in inquiry.intent.marks else _FAR
    found = [
        _Support(
            float(match)
            + _CONFIDENCE * log(moment.occurrence.confidence)
            + log(moment.fit)
            + log(timing.presence(moment.occurrence, inquiry.span))
            - far * moment.gap_s / (moment.gap_s + _GAP_S),
            float(match),
            reading,
            moment,
        )
        for reading, match in zip(listed.readings, matches, strict=True)
        for moment in inquiry.moments(reading.thread)
    ]
    return sorted(found, key=lambda support: -support.score)


def _matches(inquiry: Inquiry, wanted: Sequence[Term], cover: Vectors) -> Vectors:
    """The log-odds that each thread says what is wanted. Squaring discounts loose likenesses."""
    things = [index for index, term in enumerate(wanted) if term.is_thing]
    verbs = [index for index, term in enumerate(wanted) if not term.is_thing]
    thing, verb = (
        coverage(cover[:, part] ** 2, [wanted[i] for i in part]) for part in (things, verbs)
    )
    if all(wanted[index].is_person for index in things):
        # "Sneezing" names no thing, and must not win by default.
        thing = thing * verb**_VERB_AS_THING
    else:
        posed = any(wanted[index].senses[0] in _POSES for index in verbs)
        verb = np.maximum(verb, [_hint(reading.thread, posed) for reading in inquiry.readings])
    return np.asarray(_THING * np.log(_THING_FLOOR + thing) + _VERB * np.log(_VERB_FLOOR + verb))


def _hint(thread: Thread, posed: bool) -> float:
    """How far a fact about a thing suggests some other action on it.

    A model that sees a phone held has often missed that it is being played with. A fact that is
    certain was given, not seen, and means only what it says.
    """
    verb = next((term.senses[0] for term in terms(thread.predicate)), "")
    if thread.occurrences[0].confidence == 1:
        return 0
    if thread.object is None or thread.is_attribute or verb == "on":
        return _THERE
    if verb == "near":
        return _NEARBY
    if posed:
        return 0
    return _NEARBY if verb in _POSES else _CHANGED if verb in ("take", "put down") else _HANDLED


def _gist(said: Sequence[Term]) -> str:
    return " ".join(term.senses[0] for term in said if not term.is_person)
