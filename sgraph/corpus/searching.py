"""Moments across the corpus, found by the meaning of their facts or the look of their keyframes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sgraph.answer.types import CitedKeyframe
from sgraph.corpus import matching
from sgraph.corpus.lookup import references
from sgraph.corpus.results import Moment
from sgraph.corpus.scope import EVERYTHING, Scope
from sgraph.errors import NotFoundError, UsageError
from sgraph.events.dismissed import dismissed_facts
from sgraph.graph import SEEN, Clip, Entity, Event, Fact, Statement, Window, statement
from sgraph.graph.times import clock_time
from sgraph.graph.types import named_ids
from sgraph.language.coverage import MATCH, cover, share
from sgraph.language.meaning import colours
from sgraph.language.terms import terms
from sgraph.models.embedder import similarity
from sgraph.models.vision.texts import is_comparable
from sgraph.store import Store
from sgraph.textfile import storable

_SHORTLIST = 200
_STATEMENTS = 30
# A statement below the least score, or this far below the best one, is another matter.
_LEAST, _SPREAD = 0.5, 0.25
_WORDS_SHARE = 0.7
# Several keyframes, of the frame and of those in it, may show one moment.
_KEYFRAMES_A_RESULT = 20

_Found = Fact | Event | CitedKeyframe


class _Hit(NamedTuple):
    score: float
    clip_id: str
    found: _Found


def search(store: Store, text: str, limit: int, scope: Scope) -> list[Moment]:
    if not terms(text):
        raise UsageError(
            'there is nothing to search for; try words such as "someone lying on the floor"'
        )
    _check(limit)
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

    matches = matching.by_text(store, windows, storable(text), _KEYFRAMES_A_RESULT * limit)
    pictured = _undismissed(text, [*map(_pictured, matches)], judged)
    known, each = [*hits([*standing, *read]), *pictured], 5 * limit
    has_colours = _colour_check(store, text)
    while True:
        fetched = store.facts_like(list(scores), clip_ids=whole, limit=each)
        best = _best_apart([*known, *hits(fetched)], limit, has_colours)
        # Repeats and dismissed facts take up room, so facts that are left could still belong.
        counts = Counter(words for _, words, _ in fetched)
        last = {words: fact.confidence for _, words, fact in fetched if counts[words] == each}
        to_beat = best[-1].score if len(best) == limit else 0
        if not any(c >= SEEN and scores[s] * _sureness(c) > to_beat for s, c in last.items()):
            break
        each *= 8
    names = references(clips)
    return [_moment(hit, names, pictured) for hit in best]


def similar(
    store: Store, clip: Clip, time_s: float, entity: str | None, limit: int, scope: Scope
) -> list[Moment]:
    """Moments that look like a clip's frame at some time, or like one entity in it."""
    _check(limit)
    if not 0 <= time_s <= clip.duration_s:
        raise UsageError(f"{clip.name} is {clip.duration_s:g} s long; give a time within that")
    instant = Window(time_s, time_s)
    own = [k for k in store.keyframes(clip.id, instant) if is_comparable(k.embedding)]
    if not (own := [keyframe for keyframe in own if keyframe.entity == entity]):
        raise NotFoundError(
            f"{clip.name} has no keyframe of {entity!r} at {clock_time(time_s)}; give the id of "
            "someone in view then, or no entity for the whole frame"
            if entity
            else f"{clip.name} has no keyframe at {clock_time(time_s)}; ingest its video again"
        )
    source, clips = max(own, key=lambda keyframe: keyframe.time_s), store.clips()
    windows = {each.id: scope.window(each) for each in scope.clips(clips)}
    matches = matching.by_keyframe(store, windows, source, _KEYFRAMES_A_RESULT * limit)
    others = (_pictured(m) for m in matches if (m.clip_id, m.keyframe) != (clip.id, source))
    names = references(clips)
    return [_moment(hit, names, ()) for hit in _best_apart(others, limit)]


