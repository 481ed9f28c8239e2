"""Moments across the corpus, found by the meaning of their facts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sgraph.corpus.lookup import references
from sgraph.corpus.results import Moment
from sgraph.corpus.scope import EVERYTHING, Scope
from sgraph.errors import UsageError
from sgraph.events.dismissed import dismissed_facts
from sgraph.graph import SEEN, Event, Fact, Statement, Window, statement
from sgraph.language.coverage import MATCH, cover, share
from sgraph.language.terms import terms
from sgraph.models.embedder import similarity
from sgraph.store import Store

_SHORTLIST = 200
_STATEMENTS = 30
# A statement this far below the best one is another matter.
_SPREAD = 0.25
_WORDS_SHARE = 0.7


class _Hit(NamedTuple):
    score: float
    clip_id: str
    found: Fact | Event


def search(store: Store, text: str, limit: int, scope: Scope) -> list[Moment]:
    if not terms(text):
        raise UsageError(
            'there is nothing to search for; try words such as "someone lying on the floor"'
        )
    if limit < 1:
        raise UsageError(f"the limit must be at least 1, not {limit}")
    clips = store.clips()
    in_scope = {clip.id: clip for clip in scope.clips(clips)}
    if not in_scope:
        return []
    events = [(clip, event) for clip, event in store.events() if clip.id in in_scope]
    judged = defaultdict(list)
    for clip, event in events:
        if event.verdict:
            judged[clip.id].append(event)
    standing = [
        (clip.id, _statement(e), e)
        for clip, e in events
        if e.verdict == "confirmed" or (e.verdict is None and e.confidence >= SEEN)
        if scope.holds(clip, e.start_s, e.end_s)
    ]
    # The store narrows by clip. The few clips that a time range cuts through are read here.
    windows = {clip_id: scope.window(clip) for clip_id, clip in in_scope.items()}
    cut = {i: w for i, w in windows.items() if w.start_s > 0 or w.end_s < in_scope[i].duration_s}
    whole = None if scope == EVERYTHING else [i for i in in_scope if i not in cut]
    read = [match for i, window in cut.items() for match in _seen(store, i, window)]
    others = dict.fromkeys(words for _, words, _ in (*standing, *read))
    scores = _rank(
        text, list(dict.fromkeys([*store.statements(clip_ids=whole, min_confidence=SEEN), *others]))
    )

    def hits(matches: Iterable[tuple[str, Statement, Fact | Event]]) -> list[_Hit]:
        return [
            _Hit(scores[words] * _sureness(found.confidence), clip_id, found)
            for clip_id, words, found in matches
            if words in scores
            if isinstance(found, Event)
            or (found.confidence >= SEEN and not dismissed_facts([found], judged[clip_id]))
        ]

    known, each = hits([*standing, *read]), 5 * limit
    while True:
        fetched = store.facts_like(list(scores), clip_ids=whole, limit=each)
        best = _best_apart([*known, *hits(fetched)], limit)
        # Repeats and dismissed facts take up room, so facts that are left could still belong.
        counts = Counter(words for _, words, _ in fetched)
        last = {words: fact.confidence for _, words, fact in fetched if counts[words] == each}
        to_beat = best[-1].score if len(best) == limit else 0
        if not any(c >= SEEN and scores[s] * _sureness(c) > to_beat for s, c in last.items()):
            break
        each *= 8
    names = references(clips)
    return [
        Moment(
            clip=names[clip_id],
            start_s=found.start_s,
            end_s=found.end_s,
            score=round(score, 3),
            evidence=found.evidence if isinstance(found, Event) else (found,),
        )
        for score, clip_id, found in best
    ]


def _seen(store: Store, clip_id: str, window: Window) -> list[tuple[str, Statement, Fact]]:
    graph = store.read(clip_id, window, boxes=False)
    labels = graph.labels()
    return [(clip_id, statement(f, labels), f) for f in graph.facts if f.confidence >= SEEN]


def _best_apart(hits: Iterable[_Hit], limit: int) -> list[_Hit]:
    """The best hits, less any that shares a moment of its clip with a better one."""
    best: list[_Hit] = []
    taken: dict[str, list[Fact | Event]] = defaultdict(list)
    for hit in sorted(hits, key=lambda h: (-h.score, h.clip_id, h.found.start_s, h.found.end_s)):
        found = hit.found
        if not any(
            t.start_s <= found.end_s and found.start_s <= t.end_s for t in taken[hit.clip_id]
        ):
            taken[hit.clip_id].append(found)
            best.append(hit)
            if len(best) == limit:
                break
    return best


def _statement(event: Event) -> Statement:
    """Ids stand in for labels, which would take reading every clip."""
    first, second, *_ = (*(re.sub(r"[\W_]*\d+$", "", id) for id in event.participants), "", "")
    return Statement(first, event.kind, second or None)


def _rank(text: str, statements: Sequence[Statement]) -> dict[Statement, float]:
    """Words matched one by one find the candidates; whole sentences put them in order."""
    wanted = terms(text)
    covered = share(cover(wanted, statements), wanted)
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
