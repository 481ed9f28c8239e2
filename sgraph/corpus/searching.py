"""Moments across the corpus, found by the meaning of their facts."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sgraph.answer.inquiry import coverage
from sgraph.answer.retrieval import MATCH, Index
from sgraph.answer.threads import Thread
from sgraph.corpus.lookup import references
from sgraph.corpus.results import Moment
from sgraph.corpus.scope import EVERYTHING, Scope
from sgraph.errors import UsageError
from sgraph.graph import Entity, Event, Fact, Statement
from sgraph.language.terms import terms
from sgraph.models.embedder import similarity
from sgraph.store import Store

_SHORTLIST = 200
_STATEMENTS = 30
# A statement this far below the best one is another matter.
_SPREAD = 0.25
_WORDS_SHARE = 0.7


def search(store: Store, text: str, limit: int, scope: Scope) -> list[Moment]:
    if not terms(text):
        raise UsageError(
            'there is nothing to search for; try words such as "someone lying on the floor"'
        )
    clips = store.clips()
    in_scope = {clip.id: clip for clip in scope.clips(clips)}
    if not in_scope:
        return []
    events = [(clip, e) for clip, e in store.events() if e.verdict != "dismissed"]
    said = {event.id: _statement(event) for _, event in events}
    scores = _rank(text, [*store.statements(), *dict.fromkeys(said.values())])
    hits: list[tuple[float, str, float, float, tuple[Fact, ...]]] = [
        (scores[said[e.id]] * _sureness(e.confidence), clip.id, e.start_s, e.end_s, e.evidence)
        for clip, e in events
        if said[e.id] in scores
    ]
    clip_ids = None if scope == EVERYTHING else list(in_scope)
    # Facts outside a time range are dropped only below, so fetch generously then.
    each = 100 * limit if scope.since or scope.until else 5 * limit
    for clip_id, statement, fact in store.facts_like(list(scores), clip_ids=clip_ids, limit=each):
        hits.append(
            (
                scores[statement] * _sureness(fact.confidence),
                clip_id,
                fact.start_s,
                fact.end_s,
                (fact,),
            )
        )

    names = references(clips)
    found: dict[str, list[Moment]] = defaultdict(list)
    moments = []
    for score, clip_id, start_s, end_s, evidence in sorted(hits, key=lambda h: (-h[0], *h[1:4])):
        repeats = any(m.start_s <= end_s and start_s <= m.end_s for m in found[clip_id])
        if not repeats and clip_id in in_scope and scope.holds(in_scope[clip_id], start_s, end_s):
            moments.append(
                Moment(
                    clip=names[clip_id],
                    start_s=start_s,
                    end_s=end_s,
                    score=round(score, 3),
                    evidence=evidence,
                )
            )
            found[clip_id].append(moments[-1])
            if len(moments) == limit:
                break
    return moments


def _statement(event: Event) -> Statement:
    """Ids stand in for labels, which would take reading every clip."""
    first, second, *_ = (*(re.sub(r"[\W_]*\d+$", "", id) for id in event.participants), "", "")
    return Statement(first, event.kind, second or None)


def _rank(text: str, statements: Sequence[Statement]) -> dict[Statement, float]:
    """Words matched one by one find the candidates; whole sentences put them in order."""
    wanted = terms(text)
    labels = {label for s in statements for label in (s.subject or "-", s.object) if label}
    entities = {label: Entity(id=label, label=label) for label in labels}
    threads = [
        Thread(entities[s.subject or "-"], s.predicate, entities.get(s.object or ""), ())
        for s in statements
    ]
    covered = coverage(Index(threads).slots(wanted).max(axis=1), wanted)
    best = [
        i for i in np.argsort(-covered, kind="stable")[:_SHORTLIST] if covered[i] >= MATCH * 0.8
    ]
    senses = similarity([text], [str(statements[i]) for i in best])[0]
    scores = _WORDS_SHARE * covered[best] + (1 - _WORDS_SHARE) * senses
    ranked = [
        i
        for i in np.argsort(-scores, kind="stable")[:_STATEMENTS]
        if scores[i] >= scores.max() - _SPREAD
    ]
    return {statements[best[i]]: float(scores[i]) for i in ranked}


def _sureness(confidence: float) -> float:
    return float(confidence**0.3)
