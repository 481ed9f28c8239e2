"""What a question asks for, what it is about, and how it places that in time."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise, takewhile
from typing import NamedTuple

from sgraph.answer.clock import take_window
from sgraph.graph import Window
from sgraph.language.terms import Term, is_shipped, terms
from sgraph.models.embedder import similarity

_AUXILIARIES = frozenset(
    "is are was were am do does did has have had can could will would should may might isn't "
    "wasn't didn't doesn't aren't".split()
)
_PRONOUNS = frozenset("he she they someone somebody".split())
_AND_THEN = re.compile(r"\band (?=(?:then|later|afterwards?|next|subsequently)\b)")
_LASTING = frozenset("take takes took pass passes passed".split())
_OPPOSITE = {"before": "after", "after": "before"}
_WORD = re.compile(r"[^\W_]+(?:['/][^\W_]+)*|[,:]")
# Inflections and true synonyms of a cue score above this; merely related words stay below.
_SAME_MEANING = 0.78


class Anchor(NamedTuple):
    """Another event, which the answer comes before, after or during."""

    relation: str
    terms: tuple[Term, ...]
    order: str | None = None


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


class _Token(NamedTuple):
    text: str
    group: str = ""
    value: str = ""


def read_intent(question: str, within: Window) -> Intent:
    text, window = take_window(" ".join(question.lower().replace("\u2019", "'").split()), within)
    tokens, context = _asking_sentence(text)
    tokens, alternatives = _split_alternatives(_settle_when(_settle_cues(tokens)))
    main, anchors = _split_anchors(tokens, context)

    kinds = _values(main, "asks")
    specific = [kind for kind in kinds if kind != "what"]
    if main and main[0].text in _AUXILIARIES and not kinds and not alternatives:
        asks = "whether"
    elif specific and (specific[0] not in ("who", "where") or kinds[0] == specific[0]):
        asks = "times" if "times" in specific else specific[0]
    else:
        asks = "what"
    orders = _values(main, "order")
    lengths = [order for order in orders if order in ("longest", "shortest")]
    if asks == "what" and [t.text for t in tokens[-2:]] in (["took", "what"], ["lasted", "what"]):
        asks = "duration"
    if asks == "duration" or lengths:
        main = _without_lasting(main)
    marks = _marks(main, tokens)
    focus = _terms(main)
    order = next(iter(lengths or _values(main, "order")), None)
    return Intent(asks, focus, anchors, order, marks, window, alternatives)


def _asking_sentence(text: str) -> tuple[list[_Token], list[_Token]]:
    """The sentence that asks, and the one before it."""
    # "She sat down and later ate" and "she ate, but first sat down" are two statements each.
    text = re.sub(r"\bbut first\b", ". earlier", _AND_THEN.sub(". ", text))
    sentences = [_tokens(part) for part in re.split(r"[.?!;](?:\s|$)", text) if _WORD.search(part)]
    if not sentences:
        return [], []
    asking = max(range(len(sentences)), key=lambda i: (_asking_at(sentences[i]) is not None, i))
    *earlier, tokens = sentences[: asking + 1]
    if earlier and not _topic(tokens) and not _values(tokens, "relation"):
        tokens = tokens + earlier.pop()  # "She threw something. What was it?"
    return tokens, earlier[-1] if earlier else []


def _without_lasting(tokens: list[_Token]) -> list[_Token]:
    """In "how long did it last" and "which took longest", the verb belongs to the cue."""
    return [
        token
        for index, token in enumerate(tokens)
        if not (token.text == "last" and tokens[index - 1].text != "the")
        and not (token.text in _LASTING and not _topic(tokens[index + 1 :]))
    ]


def _marks(main: list[_Token], tokens: list[_Token]) -> frozenset[str]:
    marks = set(_values(main[1:], "mark")) | set(_values(tokens, "mark")) & {"tight"}
    if "event" in marks or [token.text for token in main[-1:]] in (["did"], ["does"]):
        marks.add("action")
    if any(token.text in ("next", "then") for token in tokens):
        marks.add("tight")
    if any(token.text == "end time" for token in main):
        marks.add("ending")
    relations = _values(tokens, "relation")
    for token, following in pairwise(t for t in tokens if t.value != "noise"):
        said = _terms([following])
        if token.value == "duration" and (following.value in _OPPOSITE or "between" in relations):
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


def _settle_cues(tokens: list[_Token]) -> list[_Token]:
    """Some cues are plain words elsewhere: "turn right", "the dog was following her"."""
    edge = _Token("")
    return [
        _Token(token.text)
        if (token.text == "following" and before.text in _AUXILIARIES)
        or (
            token.text == "right" and after.group != "relation" and before.text not in ("is", "the")
        )
        else token
        for before, token, after in zip([edge, *tokens], tokens, [*tokens[1:], edge], strict=False)
    ]


def _split_anchors(
    tokens: list[_Token], context: list[_Token]
) -> tuple[list[_Token], tuple[Anchor, ...]]:
    """Part the clause that asks from the clauses that say when."""
    asking = _asking_at(tokens)
    main: list[_Token] = []
    clauses: list[tuple[_Token, list[_Token], bool]] = []
    current = main
    for index, token in enumerate(tokens):
        if token.group == "relation":
            current = []
            clauses.append((token, current, asking is not None and index < asking))
        elif token.text in ("did", "does") and _topic(current) and not _topic(main):
            current = main  # "How long after she fell did help come?"
        elif token.text in ",:" or index == asking:
            if index == asking and _topic(main) and not clauses:
                context, main[:] = list(main), []  # "She sat down, and what came next?"
            current = main
            main += [token] if index == asking else []
        else:
            current.append(token)

    anchors: list[Anchor] = []
    for cue, clause, fronted in clauses:
        relation = cue.value
        if cue.text.startswith("as ") and cue.text.split()[1] in ("he", "she", "they"):
            clause = [_Token(cue.text.split()[1]), *clause]
        if cue.text in _ADVERBS or not _topic(clause):
            # Nothing follows the cue, so it points back: "She sat down. What did she do next?"
            main += clause
            split = next((i for i, t in enumerate(main) if t.group == "asks"), 0)
            if _topic(context):
                clause = context
            elif fronted and _topic(main[:split]):
                clause, main = main[:split], main[split:]
                relation = relation if cue.text in _ADVERBS else _OPPOSITE.get(relation, relation)
            elif cue.text in _ADVERBS or not _topic(main):
                main += (
                    [_Token("", "order", "last")]
                    if relation == "after" and not anchors and len(clauses) == 1
                    else []
                )
                continue
            else:  # "What did the fall come after?"
                clause, main = main[split + 1 :], main[: split + 1]
                relation = _OPPOSITE.get(relation, relation)
        sides = [(relation, clause)]
        if relation == "between":
            joint = next((i for i, t in enumerate(clause) if t.text == "and"), len(clause))
            who = (
                []
                if _terms(clause[joint:])[1:]
                else list(takewhile(lambda t: not t.text.endswith("ing"), clause[:joint]))
            )
            sides = [("after", clause[:joint]), ("before", who[: joint - 1] + clause[joint:])]
        anchors += [
            Anchor(side, _terms(part), next(iter(_values(part, "order")), None))
            for side, part in sides
            if _topic(part)
        ]
    if not anchors and not _topic(main):
        main += context
    return main, tuple(dict.fromkeys(anchors))


_ADVERBS = frozenset(
    "earlier previously beforehand afterwards afterward then next later subsequently "
    "thereafter meanwhile meantime".split()
) | {"later on", "went on to", "go on to", "goes on to", "in the meantime"}


def _settle_when(tokens: list[_Token]) -> list[_Token]:
    """ "When" asks for a time only if nothing else in the sentence asks."""
    others = [t for t in tokens if t.group == "asks" and t.text not in ("when", "who", "which")]
    others += [t for t in tokens[:1] if t.text in _AUXILIARIES | {"who", "which"}]
    polite = [t.text for t in tokens[1:2]] == ["you"]
    settled, asked = [], bool(others) and not (polite and len(others) == 1)
    for index, token in enumerate(tokens):
        if token.text == "when":
            following = [t.text for t in tokens[index + 1 : index + 2]]
            fronted = "," in [t.text for t in tokens[index:]] and not _AUXILIARIES & set(following)
            if asked or fronted:
                earlier = {"had", "already"} & {t.text for t in tokens}
                over = {"done", "finished"} & {t.text for t in tokens[index : index + 5]}
                token = _Token(
                    "when", "relation", "after" if over else "before" if earlier else "while"
                )
            else:
                asked = True
        settled.append(token)
    return settled


def _split_alternatives(tokens: list[_Token]) -> tuple[list[_Token], tuple[str, ...]]:
    texts = [token.text for token in tokens]
    if "or" not in texts:
        return tokens, ()
    joint = texts.index("or")
    breaks = [i for i, text in enumerate(texts[:joint]) if text in ",:" and i < joint - 1]
    sides = [tokens[breaks[0] + 1 if breaks else 0 : joint], tokens[joint + 1 :]]
    if not all(map(_topic, sides)):
        return tokens, ()
    if breaks:
        main = tokens[: breaks[0]]
    else:  # "Is she standing or sitting?": the left side is as long as the right.
        start = joint
        while start > 0 and len(_terms(tokens[start:joint])) < len(_terms(sides[1])):
            start -= 1
        main, sides[0] = tokens[:start], tokens[start:joint]
    main = main + [token for side in sides for token in side if token.group == "order"]
    joined = (" ".join(t.text for t in side if t.group != "order") for side in sides)
    return main, tuple(part.strip() for side in joined for part in side.split(",") if part.strip())


def _asking_at(tokens: list[_Token]) -> int | None:
    return next((i for i, token in enumerate(tokens) if token.group == "asks"), None)


def _values(tokens: list[_Token], group: str) -> list[str]:
    return [token.value for token in tokens if token.group == group]


def _terms(tokens: list[_Token]) -> tuple[Term, ...]:
    def says_something(index: int, token: _Token) -> bool:
        if token.value == "ending":  # A car stops, but in "stop reading" only reading counts.
            return not any(t.text.endswith("ing") for t in tokens[index + 1 : index + 2])
        return not token.group or token.value == "plain"

    return terms(" ".join(t.text for i, t in enumerate(tokens) if says_something(i, t)))


def _topic(tokens: list[_Token]) -> bool:
    """Whether a clause names anything but a person."""
    return any(term.weight == 1 and not term.is_person for term in _terms(tokens))


def _tokens(sentence: str) -> list[_Token]:
    words, tokens, index = _WORD.findall(sentence), [], 0
    while index < len(words):
        rest = " ".join(words[index : index + 10]) + " "
        matches = [
            (m, cue) for pattern, cue in _cues().get(words[index], ()) if (m := pattern.match(rest))
        ]
        if matches:
            match, cue = max(matches, key=lambda pair: len(pair[1].text))
            # What a wildcard skipped still says what the question is about.
            tokens += [cue, *_tokens(" ".join(match.groups()))]
            index += len(match[0].split())
        else:
            tokens.append(_by_meaning(words[index]))
            index += 1
    return tokens


def _by_meaning(word: str) -> _Token:
    if (not terms(word) and not word.endswith("ly")) or any(map(is_shipped, terms(word))):
        return _Token(word)
    known = [
        cue
        for cues in _cues().values()
        for _, cue in cues
        if cue.text.isalpha() and len(cue.text) > 4 and cue.group != "mark"
    ]
    alike = similarity([word], [cue.text for cue in known])[0]
    return known[alike.argmax()] if alike.max() >= _SAME_MEANING else _Token(word)


@cache
def _cues() -> dict[str, list[tuple[re.Pattern[str], _Token]]]:
    """The cue phrases, by their first word."""
    table = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    cues: dict[str, list[tuple[re.Pattern[str], _Token]]] = {}
    for group, entries in table.items():
        for value, phrases in entries.items():
            for phrase in (" ".join(phrase.split()) for phrase in phrases.split(",")):
                pattern = re.compile(phrase.replace("* ", r"((?:\S+ ){1,2}?)") + " ")
                cues.setdefault(phrase.split()[0], []).append(
                    (pattern, _Token(phrase, group, value))
                )
    return cues
