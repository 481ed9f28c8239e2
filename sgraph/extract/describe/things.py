"""A confidence for every shipped thing around a person. Free completions name only the top few.

A small model says "book" or "phone" of anything in a hand. So a name counts by how far it stands
above what the models usually give it, which is its prior in the model's profile.
"""

import math
from collections.abc import Mapping
from functools import cache

from sgraph.language.names import names
from sgraph.models.profiles import Profile

LEAST_SHARE = 1e-4
"""Below this, a name's probability says nothing more."""

# No prior counts as lower than this, or the rarest names would need next to no evidence.
_RAREST = -8.0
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


def log_shares(
    held: Mapping[str, float], matched: Mapping[str, float], profile: Profile
) -> dict[str, float]:
    """Both models' probabilities as one. A thing's prior is the mean of this."""
    weights = {name: _matcher_weight(name, profile) for name in candidates()}
    return {
        name: weight * math.log(LEAST_SHARE + matched.get(name, 0))
        + (1 - weight) * math.log(LEAST_SHARE + held.get(name, 0))
        for name, weight in weights.items()
    }


def confidences(
    held: Mapping[str, float], matched: Mapping[str, float], profile: Profile
) -> dict[str, float]:
    """That the person is near each fixed thing, and that they hold each of the others."""
    even = -math.log(len(candidates()))
    odds = {
        name: math.exp(share - profile.prior_weight * max(profile.priors.get(name, even), _RAREST))
        * (profile.near_odds if name in names().fixed else profile.held_odds)
        for name, share in log_shares(held, matched, profile).items()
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


def _matcher_weight(name: str, profile: Profile) -> float:
    is_worn = name == "hair" or (names().kinds.get(name) == "clothes" and name != "clothes")
    return 1 if name in names().fixed else 0 if is_worn else profile.matcher_weight