def _check(limit: int) -> None:
    if limit < 1:
        raise UsageError(f"the limit must be at least 1, not {limit}")


def _pictured(match: matching.Match) -> _Hit:
    return _Hit(match.score, match.clip_id, CitedKeyframe.of(match.keyframe))


def _undismissed(text: str, hits: list[_Hit], judged: dict[str, list[Event]]) -> list[_Hit]:
    """A dismissed fall is not found by its picture either, though a red car beside it is."""

    def is_dismissed(hit: _Hit, event: Event) -> bool:
        is_then = event.verdict == "dismissed" and _overlap(hit.found, event)
        return is_then and bool(_rank(text, [_statement(event)]))

    return [hit for hit in hits if not any(is_dismissed(hit, e) for e in judged[hit.clip_id])]


def _moment(hit: _Hit, names: dict[str, str], pictured: Iterable[_Hit]) -> Moment:
    score, clip_id, found = hit
    evidence: tuple[Fact, ...] = ()
    if isinstance(found, CitedKeyframe):
        keyframes = [found]
    else:
        evidence = found.evidence if isinstance(found, Event) else (found,)
        about = {None, *named_ids(evidence)}
        alike = (p.found for p in pictured if p.clip_id == clip_id and _overlap(p.found, found))
        keyframes = [k for k in alike if isinstance(k, CitedKeyframe) and k.entity in about]
    return Moment(
        clip=names[clip_id],
        start_s=found.start_s,
        end_s=found.end_s,
        score=round(score, 3),
        evidence=evidence,
        keyframes=tuple(keyframes[:1]),
    )


def _overlap(one: _Found, other: _Found) -> bool:
    return one.start_s <= other.end_s and other.start_s <= one.end_s


def _seen(store: Store, clip_id: str, window: Window) -> list[tuple[str, Statement, Fact]]:
    graph = store.read(clip_id, window, boxes=False)
    labels = graph.labels()
    return [(clip_id, statement(f, labels), f) for f in graph.facts if f.confidence >= SEEN]


def _colour_check(store: Store, text: str) -> Callable[[_Hit], bool]:
    """A statement holds no colour, so "car present" fits "a red car" until its car is looked up.
    An unknown colour is granted only where the text also says what happens."""
    wanted = colours(text)
    has_verb = any(t.is_topic and not (t.is_thing or colours(t.senses[0])) for t in terms(text))

    @cache
    def entities(clip_id: str) -> dict[str, Entity]:
        graph = store.read(clip_id, Window(0, 0), boxes=False)
        return {entity.id: entity for entity in graph.entities}

    def agrees(hit: _Hit) -> bool:
        if not wanted or isinstance(found := hit.found, CitedKeyframe):
            return True
        ids = named_ids([found]) if isinstance(found, Fact) else found.participants
        parties = [entity for id in ids if (entity := entities(hit.clip_id).get(id))]
        said = [word for e in parties for word in (e.label, *e.attributes.values())]
        known = colours(" ".join([*said, found.predicate if isinstance(found, Fact) else ""]))
        return bool(wanted & known) or (has_verb and not known)

    return agrees


def _best_apart(
    hits: Iterable[_Hit], limit: int, keep: Callable[[_Hit], bool] = bool
) -> list[_Hit]:
    """The best hits to keep, less any that shares a moment of its clip with a better one."""
    best: list[_Hit] = []
    taken: dict[str, list[_Found]] = defaultdict(list)
    for hit in sorted(hits, key=lambda h: (-h.score, h.clip_id, h.found.start_s, h.found.end_s)):
        if not any(_overlap(hit.found, other) for other in taken[hit.clip_id]) and keep(hit):
            taken[hit.clip_id].append(hit.found)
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
        if scores[i] >= max(_LEAST, scores.max() - _SPREAD)
    ]
    return {statements[best[i]]: float(scores[i]) for i in ranked}


def _sureness(confidence: float) -> float:
    return float(confidence**0.3)
