"""Look-ups in paraphrases.toml."""

import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Literal

Table = Literal["verbs", "signs", "nouns"]


def answering(phrase: str, table: Table) -> set[str]:
    """The phrases of a graph that answer to one of a question."""
    return _tables()[table].get(phrase, set())


@cache
def _tables() -> dict[str, dict[str, set[str]]]:
    text = files(__package__).joinpath("paraphrases.toml").read_text("utf-8")
    tables: dict[str, dict[str, set[str]]] = {}
    for name, lines in tomllib.loads(text).items():
        table = tables[name] = defaultdict[str, set[str]](set)
        for line in lines.splitlines():
            asked, _, exact = line.partition(" < ")
            found = exact if name == "signs" else line.replace(" < ", ", ")
            for phrase in asked.split(", "):
                table[phrase].update(found.split(", "))
    return tables
