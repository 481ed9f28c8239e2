"""The facts that a dismissed event takes with it. They stay stored, so a verdict can be undone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sgraph.events.rules import shipped_lists
from sgraph.events.rules.types import plain
from sgraph.graph import Event, Fact, Graph

# The word lists whose predicates say that an event of this kind happened.
_SAID_BY = {"fall": ("falling",), "collision": ("colliding", "jolted")}
# The shipped rules let such a fact lie this far from the event's own time.
_SLACK_S = 1.5


def dismissed_facts(facts: Iterable[Fact], events: Sequence[Event]) -> set[Fact]:
    """Those of one clip's facts that say no more than a dismissed event did.

    They are its evidence that lies wholly within it, and whatever names it among its participants
    at that time, such as `falling`. States that outlast it, such as lying afterwards, remain. So
    does the evidence of a confirmed event.
    """
    dismissed = defaultdict(list)
    for event in events:
        if event.verdict == "dismissed":
            for entity in {*event.participants, *(fact.subject for fact in event.evidence)}:
                dismissed[entity].append(event)
    gone = {f for f in facts if any(_restates(f, e) for e in dismissed.get(f.subject, ()))}
    return gone.difference(*(e.evidence for e in events if gone and e.verdict == "confirmed"))


def without_dismissed(graph: Graph) -> Graph:
    """The graph less its dismissed facts. The events stay, with their verdicts."""
    if gone := dismissed_facts(graph.facts, graph.events):
        subjects = {fact.subject for fact in gone}
        facts = (f for f in graph.facts if f.subject not in subjects or f not in gone)
        return graph.model_copy(update={"facts": tuple(facts)})
    return graph


def _restates(fact: Fact, event: Event) -> bool:
    if fact.start_s > event.end_s + _SLACK_S or fact.end_s < event.start_s - _SLACK_S:
        return False
    if event.start_s <= fact.start_s and fact.end_s <= event.end_s and fact in event.evidence:
        return True
    names = {plain(event.kind)}.union(
        *map(shipped_lists().__getitem__, _SAID_BY.get(event.kind, ()))
    )
    said = f"{plain(fact.predicate)} "
    with_another = len(event.participants) > 1 and fact.object not in (None, *event.participants)
    return (
        fact.subject in event.participants
        and not with_another
        and any(said.startswith(f"{name} ") for name in names)
    )
