"""What a rule is, once its file has been read."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

Words = frozenset[str]
"""Alternatives, each in plain form."""

_FILLERS = {"a", "an", "the", "is", "are"}


def uncased(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", text)).casefold()


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """The form in which words are compared: `Is_Lying_On the` and `lyingOn` are `lying on`."""
    words = re.sub(r"[_-]", " ", uncased(text)).split()
    return " ".join([word for word in words if word not in _FILLERS] or words)


class Pattern(NamedTuple):
    subject: str
    """A variable."""
    predicates: Words
    object: str | Words | None
    """A variable, or labels (none for any entity), or None for a fact with no object."""

    def variables(self) -> tuple[str, ...]:
        return (self.subject, self.object) if isinstance(self.object, str) else (self.subject,)

    @lru_cache(maxsize=4096)  # noqa: B019
    def objectless(self) -> Words:
        """The predicates that match it in a fact with no object, or as an attribute."""
        if self.object is None:
            return self.predicates
        labels = () if isinstance(self.object, str) else self.object
        return Words(f"{predicate} {label}" for predicate in self.predicates for label in labels)


@dataclass(frozen=True)
class Clause:
    """A named state, which holds whenever any of its patterns does."""

    name: str
    patterns: tuple[Pattern, ...]
    negated: bool = False
    min_confidence: float = 0.0

    @property
    def variables(self) -> tuple[str, ...]:
        return self.patterns[0].variables()


class Time(NamedTuple):
    clause: str
    side: Literal["start", "end"]


class Limit(NamedTuple):
    """`time` is at most `slack_s` later than `other`. Every condition on times is made of these."""

    time: Time
    other: Time
    slack_s: float

    def clauses(self) -> set[str]:
        return {self.time.clause, self.other.clause}


class LabelTest(NamedTuple):
    variable: str
    labels: Words
    wanted: bool


@dataclass(frozen=True)
class Case:
    """One way for an event to happen."""

    source: str
    """The file and line where it begins."""
    clauses: tuple[Clause, ...]
    labels: tuple[LabelTest, ...]
    limits: tuple[Limit, ...]
    extent: tuple[Time, Time] | None


@dataclass(frozen=True)
class Rule:
    kind: str
    cases: tuple[Case, ...]
    text: str = ""
    """A rule file that holds this kind alone, with the word lists that it may use."""
