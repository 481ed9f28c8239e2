"""Parting a question into the clause that asks, those that say when, and its alternatives."""

import re
from itertools import takewhile
from typing import NamedTuple

from sgraph.answer.cues import WORD, Token, asking_at, cue_values, has_topic, terms_of, tokenise
from sgraph.language.terms import Term

OPPOSITE = {"before": "after", "after": "before"}
_AND_THEN = re.compile(r"\band (?=(?:then|later|afterwards?|next|subsequently)\b)")
_ADVERBS = frozenset(
    "earlier previously beforehand afterwards afterward then next later subsequently "
    "thereafter meanwhile meantime".split()
) | {"later on", "went on to", "go on to", "goes on to", "in the meantime"}


class Anchor(NamedTuple):
    """Another event, which the answer comes before, after or during."""

    relation: str
    terms: tuple[Term, ...]
    order: str | None = None


def asking_sentence(text: str) -> tuple[list[Token], list[Token]]:
    """The sentence that asks, and the one before it."""
    # "She sat down and later ate" and "she ate, but first sat down" are two statements each.
    text = re.sub(r"\bbut first\b", ". earlier", _AND_THEN.sub(". ", text))
    sentences = [tokenise(part) for part in re.split(r"[.?!;](?:\s|$)", text) if WORD.search(part)]
    if not sentences:
        return [], []
    asking = max(range(len(sentences)), key=lambda i: (asking_at(sentences[i]) is not None, i))
    *earlier, tokens = sentences[: asking + 1]
    if earlier and not has_topic(tokens) and not cue_values(tokens, "relation"):
        tokens = tokens + earlier.pop()  # "She threw something. What was it?"
    return tokens, earlier[-1] if earlier else []


def split_anchors(
    tokens: list[Token], context: list[Token]
) -> tuple[list[Token], tuple[Anchor, ...]]:
    """Part the clause that asks from the clauses that say when."""
    asking = asking_at(tokens)
    main: list[Token] = []
    clauses: list[tuple[Token, list[Token], bool]] = []
    current = main
    for index, token in enumerate(tokens):
        if token.group == "relation":
            current = []
            clauses.append((token, current, asking is not None and index < asking))
        elif token.text in ("did", "does") and has_topic(current) and not has_topic(main):
            current = main  # "How long after she fell did help come?"
        elif token.text in ",:" or index == asking:
            if index == asking and has_topic(main) and not clauses:
                context, main[:] = list(main), []  # "She sat down, and what came next?"
            current = main
            main += [token] if index == asking else []
        else:
            current.append(token)

    anchors: list[Anchor] = []
    for cue, clause, fronted in clauses:
        relation = cue.value
        if cue.text.startswith("as ") and cue.text.split()[1] in ("he", "she", "they"):
            clause = [Token(cue.text.split()[1]), *clause]
        if cue.text in _ADVERBS or not has_topic(clause):
            # Nothing follows the cue, so it points back: "She sat down. What did she do next?"
            main += clause
            split = next((i for i, t in enumerate(main) if t.group == "asks"), 0)
            if has_topic(context):
                clause = context
            elif fronted and has_topic(main[:split]):
                clause, main = main[:split], main[split:]
                relation = relation if cue.text in _ADVERBS else OPPOSITE.get(relation, relation)
            elif cue.text in _ADVERBS or not has_topic(main):
                main += (
                    [Token("", "order", "last")]
                    if relation == "after" and not anchors and len(clauses) == 1
                    else []
                )
                continue
            else:  # "What did the fall come after?"
                clause, main = main[split + 1 :], main[: split + 1]
                relation = OPPOSITE.get(relation, relation)
        sides = [(relation, clause)]
        if relation == "between":
            joint = next((i for i, t in enumerate(clause) if t.text == "and"), len(clause))
            who = (
                []
                if terms_of(clause[joint:])[1:]
                else list(takewhile(lambda t: not t.text.endswith("ing"), clause[:joint]))
            )
            sides = [("after", clause[:joint]), ("before", who[: joint - 1] + clause[joint:])]
        anchors += [
            Anchor(side, terms_of(part), next(iter(cue_values(part, "order")), None))
            for side, part in sides
            if has_topic(part)
        ]
    if not anchors and not has_topic(main):
        main += context
    return main, tuple(dict.fromkeys(anchors))


def split_alternatives(tokens: list[Token]) -> tuple[list[Token], tuple[str, ...]]:
    texts = [token.text for token in tokens]
    if "or" not in texts:
        return tokens, ()
    joint = texts.index("or")
    breaks = [i for i, text in enumerate(texts[:joint]) if text in ",:" and i < joint - 1]
    sides = [tokens[breaks[0] + 1 if breaks else 0 : joint], tokens[joint + 1 :]]
    if not all(map(has_topic, sides)):
        return tokens, ()
    if breaks:
        main = tokens[: breaks[0]]
    else:  # "Is she standing or sitting?": the left side is as long as the right.
        start = joint
        while start > 0 and len(terms_of(tokens[start:joint])) < len(terms_of(sides[1])):
            start -= 1
        main, sides[0] = tokens[:start], tokens[start:joint]
    main = main + [token for side in sides for token in side if token.group == "order"]
    joined = (" ".join(t.text for t in side if t.group != "order") for side in sides)
    return main, tuple(part.strip() for side in joined for part in side.split(",") if part.strip())
