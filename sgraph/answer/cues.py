"""A sentence as tokens: the cues of cues.toml, and the plain words between them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sgraph.language.terms import Term, is_shipped, terms
from sgraph.models.embedder import similarity

AUXILIARIES = frozenset(
    "is are was were am do does did has have had can could will would should may might isn't "
    "wasn't didn't doesn't aren't".split()
)
WORD = re.compile(r"[^\W_]+(?:['/][^\W_]+)*|[,:]")
# Inflections and true synonyms of a cue score above this; merely related words stay below.
_SAME_MEANING = 0.78


class Token(NamedTuple):
    text: str
    group: str = ""
    value: str = ""


def tokenise(sentence: str) -> list[Token]:
    words, tokens, index = WORD.findall(sentence), [], 0
    while index < len(words):
        rest = " ".join(words[index : index + 10]) + " "
        matches = [
            (m, cue) for pattern, cue in _cues().get(words[index], ()) if (m := pattern.match(rest))
        ]
        if matches:
            match, cue = max(matches, key=lambda pair: len(pair[1].text))
            # What a wildcard skipped still says what the question is about.
            tokens += [cue, *tokenise(" ".join(match.groups()))]
            index += len(match[0].split())
        else:
            tokens.append(_by_meaning(words[index]))
            index += 1
    return tokens


def settle_cues(tokens: list[Token]) -> list[Token]:
    """Some cues are plain words elsewhere: "turn right", "the dog was following her"."""
    edge = Token("")
    return [
        Token(token.text)
        if (token.text == "following" and before.text in AUXILIARIES)
        or (
            token.text == "right" and after.group != "relation" and before.text not in ("is", "the")
        )
        else token
        for before, token, after in zip([edge, *tokens], tokens, [*tokens[1:], edge], strict=False)
    ]


def settle_when(tokens: list[Token]) -> list[Token]:
    """ "When" asks for a time only if nothing else in the sentence asks."""
    others = [t for t in tokens if t.group == "asks" and t.text not in ("when", "who", "which")]
    others += [t for t in tokens[:1] if t.text in AUXILIARIES | {"who", "which"}]
    polite = [t.text for t in tokens[1:2]] == ["you"]
    settled, asked = [], bool(others) and not (polite and len(others) == 1)
    for index, token in enumerate(tokens):
        if token.text == "when":
            following = [t.text for t in tokens[index + 1 : index + 2]]
            fronted = "," in [t.text for t in tokens[index:]] and not AUXILIARIES & set(following)
            if asked or fronted:
                earlier = {"had", "already"} & {t.text for t in tokens}
                over = {"done", "finished"} & {t.text for t in tokens[index : index + 5]}
                token = Token(
                    "when", "relation", "after" if over else "before" if earlier else "while"
                )
            else:
                asked = True
        settled.append(token)
    return settled


def asking_at(tokens: list[Token]) -> int | None:
    return next((i for i, token in enumerate(tokens) if token.group == "asks"), None)


def cue_values(tokens: list[Token], group: str) -> list[str]:
    return [token.value for token in tokens if token.group == group]


def terms_of(tokens: list[Token]) -> tuple[Term, ...]:
    def says_something(index: int, token: Token) -> bool:
        if token.value == "ending":  # A car stops, but in "stop reading" only reading counts.
            return not any(t.text.endswith("ing") for t in tokens[index + 1 : index + 2])
        return not token.group or token.value == "plain"

    return terms(" ".join(t.text for i, t in enumerate(tokens) if says_something(i, t)))


def has_topic(tokens: list[Token]) -> bool:
    """Whether a clause names anything but a person."""
    return any(term.is_topic for term in terms_of(tokens))


def _by_meaning(word: str) -> Token:
    if (not terms(word) and not word.endswith("ly")) or any(map(is_shipped, terms(word))):
        return Token(word)
    known = [
        cue
        for cues in _cues().values()
        for _, cue in cues
        if cue.text.isalpha() and len(cue.text) > 4 and cue.group != "mark"
    ]
    alike = similarity([word], [cue.text for cue in known])[0]
    return known[alike.argmax()] if alike.max() >= _SAME_MEANING else Token(word)


@cache
def _cues() -> dict[str, list[tuple[re.Pattern[str], Token]]]:
    """The cue phrases, by their first word."""
    table = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    cues: dict[str, list[tuple[re.Pattern[str], Token]]] = {}
    for group, entries in table.items():
        for value, phrases in entries.items():
            for phrase in (" ".join(phrase.split()) for phrase in phrases.split(",")):
                pattern = re.compile(phrase.replace("* ", r"((?:\S+ ){1,2}?)") + " ")
                cues.setdefault(phrase.split()[0], []).append(
                    (pattern, Token(phrase, group, value))
                )
    return cues
