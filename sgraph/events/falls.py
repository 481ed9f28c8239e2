"""The course of a fall: from what, onto what, how long down, how that ended, and who came."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from sgraph.events.rules import shipped_lists
from sgraph.events.rules.spans import in_order, is_a
from sgraph.events.rules.types import plain
from sgraph.graph import SEEN, Entity, Event, Fact, Fall
from sgraph.graph.types import Arrival

# As far as the fall rule lets a posture lie from the event's own time.
_SLACK_S = 1.5
# Getting up, or being hidden by a helper, leaves a few seconds without a posture.
_GAP_S = 10.0
_WITH = {"near", "next to", "beside", "helping", "helps", "helped", "holding", "lifting"}
_WITH |= {"supporting", "hugging", "kneeling beside", "kneeling next to", "standing next to"}
_WITH |= {"standing beside", "bending over", "leaning over", "attending to"}
_UPRIGHT = ("standing", "walking", "running")


class _State(NamedTuple):
    """A posture or a place, or both."""

    start_s: float
    end_s: float
    confidence: float
    posture: str | None
    place: str | None

    @property
    def is_raised(self) -> bool:
        return self.place is not None and not is_a(self.place, shipped_lists()["floors"])


def is_telling(fact: Fact) -> bool:
    word = plain(fact.predicate)
    return word == "present" or _is_company(word) or _reading(word) is not None


def course(
    event: Event,
    person: str,
    facts: Sequence[Fact],
    entities: Mapping[str, Entity],
    duration_s: float,
) -> tuple[Fall, float]:
    """From the facts that name the person. Also how far into the clip they had to be read."""
    seen = in_order(fact for fact in facts if fact.confidence >= SEEN)
    states = list(_states([fact for fact in seen if fact.subject == person], entities))
    landing = _landing(event, states)
    down_until_s, rose_s = _down(event, states, landing)
    until_s = max(down_until_s or 0, event.end_s + _SLACK_S) + _GAP_S
    outcome: Literal["got_up", "still_down", "lost_from_view"] | None = None
    if rose_s is not None:
        outcome = "got_up"
    elif down_until_s is not None and down_until_s >= duration_s - _SLACK_S:
        outcome = "still_down"
    elif down_until_s is not None:
        after_s = min(down_until_s + _GAP_S, duration_s - _SLACK_S)
        if not any(fact.start_s <= after_s <= fact.end_s for fact in facts):
            outcome = "lost_from_view"
    posture, place = _before(event, states)
    fall = Fall(
        from_posture=posture,
        from_place=place,
        landed_on=landing,
        down_s=None if down_until_s is None else round(down_until_s - event.end_s, 3),
        outcome=outcome,
        came=_came(event, person, seen, entities, down_until_s or event.end_s),
    )
    return fall, until_s


def _states(facts: Sequence[Fact], entities: Mapping[str, Entity]) -> Iterator[_State]:
    places = shipped_lists()["floors"] | shipped_lists()["beds"]
    for fact in facts:
        if reading := _reading(plain(fact.predicate)):
            posture, place = reading
            if fact.object not in (None, fact.subject):
                place = entities[str(fact.object)].label
            # `in` alone is also true of a room or a coat.
            if posture or (place and is_a(place, places)):
                yield _State(fact.start_s, fact.end_s, fact.confidence, posture, place)


def _landing(event: Event, states: Sequence[_State]) -> str | None:
    """The place that holds for most of the next seconds."""

    def weight(state: _State) -> float:
        held_s = min(state.end_s, event.end_s + 2 * _SLACK_S) - max(state.start_s, event.end_s)
        return state.confidence * held_s

    placed = [
        state
        for state in states
        if state.place and state.posture not in _UPRIGHT
        if state.start_s <= event.end_s + _SLACK_S and state.end_s >= event.end_s
        if state.end_s > event.end_s or state.start_s > event.start_s
    ]
    return max(placed, key=weight).place if placed else None


def _before(event: Event, states: Sequence[_State]) -> tuple[str | None, str | None]:
    """The last posture, and the seat or bed. Lying often begins a moment before a fall is timed."""
    earlier = [
        state
        for state in states
        if state.start_s < event.start_s - (1 if state.posture == "lying" else 0)
        if state.end_s >= event.start_s - _SLACK_S
    ]
    earlier.sort(key=lambda s: (min(s.end_s, event.start_s), s.start_s, s.confidence), reverse=True)
    posture = next((state.posture for state in earlier if state.posture), None)
    raised = (s.place for s in earlier if s.is_raised and s.posture in (posture, None))
    return posture, next(raised, None)


def _down(
    event: Event, states: Sequence[_State], landing: str | None
) -> tuple[float | None, float | None]:
    """Until when the person is seen to be down, and when they are seen to be up again."""

    def is_up(state: _State) -> bool:
        if state.is_raised:
            return state.posture == "sitting" or state.place != landing
        return state.posture in _UPRIGHT

    until_s = None
    for state in states:
        if state.start_s > (event.end_s + _SLACK_S if until_s is None else until_s + _GAP_S):
            break
        if is_up(state):
            if until_s is not None and state.start_s > event.end_s:
                return min(until_s, state.start_s), state.start_s
        elif (
            state.posture
            and state.end_s >= event.end_s
            and (state.posture == "lying" or state.place or until_s is not None)
        ):
            until_s = max(until_s or 0, state.end_s)
    return until_s, None


def _came(
    event: Event, person: str, facts: Sequence[Fact], entities: Mapping[str, Entity], until_s: float
) -> tuple[Arrival, ...]:
    first_s: dict[str, float] = {}
    for fact in facts:
        other = fact.object if fact.subject == person else fact.subject
        if (
            other not in (None, person)
            and _is_company(plain(fact.predicate))
            and is_a(entities[str(other)].label, shipped_lists()["people"])
            and fact.start_s <= until_s
            and fact.end_s > event.end_s
        ):
            first_s.setdefault(str(other), max(fact.start_s, event.start_s))
    return tuple(Arrival(entity=entity, time_s=time_s) for entity, time_s in first_s.items())


def _is_company(word: str) -> bool:
    return word in _WITH or word in shipped_lists()["touching"]


@lru_cache(maxsize=4096)
def _reading(word: str) -> tuple[str | None, str | None] | None:
    """The posture that a predicate tells, and any place within it, as in `lying on floor`."""
    lists = shipped_lists()
    placed = dict.fromkeys(lists["lying_on"], "lying") | dict.fromkeys(
        lists["sitting_on"], "sitting"
    )
    placed |= {f"{posture} on": posture for posture in (*_UPRIGHT, "kneeling", "crawling")}
    for verb, posture in (*sorted(placed.items()), ("on", None), ("in", None)):
        if f"{word} ".startswith(f"{verb} "):
            return posture, word.removeprefix(verb).strip() or None
    if word in lists["upright"] or word in ("getting up", "gets up", "got up"):
        gaits = {"walking": ("walk",), "running": ("run", "ran")}
        return next((g for g, stems in gaits.items() if word.startswith(stems)), "standing"), None
    for posture, words in (("lying", lists["lying"]), ("sitting", lists["seated"])):
        if word in words:
            return posture, None
    return (word, None) if word in ("kneeling", "crawling") else None
