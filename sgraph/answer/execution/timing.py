"""Periods, conditions and order: when a match must hold, and how well it does."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from sgraph.answer.grounding.inference import SWITCHES
from sgraph.answer.grounding.patterns import Grounded
from sgraph.answer.grounding.referents import is_indefinite
from sgraph.answer.grounding.scene import SLACK_S, Scene
from sgraph.answer.grounding.slots import Match, stated
from sgraph.answer.plan import Condition, Order, Period, Plan
from sgraph.graph import Window
from sgraph.graph.occurrences import Occurrence, join, join_by_subject, length_s
from sgraph.graph.times import local_time
from sgraph.language.meaning import STATES, action, is_pronoun

HOLDS = 0.3
"""A fit at least this high means that the relation is true."""
_DAY_S = 86_400
_POSITIONS = {"first": 0, "second": 1, "third": 2}
# Of a condition that holds many times, only so many on each side of a match are tried.
_NEAREST = 8


class Timed(NamedTuple):
    match: Match
    fit: float = 1.0
    gap_s: float = 0.0
    anchors: tuple[Occurrence, ...] = ()


class Anchor:
    """A condition, with the matches of its own pattern in time order."""

    def __init__(self, scene: Scene, condition: Condition) -> None:
        self.relation, self.pattern = condition.relation, condition.pattern
        self.grounded = Grounded(scene, condition.pattern, in_focus=False)
        found = self.grounded.matches()
        picked = pick(self.pattern.order, least_granted(stated(found) or found))
        self.matches = sorted(picked, key=lambda match: match.occurrence.start_s)
        self._by_subject = defaultdict(list)
        for match in self.matches:
            self._by_subject[match.occurrence.subject.id].append(match)

    def time(self, o: Occurrence) -> Window:
        """The time that the condition points to, where it holds as `o`."""
        name = action(o.predicate).name
        if self.relation == "while" and name in ("fall", "collide"):  # as it began
            return Window(o.start_s - SLACK_S, max(o.start_s - 1e-3, 0))
        if self.pattern.phase == "finish":
            return Window(o.end_s, o.end_s)
        is_state = name in ("sit", "lie", "stop") or (name in SWITCHES and not o.object)
        is_onset = self.relation == "after" and is_state
        return Window(o.start_s, o.start_s) if is_onset or self.pattern.phase else o.span

    def near(self, o: Occurrence, main: Grounded) -> list[Match]:
        """ "Before leaving" and "before she left" are about the one who acts, if they can be."""
        name, found = self.pattern.subject.name, self.matches
        if not name or (is_pronoun(name) and not is_indefinite(main.pattern.subject)):
            found = self._by_subject[o.subject.id] or found
        at = bisect_left(found, o.start_s, key=lambda match: match.occurrence.start_s)
        return found[max(at - _NEAREST, 0) : at + _NEAREST]


def period_in(scene: Scene, plan: Plan) -> tuple[Plan, Window | None]:
    """The plan with the one reading of its time that lies in the window, and that stretch."""
    for period in plan.periods:
        start_s, end_s = _in_seconds(scene, period)
        window = Window(max(start_s, scene.window.start_s), min(end_s, scene.window.end_s))
        if window.start_s <= window.end_s:
            return plan.model_copy(update={"periods": (period,)}), window
    return plan, None if plan.periods else scene.window


def _in_seconds(scene: Scene, period: Period) -> tuple[float, float]:
    (first_s, last_s), began = scene.window, local_time(scene.clip, 0)
    if period.of == "day" and began is None:
        return math.inf, -math.inf

    def convert(value: float) -> float:
        if period.of == "day" and began:  # on the day that puts it nearest to the window
            offset_s = value - (began.hour * 3600 + began.minute * 60 + began.second)
            return offset_s + _DAY_S * round(((first_s + last_s) / 2 - offset_s) / _DAY_S)
        by_kind = {"end": last_s - value, "share": first_s + value * (last_s - first_s)}
        return by_kind.get(period.of, value)

    start_s = -math.inf if period.start is None else convert(period.start)
    end_s = math.inf if period.end is None else convert(period.end)
    is_minute = period.of == "day" and start_s == end_s and not (period.end or 0) % 60
    return start_s, end_s + 59 * is_minute


def edge(at: str | None, window: Window) -> Window:
    """The start or the end of a window, as far as a sampled video can tell it."""
    start_s, end_s = window
    reach_s = min(max(SLACK_S, (end_s - start_s) / 50), 10 * SLACK_S, end_s - start_s)
    edges = {"start": Window(start_s, start_s + reach_s), "end": Window(end_s - reach_s, end_s)}
    return edges.get(at or "", window)


def granted(match: Match) -> tuple[int, int]:
    return len(match.doubts), len(match.unchecked)


def least_granted(matches: Sequence[Match]) -> list[Match]:
    fewest = min(map(granted, matches), default=None)
    return [match for match in matches if granted(match) == fewest]


def spans(matches: Sequence[Match]) -> list[Occurrence]:
    """The separate times: "lying" and "lying on the bed" are one, as are two sides of a crash."""
    joined = join_by_subject(match.occurrence for match in matches)
    return list({(o.facts[:1], o.span): o for o in joined}.values())


def ranks(order: Order, groups: Sequence[Sequence[Occurrence]]) -> list[int]:
    """How many places each group is from the one that `order` asks for."""

    def key(group: Sequence[Occurrence]) -> float:
        if order in ("longest", "shortest"):
            return length_s(group) * (-1 if order == "longest" else 1)
        starts_s = [o.start_s for o in group]
        return (
            -len(join(group))
            if order == "most"
            else -max(starts_s)
            if order == "last"
            else min(starts_s)
        )

    keys = [*map(key, groups)]
    places = {value: place for place, value in enumerate(sorted(set(keys)))}
    return [abs(places[value] - _POSITIONS.get(order, 0)) for value in keys]


def pick(
    order: Order | None, matches: Sequence[Match], by: Callable[[Match], Hashable] | None = None
) -> list[Match]:
    """The matches that `order` asks for, grouped `by` something or else as separate times."""
    if order is None:
        return list(matches)
    starts_s, groups = sorted(o.start_s for o in spans(matches)), defaultdict(list)
    for match in matches:
        groups[by(match) if by else bisect_right(starts_s, match.occurrence.start_s)].append(match)
    places = ranks(order, [[match.occurrence for match in group] for group in groups.values()])
    return [
        m for group, place in zip(groups.values(), places, strict=True) if not place for m in group
    ]


def fit(relation: str, span: Window, anchor: Window) -> float:
    """How well a span stands in a relation to an anchor, from 0 to 1."""
    shared_s = min(span.end_s, anchor.end_s) - max(span.start_s, anchor.start_s)
    shorter_s = min(span.end_s - span.start_s, anchor.end_s - anchor.start_s)
    if relation == "while":
        if shared_s < 0 or (shared_s == 0 and shorter_s > 0):
            return 0.1 * math.exp(shared_s)
        return 0.5 + 0.5 * (shared_s / shorter_s if shorter_s else 1)
    earlier, later = (anchor, span) if relation == "after" else (span, anchor)
    if later.start_s <= earlier.start_s and not earlier.end_s == later.start_s < later.end_s:
        return 0.2 if later.end_s > earlier.end_s else 0.05 if shared_s > 0 else 0.02
    if shared_s <= SLACK_S:
        return 1.0
    # They overlap. It began first, but whatever outlasts the other hardly came before it.
    return 0.8 if later.end_s > earlier.end_s else 0.35


def _are_one(x: Occurrence, o: Occurrence) -> bool:
    """Two sides of one fact are, and so are a trip and the fall that it runs into."""
    is_alike = x.subject == o.subject and action(x.predicate).name == action(o.predicate).name
    touches = x.start_s <= o.end_s and o.start_s <= x.end_s
    return x.facts == o.facts != () or (is_alike and touches and not (x.object and o.object))


def place(match: Match, anchors: Sequence[Anchor], main: Grounded) -> Timed:
    """A match, with how well it suits those conditions that were found."""
    o, timed = match.occurrence, Timed(match)
    span = Window(o.end_s, o.end_s) if main.pattern.phase == "finish" else o.span
    for anchor in (anchor for anchor in anchors if anchor.matches):
        if anchor.relation == "while" and main.verb.name in ("fall", "collide"):
            span = Window(o.start_s - SLACK_S, o.end_s)  # It ends what it happens in.
        if anchor.pattern.negated and anchor.grounded.verb.name not in STATES:
            span = Window(0, o.end_s)  # To leave without paying is not to have paid by then.
        best, gap_s, used = 0.02, 0.0, None  # Nothing comes before or after itself.
        for other in anchor.near(o, main):
            x, time = other.occurrence, anchor.time(other.occurrence)
            is_same = _are_one(x, o) or (main.pattern.subject.other and x.subject == o.subject)
            apart_s = abs(max(span, time).start_s - min(span, time).end_s) * (
                anchor.relation != "while"
            )
            if not is_same and (value := fit(anchor.relation, span, time), -apart_s) > (
                best,
                -gap_s,
            ):
                best, gap_s, used = value, apart_s, other
        if anchor.pattern.negated:
            best, used = 1.0 if best < HOLDS else 0.02, None
        elif best == 0.2 and main.verb.name in STATES:
            best = 0.5  # A state that lasts on is so afterwards too.
        if used:
            support = timed.match.support + used.occurrence.facts + used.support
            match = timed.match._replace(
                unchecked=timed.match.unchecked + used.unchecked, support=support
            )
            timed = timed._replace(match=match, anchors=(*timed.anchors, used.occurrence))
        timed = timed._replace(fit=timed.fit * best, gap_s=timed.gap_s + gap_s)
    return timed


def nearest(timed: Sequence[Timed]) -> list[Timed]:
    """Those nearest to the conditions, of those that suit them well."""
    good = [each for each in timed if each.fit >= 0.5] or timed
    nearest_s = min((each.gap_s for each in good), default=0)
    return [each for each in good if each.gap_s <= nearest_s + SLACK_S]
