"""How far each kind of evidence can be trusted. The weights are the files in this folder."""

import math
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from sgraph.graph import Frozen

_FOLDER = Path(__file__).parent
BIAS = "bias"


class Profile(Frozen, extra="forbid"):
    """A logistic model for each kind of statement. `default.toml` says what the names mean."""

    models: tuple[str, ...] = ()
    weights: dict[str, dict[str, float]]

    def confidence(self, kind: str, evidence: Mapping[str, float]) -> float:
        weights = self.weights[kind]
        total = sum(weights.get(name, 0) * value for name, value in {BIAS: 1, **evidence}.items())
        return (1 + math.tanh(total / 2)) / 2


@cache
def profile_for(model: str | None) -> Profile:
    """The plain defaults, overlaid with each file whose `models` match the name."""
    weights: dict[str, dict[str, float]] = {}
    for path in sorted(_FOLDER.glob("*.toml")):
        profile = Profile.model_validate(tomllib.loads(path.read_text("utf-8")))
        if any(fnmatch((model or "").lower(), pattern) for pattern in profile.models):
            weights |= profile.weights
    return Profile(weights=weights)
