"""Read marked-up questions; README.md has the notation. As a command, check some files."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from sgraph.answer.planner.tags import CLAUSES, INTENTS, MEANINGS, ROLES, Word, split_words

_MARK = re.compile(r"\[([A-Z]+)(\?|=\w+)? ([^\[\]{}]+)\]|\{(\w+): |(\})|([^\[\]{}]+)|(.)")


class Example(NamedTuple):
    intent: str
    words: list[Word]


def parse(line):
    intent, _, text = line.partition(" | ")
    if intent not in INTENTS or not text.strip():
        raise ValueError(f"{intent!r} is no intent, or ' | ' and the text do not follow it")
    clauses, words = ["main"], []
    for role, suffix, marked, opened, closed, plain, stray in _MARK.findall(text):
        meaning = suffix[1:]
        if stray or (closed and len(clauses) == 1):
            raise ValueError(f"a {stray or closed} is out of place")
        if (role and role not in ROLES) or (opened and opened not in CLAUSES):
            raise ValueError(f"{role or opened} is no mark")
        if meaning and (role != "V" or meaning not in MEANINGS):
            raise ValueError(f"{role}={meaning} is no meaning")
        if suffix == "?" and role not in ("S", "O", "X"):
            raise ValueError(f"{role} cannot be asked for")
        if opened:
            clauses.append(opened)
        elif closed:
            clauses.pop()
        for word in split_words(marked or plain):
            words.append(Word(word, role, clauses[-1], suffix == "?", meaning))
    if len(clauses) > 1:
        raise ValueError("a clause is not closed")
    if (intent in ("thing", "count", "attribute")) != any(word.is_asked for word in words):
        raise ValueError("thing, count and attribute need a slot with ?, and no other takes one")
    return Example(intent, words)


def read(path):
    examples, faults = [], []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            examples += [parse(line)] if line.strip() else []
        except ValueError as error:
            faults.append(f"{path}:{number}: {error}")
    if faults:
        sys.exit("\n".join(faults))
    return examples


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, len(read(Path(name))), "questions")
