"""A plan laid over a scene: its matches, and the findings that are made of them."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sgraph.answer import wording
from sgraph.answer.execution import absence, timing
from sgraph.answer.execution.timing import HOLDS, Anchor, Timed, edge, granted, pick, spans
from sgraph.answer.grounding.inference import SWITCHES
from sgraph.answer.grounding.patterns import Grounded
from sgraph.answer.grounding.scene import SLACK_S, Scene
from sgraph.answer.grounding.slots import Match, evidence, stated
from sgraph.answer.plan import Pattern, Plan
from sgraph.graph import SEEN, Entity, Fact, Window
from sgraph.graph.occurrences import gaps, sure
from sgraph.language.meaning import CHANGES, STATES, action, is_finite

MOST_SURE = 0.97
"""No answer is quite certain, since the question may have been misread."""
_EACH_UNCHECKED, _EACH_DOUBT = 0.9, 0.7
# A guess fainter than this is no reason to hold back a no.
_FAINT = 0.15


class Finding(NamedTuple):
    """An answer; or with no text, the reason why there is none."""

    text: str | None
    confidence: float = 0.0
    evidence: tuple[Fact, ...] = ()
    unchecked: tuple[str, ...] = ()
    reason: str | None = None
    values: tuple[float, ...] = ()
    """The count or the seconds, where the answer is one."""
    is_settled: bool = False
    """The question presumes what did not happen, so no closer look could answer it."""


def _as_state(plan: Plan) -> Pattern:
    """Where a question asks how a change lasts, the state that it leaves is meant."""
    pattern = plan.pattern
    name = pattern.means or action(pattern.predicate).name
    is_end = plan.asks == "whether" and pattern.at == "end"
    if not (is_end or plan.asks == "duration"):
        return pattern
    if name in SWITCHES and pattern.object and not pattern.subject.name:
        return pattern.model_copy(update={"subject": pattern.object, "object": None})
    is_act = name in CHANGES or (pattern.object and name not in STATES)
    if is_act and is_finite(pattern.predicate):
        if is_end:  # "Did he get up in the end?" asks whether he ever did.
            return pattern.model_copy(update={"at": None})
        if not (pattern.links or name in ("enter", "leave")):  # "How long did the fall last?"
            return pattern
    return pattern.model_copy(update={"means": CHANGES.get(name, pattern.means)})


class Query:
    """`window` is the stretch that the plan is about."""

    def __init__(self, scene: Scene, plan: Plan, window: Window) -> None:
        self.scene, self.plan, self.window = scene, plan, window
        self.grounded = Grounded(scene, _as_state(plan), apart=bool(plan.conditions))
        self.pattern = self.grounded.pattern
        self.anchors = [Anchor(scene, condition) for condition in plan.conditions]
        self.unchecked = tuple(filter(None, (*plan.unread, plan.setting)))

    def but(self, pattern: Pattern | None = None, **changes: object) -> "Query":
        plan = self.plan.model_copy(update={"pattern": pattern or self.pattern, **changes})
        return Query(self.scene, plan, self.window)

    def timed(self, matches: Sequence[Match]) -> list[Timed]:
        """Those that suit the period and the conditions."""
        inside = [match for match in matches if match.occurrence.overlaps(self.window)]
        at_edge = [m for m in inside if m.occurrence.overlaps(edge(self.pattern.at, self.window))]
        is_strict = self.plan.asks in ("whether", "count", "either") or not self.grounded.verb.verb
        if not (at_edge or is_strict):  # "Who shut it in the end?" asks for the last to do so.
            at_edge = pick("first" if self.pattern.at == "start" else "last", inside)
        placed = (timing.place(match, self.anchors, self.grounded) for match in at_edge)
        return [timed for timed in placed if timed.fit >= HOLDS]

    @cached_property
    def everything(self) -> list[Match]:
        """The matches at any time, guesses among them."""
        pattern, name = self.pattern, self.grounded.verb.name
        found = self.grounded.matches()
        if (
            name == "stand up"
            and not pattern.order
            and all(a.relation == "while" for a in self.anchors)
        ):
            # Of someone who fell, "did she get up?" is about the fall.
            since_s = {fall.subject.id: fall.end_s for fall in reversed(self.scene.falls)}
            later = [
                m for m in found if m.occurrence.start_s >= since_s.get(m.occurrence.subject.id, 0)
            ]
            return later if later or self.plan.asks in ("whether", "gap") else found
        if pattern.again and pattern.object and name != "hold":  # To hold is not to bring back.
            return [m for m in found if action(m.occurrence.predicate).name != "hold"]
        if pattern.again and name in SWITCHES:
            return [m for m in found if m.occurrence.start_s > 0]
        if pattern.again and not pattern.object and name != "stand up":
            visits = (
                self.scene.presence(self.grounded.subjects(self.scene.people))
                if name == "enter"
                else spans(found)
            )
            since_s = {o.subject.id: o.end_s for o in reversed(visits)}
            return [
                m for m in found if m.occurrence.start_s > since_s.get(m.occurrence.subject.id, 0)
            ]
        return found

    @cached_property
    def found(self) -> list[Timed]:
        """The stated matches at the right time, for which least has to be granted."""
        timed = self.timed(stated(self.everything))
        fewest = min((granted(each.match) for each in timed), default=None)
        timed = [each for each in timed if granted(each.match) == fewest]
        if self.pattern.order and self.plan.asks not in ("thing", "attribute", "either"):
            picked = set(map(id, pick(self.pattern.order, [each.match for each in timed])))
            return [each for each in timed if id(each.match) in picked]
        return timed

    @cached_property
    def matches(self) -> list[Match]:
        return [timed.match for timed in self.found]

    def windows(self) -> list[Window]:
        """The stretches that the period and the first condition leave."""
        is_length = self.plan.asks == "duration"  # There, "at the end" only picks the stretch.
        window = self.window if is_length else edge(self.pattern.at, self.window)
        for anchor in (a for a in self.anchors if a.matches and not a.pattern.negated):
            times = [*map(anchor.time, spans(anchor.matches))]
            # "Before someone came" is until the first who came once it had begun.
            begun_s = min((m.occurrence.start_s for m in self.matches), default=math.inf)
            until = next((time for time in times if time.start_s > begun_s), times[-1])
            ends = {
                "before": Window(0, (until if is_length else times[-1]).start_s),
                "after": Window(times[0].end_s, math.inf),
            }
            parts = [ends[anchor.relation]] if anchor.relation in ends else times
            cut = (Window(max(window.start_s, a), min(window.end_s, b)) for a, b in parts)
            return [part for part in cut if part.start_s <= part.end_s] or [window]
        return [window]

    def first_break(self, who: Entity) -> Window | None:
        """The first stretch in which the pattern does not hold of someone who is in view."""
        parts = self.windows()
        if not self.grounded.is_presence:
            parts = [
                o.within(part).span for o in sure(self.scene.presence([who])) for part in parts
            ]
        is_anyone = self.plan.asks == "whether"  # One may take over from another.
        own = [o for o in spans(self.matches) if is_anyone or o.subject == who]
        breaks = (gap for part in parts for gap in gaps(part, own))
        return next((gap for gap in breaks if gap.end_s - gap.start_s > 4 * SLACK_S), None)

    def absence(self) -> absence.Absence:
        guesses = (timed.match.occurrence.confidence for timed in self.timed(self.everything))
        # Boxes decide who comes and goes, whatever the model guesses.
        if self.grounded.verb.name not in ("enter", "leave") and any(
            _FAINT <= c < SEEN for c in guesses
        ):
            return absence.Absence(False, "the graph holds only a guess at it")
        found, otherwise = absence.explain(self.grounded, self.windows()), stated(self.everything)
        if found.is_certain and any(
            a.pattern.negated or a.grounded.verb.name == "alone" for a in self.anchors
        ):
            for o in spans(otherwise)[:1]:
                reason = f"{wording.clause(self.scene, o)} {wording.time(o)}, but not in that way"
                return found._replace(reason=reason, evidence=o.facts)
        return found

    def says(self, text: str, matches: Sequence[Match], *values: float) -> Finding:
        unchecked = dict.fromkeys((*(w for m in matches for w in m.unchecked), *self.unchecked))
        confidence = min(max(match.occurrence.confidence for match in matches), MOST_SURE)
        confidence *= _EACH_UNCHECKED ** len(unchecked) * _EACH_DOUBT ** len(matches[0].doubts)
        return Finding(text, confidence, evidence(matches), tuple(unchecked), values=values)

    def nothing(self, zero: str | None = None) -> Finding:
        """For when nothing matches. `zero` is the answer where the graph would have shown it."""
        found = self.absence()
        if zero and found.is_certain:
            text = f"{zero}, {found.reason}" if zero.isalpha() else zero
            return Finding(text, found.confidence, found.evidence, self.unchecked, values=(0,))
        return Finding(None, reason=found.reason, is_settled=found.is_certain)
