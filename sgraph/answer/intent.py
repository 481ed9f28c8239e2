"""What a question asks for, what it is about, and how it places that in time."""

from dataclasses import dataclass
from itertools import pairwise

from sgraph.answer.clauses import (
    OPPOSITE,
    Anchor,
    asking_sentence,
    split_alternatives,
    split_anchors,
)
from sgraph.answer.clock import take_window
from sgraph.answer.cues import (
    AUXILIARIES,
    Token,
    cue_values,
    has_topic,
    settle_cues,
    settle_when,
    terms_of,
)
from sgraph.graph import Window
from sgraph.language.terms import Term

_PRONOUNS = frozenset("he she they someone somebody".split())
_LASTING = frozenset("take takes took pass passes passed".split())


@dataclass(frozen=True)
class Intent:
    asks: str
    """One of the kinds under [asks] in cues.toml, or "whether"."""
    focus: tuple[Term, ...]
    anchors: tuple[Anchor, ...] = ()
    order: str | None = None
    marks: frozenset[str] = frozenset()
    window: Window | None = None
    alternatives: tuple[str, ...] = ()
    """The two sides of "this or that?"."""


def read_intent(question: str, within: Window) -> Intent:
    text, window = take_window(" ".join(question.lower().replace("\u2019", "'").split()), within)
    tokens, context = asking_sentence(text)
    tokens, alternatives = split_alternatives(settle_when(settle_cues(tokens)))
    main, anchors = split_anchors(tokens, context)

    kinds = cue_values(main, "asks")
    specific = [kind for kind in kinds if kind != "what"]
    if main and main[0].text in AUXILIARIES and not kinds and not alternatives:
        asks = "whether"
    elif specific and (specific[0] not in ("who", "where") or kinds[0] == specific[0]):
        asks = "times" if "times" in specific else specific[0]
    else:
        asks = "what"
    orders = cue_values(main, "order")
    lengths = [order for order in orders if order in ("longest", "shortest")]
    if asks == "what" and [t.text for t in tokens[-2:]] in (["took", "what"], ["lasted", "what"]):
        asks = "duration"
    if asks == "duration" or lengths:
        main = _without_lasting(main)
    marks = _marks(main, tokens)
    focus = terms_of(main)
    order = next(iter(lengths or cue_values(main, "order")), None)
    return Intent(asks, focus, anchors, order, marks, window, alternatives)


def _without_lasting(tokens: list[Token]) -> list[Token]:
    """In "how long did it last" and "which took longest", the verb belongs to the cue."""
    return [
        token
        for index, token in enumerate(tokens)
        if not (token.text == "last" and tokens[index - 1].text != "the")
        and not (token.text in _LASTING and not has_topic(tokens[index + 1 :]))
    ]


def _marks(main: list[Token], tokens: list[Token]) -> frozenset[str]:
    marks = set(cue_values(main[1:], "mark")) | set(cue_values(tokens, "mark")) & {"tight"}
    if "event" in marks or [token.text for token in main[-1:]] in (["did"], ["does"]):
        marks.add("action")
    if any(token.text in ("next", "then") for token in tokens):
        marks.add("tight")
    if any(token.text == "end time" for token in main):
        marks.add("ending")
    relations = cue_values(tokens, "relation")
    for token, following in pairwise(t for t in tokens if t.value != "noise"):
        said = terms_of([following])
        if token.value == "duration" and (following.value in OPPOSITE or "between" in relations):
            marks.add("interval")  # "How long after she fell did help come?"
        elif token.value == "count" and not said:
            marks.add("things")  # "How many objects did she hold?"
        elif (
            (token.text == "which" or (token.text == "what" and token in main[:1]))
            and following.text not in _PRONOUNS
            and any(term.is_thing for term in said)
        ):
            marks.add("which")
    return frozenset(marks)
