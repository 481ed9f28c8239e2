"""What the graph alone says to a question, before the model has read it."""

from collections.abc import Sequence
from typing import NamedTuple

from sgraph.answer.amounts import weigh_amounts
from sgraph.answer.antecedents import antecedents, by_antecedent
from sgraph.answer.choices import weigh_choices
from sgraph.answer.computed import COMPUTED, compute
from sgraph.answer.inquiry import Candidate, Inquiry, best_readings, coverage, log
from sgraph.answer.open import open_candidates
from sgraph.answer.prompt import MOST_FACTS
from sgraph.answer.sequences import weigh_sequences
from sgraph.answer.types import Question
from sgraph.graph import SEEN, Fact, Graph, Window
from sgraph.language.terms import kind_of, terms

# The model reads the evidence of each candidate that is within this many log-odds of the best.
_RIVAL = 1.5
_NEAREST = 2


class Sight(NamedTuple):
    """What to look for in frames, where seeing a choice would speak for or against it."""

    subjects: tuple[str, ...]
    is_negated: bool


class Findings(NamedTuple):
    candidates: list[Candidate]
    """One for each choice; for an open question, the parts of the answer, if there is one."""
    facts: list[Fact]
    """What the model should read, most relevant first."""
    span: Window | None
    """The window, narrowed to any times that the question names. None if they lie outside it."""
    wants_prose: bool = False
    is_computed: bool = False
    sight: Sight | None = None


def consult(question: Question, graph: Graph) -> Findings:
    inquiry = Inquiry(question, graph)
    intent, sight = inquiry.intent, None
    span = inquiry.span if inquiry.span.start_s <= inquiry.span.end_s else None
    if question.choices and intent.asks == "why" and (chains := antecedents(inquiry)):
        candidates = [by_antecedent(choice, chains) for choice in question.choices]
    elif question.choices and (computed := _computed(inquiry, question.choices)):
        candidates = computed
    elif question.choices:
        candidates = weigh_choices(inquiry, question.choices)
        sight = _sight(inquiry)
    elif intent.asks == "summary" and not intent.order:
        return Findings([], _main_facts(inquiry), span, wants_prose=True)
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
    is_computed = intent.asks in (*COMPUTED, "why")
    return Findings(candidates, facts, span, is_computed=is_computed, sight=sight)


def _computed(inquiry: Inquiry, choices: Sequence[str]) -> list[Candidate] | None:
    return weigh_sequences(inquiry, choices) or weigh_amounts(inquiry, choices)


def _sight(inquiry: Inquiry) -> Sight:
    things = [t.senses[0] for t in inquiry.intent.focus if t.is_thing and not t.is_person]
    people = ["person"] if any(kind_of(label) == "person" for label in inquiry.labels) else []
    return Sight((*people, *things), "negation" in inquiry.intent.marks)


def _best_alternative(inquiry: Inquiry) -> list[Candidate]:
    held = [
        side
        for side in inquiry.intent.alternatives
        if best_readings(inquiry.index.read(terms(side)), terms(side))
    ]
    if not held:
        return []
    weighed = _computed(inquiry, held) or weigh_choices(inquiry, held)
    best = max(weighed, key=lambda candidate: candidate.score)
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
