"""What the tagger can say of a question and of each word. scripts/planner/README.md defines them.

The tagger's outputs follow the order of these lists, so a change here needs new weights.
"""

import re
from typing import NamedTuple

INTENTS = """whether thing action where when clock count times duration gap attribute either order
    why summary other phrase""".split()
ROLES = [
    "",
    *"""S O X P V D W M A NUM T NOT ELSE FIRST SECOND THIRD LAST LONGEST SHORTEST MOST START END
    ALWAYS BEGIN FINISH JUST AGAIN""".split(),
]
CLAUSES = "main after before while that and or except between".split()
MEANINGS = [
    "",
    *"""fall collide enter leave rise stand walk sit lie down hold take put stop move approach touch
    alone help wear use open close eat drink sleep talk look away together happen""".split(),
]

_WORD = re.compile(r"\d+(?:[:.]\d+)+|\w+n't|'(?:s|d|re|ve|ll|m)\b|\w+(?:[-/]\w+)*|[^\w\s]", re.I)


class Word(NamedTuple):
    text: str
    role: str = ""
    clause: str = "main"
    is_asked: bool = False
    meaning: str = ""


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.replace("\u2019", "'"))
