"""What the graph alone says to a question, before the model has read it."""

from typing import NamedTuple

from sgraph.answer.antecedents import antecedents, by_antecedent
from sgraph.answer.choices import weigh_choices
from sgraph.answer.computed import COMPUTED, compute
from sgraph.answer.inquiry import Candidate, Inquiry, best_readings, coverage, log
from sgraph.answer.open import open_candidates
from sgraph.answer.prompt import MOST_FACTS
from sgraph.answer.types import Question
from sgraph.graph import SEEN, Fact, Graph
from sgraph.language.terms import terms

# The model reads the evidence of each candidate that is within this many log-odds of the best.
_RIVAL = 1.5
_NEAREST = 2


class Findings(NamedTuple):
    candidates: list[Candidate]
    """One for each choice; for an open question, the parts of the answer, if there is one."""
    facts: list[Fact]
    """What the model should read, most relevant first."""
    wants_prose: bool = False
    is_computed: bool = False


def consult(question: Question, graph: Graph) -> Findings:
    inquiry = Inquiry(question, graph)
    intent = inquiry.intent
    if question.choices and intent.asks == "why" and (chains := antecedents(inquiry)):
        candidates = [by_antecedent(choice, chains) for choice in question.choices]
    elif question.choices:
        candidates = weigh_choices(inquiry, question.choices)
    elif intent.asks == "summary" and not intent.order:
        return Findings([], _main_facts(inquiry), wants_prose=True)
    elif intent.asks == "why":
        candidates = antecedents(inquiry)[:1]
    elif intent.alternatives:
        candidates = _best_alternative(inquiry)
    elif any(anchor.relation == "either" for anchor in intent.anchors):
        candidates = [compute(inquiry, "either")]
    elif intent.asks in (*COMPUTED, "whether"):
        candidates = [compute(inquiry, intent.asks)]
    else:
        candidates = open_candidates(inquiry)
    candidates = [candidate for candidate in candidates if candidate.text is not None]
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    facts = [f for c in ranked if c.score >= ranked[0].score - _RIVAL for f in c.evidence]
    facts = facts or _nearest_facts(inquiry)
    if not question.choices:  # The model would repeat a guess as if it were known.
        facts = [fact for fact in facts if fact.confidence >= SEEN]
    return Findings(candidates, facts, is_computed=intent.asks in (*COMPUTED, "why"))


def _best_alternative(inquiry: Inquiry) -> list[Candidate]:
    held = [
        side
        for side in inquiry.intent.alternatives
        if best_readings(inquiry.index.read(terms(side)), terms(side))
    ]
    if not held:
        return []
    best = max(weigh_choices(inquiry, held), key=lambda candidate: candidate.score)
    return [best._replace(score=log(min((fact.confidence for fact in best.evidence), default=1)))]


def _main_facts(inquiry: Inquiry) -> list[Fact]:
    """The surest, longest facts of what the question is about."""
    readings = best_readings(inquiry.readings, inquiry.intent.focus)
    threads = [reading.thread for reading in readings if not reading.thread.is_attribute]
    occurrences = [o for thread in threads for o in thread.occurrences if o.confidence >= SEEN]
    facts = [fact for occurrence in occurrences for fact in occurrence.facts]
    facts.sort(key=lambda f: (f.predicate == "present", -f.confidence * (1 + f.end_s - f.start_s)))
    return facts[:MOST_FACTS]


def _nearest_facts(inquiry: Inquiry) -> list[Fact]:
    ranked = sorted(inquiry.readings, key=lambda r: -coverage(r.cover, inquiry.intent.focus))
    return [reading.thread.occurrences[0].facts[0] for reading in ranked[:_NEAREST]]
