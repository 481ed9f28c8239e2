"""Checks on the tagger. A word that it loses can turn an answer round, so none may vanish."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

import lemminflect

from sgraph.answer.planner.tags import Word
from sgraph.language.amounts import seconds
from sgraph.language.terms import PREPOSITIONS, terms

# Words of grammar that still change what is asked.
_POINTED = frozenset("every each only same herself himself themselves itself".split())
_SEEING = frozenset(("see", "sees", "saw"))


def repaired(words: Sequence[Word]) -> list[Word]:
    """Tags made to agree with the few words whose grammar is fixed."""
    found: list[Word] = []
    is_without = False
    for word, following in pairwise([*words, Word("")]):
        text = word.text.lower()
        if text == "without" and word.role != "D":  # It opens a negated clause of its own.
            word, is_without = word._replace(role="NOT"), True
        elif text in "?.,!" or word.clause in ("after", "before"):
            is_without = False
        elif (
            word.role in ("FIRST", "SECOND", "THIRD")
            and following.role == "S"
            and not following.is_asked
        ):
            word = word._replace(role="D")  # "the second car"
        elif following.role in ("T", "NUM") and following.text != "the" and text == "within":
            word = word._replace(role="NUM")  # It bounds a length, and names no time of the clip.
        elif word.role == "V" and (following.role, following.text) == ("END", "up"):
            word = word._replace(role="END", meaning="")  # "Ended up" is one phrase.
        elif (word.role, word.clause, text) == ("O", "main", "which"):
            word = word._replace(is_asked=True)  # "Which car hit which?"
        elif found and found[-1].role == "NUM" and _goes_on(word):
            word = word._replace(role="NUM")
        if word.clause == "between" and any(w.text.lower() == "within" for w in words):
            word = word._replace(clause="after")
        found.append(word._replace(clause="while") if is_without else word)
    return _with_one_verb(_with_whole_verbs(found))


def _goes_on(word: Word) -> bool:
    """Whether it belongs to the amount before it, as a unit of time does."""
    return word.role == "T" or (not word.role and bool(seconds(f"1 {word.text}")))


def _with_whole_verbs(words: list[Word]) -> list[Word]:
    """A preposition between two parts of a verb, as in "talking on the phone", is part of it."""
    return [
        word._replace(role="V") if (before.role, word.role, after.role) == ("V", "P", "V") else word
        for before, word, after in zip(
            [Word(""), *words], words, [*words[1:], Word("")], strict=False
        )
    ]


def _with_one_verb(words: list[Word]) -> list[Word]:
    """In "witnessed the crash" and "got up by herself", the end of the verb is a condition."""
    first = next((word for word in words if word.role == "V" and word.clause == "main"), None)
    clause = "after" if any(word.text.lower() == "within" for word in words) else "while"
    found = []
    for before, word in pairwise([Word(""), *words]):
        is_event = word.meaning in ("fall", "collide") and before.role != "V"
        is_rival = first and word.clause == "main" and word.meaning != first.meaning
        is_apart = is_rival and (
            word.meaning == "alone" or (is_event and word.text not in PREPOSITIONS)
        )
        found.append(word._replace(clause=clause) if is_apart else word)
    return found


def passed_over(words: Sequence[Word]) -> list[str]:
    """Untagged words of the question proper that say something, and so may be its point."""
    onward = dropwhile(lambda word: not word.role and word.text.lower() not in _POINTED, words)
    proper = takewhile(lambda word: word.role or word.text not in "?.,!", onward)
    lost = [word.text for before, word in pairwise([Word(""), *proper]) if _is_lost(word, before)]
    is_joint = any(word.clause == "while" for word in words)  # "at the same time"
    return [text for text in lost if not (is_joint and text == "same")]


def _is_lost(word: Word, before: Word) -> bool:
    text = word.text.lower()
    if word.role or word.clause != "main":
        return text in _POINTED and word.role not in ("S", "O", "D") and word.meaning != "alone"
    is_aside = text == "left" or "ADV" in lemminflect.getAllLemmas(text)  # "left open", "as well"
    is_topic = any(term.is_topic for term in terms(text)) and not is_aside
    return text in _POINTED or is_topic or (text in _SEEING and before.role == "S")
