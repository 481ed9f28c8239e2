"""A confidence for every shipped thing around a person. Free completions name only the top few.

A small model says "book" or "phone" of anything in a hand. So a name counts by how far it stands
above what the models usually give it, which `usual.toml` holds.
"""

import math
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from sgraph.language.names import names

LEAST_SHARE = 1e-4
"""Below this, a name's probability says nothing more."""

# Chosen on the tuning clips. The matcher sees what is there, and only the chat model what is held.
_MATCHED = 0.35
# Taking out all of the usual share would make a fact of any rare name.
_DISCOUNT, _RAREST = 0.7, -8.0
# These follow how often a thing was among those in Charades' labels.
_HELD_ODDS, _NEAR_ODDS = 0.27, 0.11
# Just under what `show` states, and how fast the chat model's agreement lifts that limit.
_GUESS, _AGREEMENT = 0.28, 2
# The matcher offers a thing if it gives it this much, which is over twice an even share.
_OFFERED = 0.02


@cache
def candidates() -> tuple[str, ...]:
    """No liquid, since "water" and "coffee" begin the names of vessels, and no vague kind."""
    kinds = names().kinds
    vague = {*kinds.values(), "hand"} - {"food", "clothes"}
    return tuple(
        name
        for name in names().objects
        if name not in vague and kinds.get(name) not in ("person", "place", "liquid")
    )


@cache
def held_words() -> dict[str, str]:
    """Each one-word way to say a thing that can be held. A wrong plural is no token."""
    portable = [name for name in candidates() if name not in names().fixed]
    ways = [(way, name) for name in portable for way in names().objects[name] if " " not in way]
    return {way + ending: name for ending in ("s", "es", "") for way, name in ways}


def log_shares(held: Mapping[str, float], matched: Mapping[str, float]) -> dict[str, float]:
    """Both models' probabilities as one, in the form of `usual.toml`."""
    return {
        name: _trust_in_matcher(name) * math.log(LEAST_SHARE + matched.get(name, 0))
        + (1 - _trust_in_matcher(name)) * math.log(LEAST_SHARE + held.get(name, 0))
        for name in candidates()
    }


def confidences(held: Mapping[str, float], matched: Mapping[str, float]) -> dict[str, float]:
    """That the person is near each fixed thing, and that they hold each of the others."""
    odds = {
        name: math.exp(share - _DISCOUNT * max(_usual()[name], _RAREST))
        * (_NEAR_ODDS if name in names().fixed else _HELD_ODDS)
        for name, share in log_shares(held, matched).items()
    }
    return {name: value / (1 + value) for name, value in odds.items()}


def vouched(name: str, confidence: float, held: float, matched: float) -> float:
    """The confidence to record. The matcher misses small things, and sees a sidewalk in a tiled
    floor, so it neither overrules the chat model nor makes more than a guess without it. Nor
    does a rare name become more than a guess by its rarity, unless both models offer it."""
    kind = names().kinds.get(name)
    if kind == "vehicle" or (kind == "surface" and name != "stairs"):
        return 0  # These are listed so that their share does not go to something else.
    return max(held, min(confidence, _GUESS + _AGREEMENT * held * (matched > _OFFERED)))


def _trust_in_matcher(name: str) -> float:
    is_worn = name == "hair" or (names().kinds.get(name) == "clothes" and name != "clothes")
    return 1 if name in names().fixed else 0 if is_worn else _MATCHED


@cache
def _usual() -> dict[str, float]:
    return tomllib.loads(files(__package__).joinpath("usual.toml").read_text("utf-8"))
