"""What led up to an event: chains of facts that reach a participant. Order in time, not cause."""

import math
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest

from sgraph.events.dismissed import without_dismissed
from sgraph.graph import POSTURES, SEEN, Event, Fact, Frozen, Graph, Window
from sgraph.graph.wording import account, display_names

MOST_LINKS = 3
_BEAM = 200
# Whatever is there this soon after a clip starts was there all along.
_ALL_ALONG_S = 1.0
_OLD = 0.15
# A fact that ended this long before the event counts a third as much.
_FADE_S = 4.0
# A cause may lie minutes back, so age only breaks ties.
_AGE_S = 1800.0
# What a participant does is weaker news than a change around them, and their bearing weaker still.
_OWN_DOING, _OWN_BEARING = 0.45, 0.1
_BEARINGS = (*POSTURES, "moving", "present")
# Being by something, or seeing it, joins two things less than contact does.
_LOOSE, _LOOSE_WORDS = 0.6, ("near", "next", "beside", "look", "watch", "behind", "in front", "by")
_EACH_LINK = 0.85
_LEAST_SCORE = 0.001


class Chain(Frozen):
    score: float
    facts: tuple[Fact, ...]
    """A connected path, from what changed to the participant."""


class Explanation(Frozen):
    event: Event
    chains: tuple[Chain, ...]
    account: str = ""
    """The event's details in words."""


def telling_windows(event: Event) -> tuple[Window, Window]:
    """The only stretches whose facts `explain` uses: the clip's start, and the lead-up."""
    faded_s = -_FADE_S * math.log(_LEAST_SCORE)
    return Window(0, _ALL_ALONG_S), Window(max(event.start_s - faded_s, 0), event.start_s)


def explain(graph: Graph, event: Event, limit: int = 5) -> Explanation:
    facts = without_dismissed(graph).facts
    earlier = [f for f in facts if f.start_s <= event.start_s and f.confidence >= SEEN]
    first_s: dict[str, float] = {}
    touching: dict[str, list[Fact]] = defaultdict(list)
    for fact in earlier:
        for entity in _ends(fact):
            touching[entity].append(fact)
            first_s[entity] = min(fact.start_s, first_s.get(entity, math.inf))

    best: dict[Fact, Chain] = {}
    frontier: list[tuple[float, tuple[str, ...], tuple[Fact, ...]]]
    frontier = [(1.0, (*event.participants, start), ()) for start in event.participants]
    for _ in range(MOST_LINKS):
        reached: dict[str, tuple[float, tuple[str, ...], tuple[Fact, ...]]] = {}
        for strength, visited, links in frontier:
            for fact in touching[visited[-1]]:
                far = next((e for e in _ends(fact) if e != visited[-1]), None)
                if links and far in visited:
                    continue
                link = strength * _link(fact, event, links)
                if fact.start_s < event.start_s:
                    score = link * _news(fact, event, first_s)
                    if fact not in best or score > best[fact].score:
                        best[fact] = Chain(score=score, facts=(fact, *links))
                if far and far not in visited and link > reached.get(far, (0,))[0]:
                    reached[far] = link, (*visited, far), (fact, *links)
        frontier = [
            (s * _EACH_LINK, v, f)
            for s, v, f in nlargest(_BEAM, reached.values(), key=lambda r: r[0])
        ]
    ranked = sorted(best.values(), key=lambda chain: (-chain.score, chain.facts[0].start_s))
    told = account(event, display_names(graph.entities))
    return Explanation(event=event, chains=tuple(_distinct(ranked, limit)), account=told)


def _ends(fact: Fact) -> tuple[str, ...]:
    return (
        (fact.subject,) if fact.object in (None, fact.subject) else (fact.subject, str(fact.object))
    )


def _link(fact: Fact, event: Event, onward: tuple[Fact, ...]) -> float:
    """How firmly a fact still bore on the event."""
    held = math.exp(-max(event.start_s - fact.end_s, 0) / _FADE_S)
    if onward and fact.start_s > onward[0].end_s:
        return 0.0  # It began only after the next link was over.
    loose = fact.predicate.lower().replace("_", " ").startswith(_LOOSE_WORDS)
    return held * math.sqrt(fact.confidence) * (_LOOSE if loose else 1)


def _news(fact: Fact, event: Event, first_s: dict[str, float]) -> float:
    """How much of a change the fact that starts a chain was."""
    others = [entity for entity in _ends(fact) if entity not in event.participants]
    news = 1.0 if fact.start_s > _ALL_ALONG_S else _OLD
    news *= 1 / (1 + (event.start_s - fact.start_s) / _AGE_S)
    if len(_ends(fact)) == 2 and not others:
        return news  # between two participants
    if fact.subject in event.participants:
        news *= _OWN_BEARING if not others and fact.predicate in _BEARINGS else _OWN_DOING
    if fact.predicate == "present":
        news *= _OWN_DOING
    # A new thing is more news than an old thing in a new place.
    return news * (1 if any(first_s[entity] > _ALL_ALONG_S for entity in others) else 0.8)


def _distinct(ranked: list[Chain], limit: int) -> Iterator[Chain]:
    """Leave out a chain that is only the tail of a better one."""
    shown: set[Fact] = set()
    for chain in ranked:
        if limit and chain.score >= _LEAST_SCORE and chain.facts[0] not in shown:
            limit -= 1
            shown.update(chain.facts)
            yield chain.model_copy(update={"score": round(chain.score, 3)})
