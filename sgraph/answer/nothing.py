"""Choices such as "nothing" and "none of these", which no fact can support."""

from collections.abc import Sequence

from sgraph.answer.inquiry import Inquiry
from sgraph.answer.retrieval import MATCH, Reading
from sgraph.language.terms import Term, is_shipped, terms, words

# "Nothing" scores like a fact that is somewhat short of being stated, which told empty hands from
# full on the tuning clips. "None of these" is wrong whenever one choice is even faintly there.
_SCORES = {"none": -2.5, "neither": -2.5, "nothing": -0.5, "nobody": -0.5, "no one": -0.5}


def says_nothing(choice: str) -> bool:
    return score_as_nothing(choice) is not None


def score_as_nothing(choice: str) -> float | None:
    """The log-odds of "none of these", but None for "nothing but a cup"."""
    said = f" {' '.join(words(choice))} "
    names_more = any(is_shipped(t) and t.is_thing and not t.is_person for t in terms(choice))
    scores = (score for word, score in _SCORES.items() if f" {word} " in said)
    return None if names_more else next(scores, None)


def rides_on_the_question(inquiry: Inquiry, choice: Sequence[Term], best: Reading) -> bool:
    """To "what is on the table?", a cup on it half fits any choice, and must not beat "none"."""
    topics = [term for term in choice if term.is_topic]
    if not topics or inquiry.describes_someone(choice):
        return False
    return bool(inquiry.index.slots(topics)[inquiry.index.threads.index(best.thread)].max() < MATCH)
