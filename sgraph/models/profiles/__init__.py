"""How far each kind of evidence can be trusted. The weights are the files in this folder."""

import json
import math
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field, ValidationError

from sgraph.errors import FormatError
from sgraph.graph import Frozen, Statement, Window
from sgraph.graph.file import first_problem
from sgraph.textfile import read_text

FOLDER = Path(__file__).parent
BIAS = "bias"
LIKELY = 0.6
"""Ingest stores nothing less likely, apart from the posture and support that everyone has."""
# Beyond this, a model's probability says nothing more.
_LEAST = 1e-3


class Candidate(NamedTuple):
    """Something that may be so, with the evidence for it."""

    kind: str
    evidence: Mapping[str, float]
    statement: Statement
    window: Window
    box: tuple[float, ...] | None = None
    """Of the subject, at the start of the window."""


class Profile(Frozen, extra="forbid"):
    """A logistic model for each kind of candidate. `default.toml` says what the names mean."""

    models: tuple[str, ...] = ("*",)
    weights: dict[str, dict[str, float]] = Field(default_factory=dict)

    def confidence(self, candidate: Candidate) -> float:
        weights, evidence = self.weights[candidate.kind], {BIAS: 1, **candidate.evidence}
        total = sum(weights.get(name, 0) * value for name, value in evidence.items())
        return round((1 + math.tanh(total / 2)) / 2, 3)

    def is_for(self, model: str) -> bool:
        return any(fnmatch(model.lower(), pattern.lower()) for pattern in self.models)

    def over(self, base: "Profile") -> Self:
        """With the other's weights for the kinds that it lacks."""
        return self.model_copy(update={"weights": base.weights | self.weights})

    def text(self) -> str:
        lines = [f"models = {json.dumps(self.models, ensure_ascii=False)}", "", "[weights]"]
        for kind, weights in self.weights.items():
            listed = ", ".join(f"{name} = {weight:g}" for name, weight in weights.items())
            lines.append(f"{json.dumps(kind)} = {{ {listed} }}")
        return "\n".join(lines) + "\n"


def log_odds(probability: float) -> float:
    return math.log((probability + _LEAST) / (max(1 - probability, 0) + _LEAST))


@cache
def profile_for(model: str) -> Profile:
    """The plain defaults, under each shipped file whose `models` match the name."""
    profile = Profile()
    for shipped in map(_parsed, sorted(FOLDER.glob("*.toml"))):
        profile = shipped.over(profile) if shipped.is_for(model) else profile
    return profile


@cache
def plain_profile() -> Profile:
    return _parsed(FOLDER / "default.toml")


def read_profile(path: Path) -> Profile:
    profile, plain = _parsed(path), plain_profile().weights
    if not profile.weights:
        raise FormatError(f"{path} holds no weights; make a profile with `sgraph fit`")
    for kind, weights in profile.weights.items():
        if kind not in plain:
            raise FormatError(f"{path}: there is no kind {kind!r}; use {', '.join(plain)}")
        if unknown := sorted(weights.keys() - {BIAS, *plain[kind]}):
            names = ", ".join(dict.fromkeys([*plain[kind], BIAS]))
            raise FormatError(f"{path}: {kind!r} has no evidence {unknown[0]!r}; use {names}")
    return profile


def _parsed(path: Path) -> Profile:
    remedy = "make a profile with `sgraph fit`"
    try:
        return Profile.model_validate(tomllib.loads(read_text(path)))
    except ValidationError as error:
        raise FormatError(f"{path}: {first_problem(error)}; {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path}: {error}; {remedy}") from error
