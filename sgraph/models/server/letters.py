"""Scoring options on a server, which tells only its likeliest few tokens at each step.

Options of many tokens are put to the model as a lettered list, so that one step ranks them all.
"""

import math
import re
from collections.abc import Sequence
from string import ascii_uppercase

from sgraph.errors import ModelError
from sgraph.models.protocol import CHOOSE, UNRATED, Prompt
from sgraph.models.server.chat import Alternative, Response, Token

_LETTER = re.compile(r"\W*([A-Z])\W*")
_MORE_WORDS = re.compile(r"(?! or | and )[ '\u2019]?\w")
# In a reply that was cut off, a letter with other words before it may only be under discussion.
_GIVES_ANSWER = re.compile(r"\W*|.*\banswer(?: is)?\W*", re.IGNORECASE | re.DOTALL)


def lettered(prompt: Prompt, options: Sequence[str]) -> tuple[Prompt, list[str]]:
    """A prompt whose answer is one letter, and each option's letter."""
    if all(len(option) == 1 and option in ascii_uppercase for option in options):
        told = str(Prompt(prompt.parts)).endswith(CHOOSE)
        return Prompt(prompt.parts if told else (*prompt.parts, f"\n{CHOOSE}")), list(options)
    if len(options) > len(ascii_uppercase):
        raise ModelError(f"a server can rank at most {len(ascii_uppercase)} options; offer fewer")
    letters = list(ascii_uppercase[: len(options)])
    # "The person is" belongs to each option, and a label such as "Answer:" to none.
    lead = "" if prompt.opening.endswith(":") else prompt.opening
    lines = [
        " ".join(f"{letter}. {lead} {option}".split())
        for letter, option in zip(letters, options, strict=True)
    ]
    return Prompt((*prompt.parts, "\n".join(["", "", *lines, CHOOSE]))), letters


def letter_shares(response: Response, letters: Sequence[str]) -> list[float] | None:
    """None unless the reply gives one letter. Without probabilities, that letter is UNRATED."""
    tokens = response.tokens
    words = [Token(token=word, logprob=0) for word in re.findall(r"\w+|\W", response.text)]
    token = _answering_token(tokens or words, letters, response.finished)
    if token is None:
        return None
    if tokens or len(letters) == 1:
        return shares(token, letters)
    other = (1 - UNRATED) / (len(letters) - 1)
    return [UNRATED if letter == _letter(token) else other for letter in letters]


def _answering_token(tokens: Sequence[Token], letters: Sequence[str], whole: bool) -> Token | None:
    """Where the reply gives a letter, as in "Answer: B." but not "A man", "I'm" or "A, B, C"."""
    spelled = [token.token for token in tokens]
    named = []
    for index, token in enumerate(tokens):
        if _letter(token) in letters:
            after = token.token.partition(_letter(token))[2] + "".join(spelled[index + 1 :])
            if (after or whole) and not _MORE_WORDS.match(after):
                named.append(index)
    if len({_letter(tokens[index]) for index in named}) != 1:
        return None
    return (
        tokens[named[0]] if whole or _GIVES_ANSWER.fullmatch("".join(spelled[: named[0]])) else None
    )


def shares(token: Token, letters: Sequence[str]) -> list[float]:
    """Each letter's probability at that step, over all its spellings, scaled to sum to 1."""
    listed = {found.token: found for found in (token, *(token.top_logprobs or []))}.values()
    # A letter that is not listed is at most as likely as the last token that is.
    unlisted = min(map(probability, listed)) / len(letters) / 2
    totals = [
        sum(probability(found) for found in listed if _letter(found) == letter) or unlisted
        for letter in letters
    ]
    return [total / sum(totals) for total in totals]


def probability(token: Alternative) -> float:
    """Never 0, although vLLM gives -9999 for a token that it ruled out."""
    return math.exp(-100 if token.logprob is None else max(-100, min(0, token.logprob)))


def _letter(token: Alternative) -> str:
    return match[1] if (match := _LETTER.fullmatch(token.token)) else ""
