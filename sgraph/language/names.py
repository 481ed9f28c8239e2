"""The shipped names of common things, actions and relations."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

COLOURS = (
    *("black", "white", "grey", "gray", "silver", "red", "orange", "yellow", "green", "blue"),
    *("purple", "pink", "brown", "beige"),
)

_FIXED_KINDS = ("furniture", "surface", "vehicle")

Synonyms = dict[str, tuple[str, ...]]
"""Each name, with every way to say it: itself first."""


class Names(NamedTuple):
    actions: Synonyms
    relations: Synonyms
    objects: Synonyms
    kinds: dict[str, str]
    """The broader name of each object that has one."""
    implied: dict[str, list[str]]
    """Vague actions, with the exact ones that count as doing them."""
    fixed: frozenset[str]
    """Objects that nobody carries about."""


def synonyms(entries: Iterable[str]) -> Synonyms:
    groups = (tuple(filter(None, map(str.strip, entry.lower().split(",")))) for entry in entries)
    return {group[0]: group for group in groups if group}


@cache
def names() -> Names:
    table = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))
    by_kind = {kind: synonyms(entries) for kind, entries in table["objects"].items()}
    return Names(
        synonyms(table["actions"]),
        synonyms(table["relations"]),
        {name: group for members in by_kind.values() for name, group in members.items()},
        {name: kind for kind, members in by_kind.items() if kind in members for name in members},
        {broad: _listed(ways) for broad, ways in table["implied"].items()},
        frozenset(_listed(table["fixed"])).union(*(by_kind[kind] for kind in _FIXED_KINDS)),
    )


def _listed(text: str) -> list[str]:
    return text.replace("\n", " ").split(", ")
