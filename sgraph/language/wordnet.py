"""WordNet's nouns for visible things, and its verbs. scripts/wordnet_table.py writes the table."""

import sqlite3
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

FOOD, PERSON = 13, 18
"""Two of WordNet's topic files."""

_LOCK = Lock()


class Sense(NamedTuple):
    id: int
    topic: int
    above: frozenset[int]
    """Every broader sense."""


@lru_cache(maxsize=20_000)
def senses(text: str, part: Literal["n", "v"]) -> tuple[Sense, ...]:
    """The commonest senses of a base form, most common first."""
    row = _row("SELECT senses FROM word WHERE text = ? AND part = ?", text, part)
    return tuple(_sense(int(sense)) for sense in row[0].split()) if row else ()


@cache
def _sense(id: int) -> Sense:
    topic, parents = _row("SELECT topic, parents FROM sense WHERE id = ?", id)
    direct = [int(parent) for parent in parents.split()]
    return Sense(id, topic, frozenset(direct).union(*(_sense(p).above for p in direct)))


def _row(query: str, *values: object) -> Any:
    with _LOCK:
        return _table().execute(query, values).fetchone()


@cache
def _table() -> sqlite3.Connection:
    address = Path(__file__).with_name("wordnet.sqlite").as_uri()
    return sqlite3.connect(f"{address}?immutable=1", uri=True, check_same_thread=False)
