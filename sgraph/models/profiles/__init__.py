"""How far each model's replies can be trusted. The numbers are the files in this folder."""

import tomllib
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import RootModel

from sgraph.graph import Frozen

_FOLDER = Path(__file__).parent


class Curve(RootModel[tuple[tuple[float, float], ...]]):
    """Points from a model's probability to a confidence, joined by straight lines."""

    def __call__(self, probability: float) -> float:
        given, mapped = np.array(self.root).T
        return float(np.interp(probability, given, mapped))


class Profile(Frozen, extra="forbid"):
    """`default.toml` says what each number means."""

    models: tuple[str, ...] = ()
    noun: Curve
    phrase: Curve
    holds: Curve
    least_litter: float
    least_wet: float
    least_scenery: float
    least_own_share: float
    least_among_options: float
    state_margin: float
    flat_odds: float
    neutral_backing: float
    matcher_weight: float
    prior_weight: float
    held_odds: float
    near_odds: float
    priors: dict[str, float]


@cache
def profile_for(model: str | None) -> Profile:
    """The first whose `models` match the name, or plain defaults."""
    default = _read(_FOLDER / "default.toml")
    for table in map(_read, sorted(_FOLDER.glob("*.toml"))):
        profile = Profile.model_validate(default | table)
        if model and any(fnmatch(model.lower(), pattern) for pattern in profile.models):
            return profile
    return Profile.model_validate(default)


def _read(path: Path) -> dict[str, object]:
    return tomllib.loads(path.read_text("utf-8"))
