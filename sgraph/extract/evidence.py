"""Something that may be so, with the evidence for it. A profile turns that into a confidence."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from sgraph.graph import Statement, Window
from sgraph.models.profiles import Profile

# Beyond this, a model's probability says nothing more.
_LEAST = 1e-3


class Candidate(NamedTuple):
    kind: str
    """Which of a profile's sets of weights applies."""
    evidence: Mapping[str, float]
    statement: Statement
    window: Window
    box: tuple[float, ...] | None = None
    """Of the subject, at the start of the window."""


Judge = Callable[[Candidate], float]
"""Gives the probability that a candidate is true."""


def judge_by(profile: Profile) -> Judge:
    return lambda candidate: profile.confidence(candidate.kind, candidate.evidence)


def log_odds(probability: float) -> float:
    return math.log((probability + _LEAST) / (max(1 - probability, 0) + _LEAST))
