""" "Why?" is answered with what came before, since a graph records order and not cause."""

from collections.abc import Sequence

from sgraph.answer.computed import holding
from sgraph.answer.inquiry import Candidate, Inquiry, best_readings, coverage, log
from sgraph.events.why import explain
from sgraph.graph import Event, statement
from sgraph.graph.times import clock_time
from sgraph.language.terms import likeness, terms

# As sure as a choice that matches a fact word for word.
_WEIGHT = 8.0


def antecedents(inquiry: Inquiry) -> list[Candidate]:
    """The chains that led up to what the question is about, best first."""
    event = _event(inquiry)
    if event is None:
        return []
    labels = inquiry.graph.labels()
    return [
        Candidate(
            "it was preceded by: "
            + "; ".join(
                f"{statement(f, labels)} from {clock_time(f.start_s)}" for f in chain.facts
            ),
            log(chain.score),
            chain.facts,
        )
        for chain in explain(inquiry.graph, event).chains
    ]


def by_antecedent(choice: str, chains: Sequence[Candidate]) -> Candidate:
    """A choice, weighed by the best chain that it speaks of."""
    wanted = [term for term in terms(choice) if not term.is_person]

    def weight(chain: Candidate) -> float:
        said = [sense for term in terms(chain.text or "") for sense in term.senses]
        alike = likeness([term.senses[0] for term in wanted], said).max(axis=1)
        return float(_WEIGHT * coverage(alike, wanted) * bool(wanted) + chain.score)

    best = max(chains, key=weight)
    return Candidate(choice, weight(best), best.evidence)


def _event(inquiry: Inquiry) -> Event | None:
    """A stored event, or any other occurrence that the question names, taken as one."""
    focus = inquiry.intent.focus
    held = holding(inquiry, best_readings(inquiry.readings, focus))
    found = [(reading.thread, moment.occurrence) for reading, moments in held for moment in moments]
    stored = {(e.kind.removeprefix("person_"), e.start_s): e for e in inquiry.graph.events}
    found.sort(key=lambda pair: pair[1].start_s, reverse=inquiry.intent.order == "last")
    for thread, occurrence in found:
        if event := stored.get((thread.predicate, occurrence.start_s)):
            return event
    if not found or all(term.is_person for term in focus):
        return None
    thread, (start_s, end_s, confidence, facts) = found[0]
    return Event(
        id="asked",
        kind=thread.predicate,
        start_s=start_s,
        end_s=end_s,
        participants=(thread.subject.id,),
        confidence=confidence,
        evidence=facts,
    )
