"""The second source: how well a phrase fits a view's image embedding, against its rivals."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
from scipy.special import logsumexp

from sgraph.language.names import names
from sgraph.models.embedder import Vectors
from sgraph.models.vision.matcher import phrase_vector

Group = Literal["thing", "place", "action"]
_WORDS = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
POSES: dict[str, list[str]] = _WORDS["poses"]
"""The ways to be in each posture."""
# In nats. Past this, a better or a worse fit says nothing more.
_LIMIT = 6.0


class Picture:
    def __init__(self, vector: Vectors) -> None:
        self._vector = vector

    def fit(self, group: Group, words: str) -> float:
        """The log of its odds against an average shipped name of its group."""
        # Not `@`, which wakes BLAS threads that then spin against torch's.
        rivals = np.einsum("ij,j", _vectors(group), self._vector)
        usual = logsumexp(rivals) - np.log(len(rivals))
        return float(np.clip(self._match(group, words) - usual, -_LIMIT, _LIMIT))

    def lead(self, group: Group, ways: list[str], rivals: list[str]) -> float:
        """The log-odds of any of `ways` against the rest of `rivals`."""
        own, other = (
            logsumexp([self._match(group, words) for words in side])
            for side in (ways, [words for words in rivals if words not in ways])
        )
        return float(np.clip(own - other, -_LIMIT, _LIMIT))

    def posture(self, posture: str) -> float:
        return self.lead("action", POSES[posture], [way for ways in POSES.values() for way in ways])

    def person(self) -> float:
        """The log-odds that it shows someone in any posture, and not a thing."""
        posed = [self._match("action", way) for ways in POSES.values() for way in ways]
        things = [self._match("thing", name) for name in shipped("thing") if name != "person"]
        return float(logsumexp(posed) - logsumexp(things))

    def _match(self, group: Group, words: str) -> float:
        return float(phrase_vector(phrase(group, words)) @ self._vector)


def phrase(group: Group, words: str) -> str:
    return str(_WORDS[group].format(words))


@cache
def shipped(group: Group) -> list[str]:
    """No vague kind, such as "device", which would take the share of its members."""
    kinds = names().kinds
    if group == "action":
        return list(names().actions)
    vague = {*kinds.values(), "hand"} - {"food", "clothes", "person"}
    return [
        name
        for name in names().objects
        if name not in vague
        and (kinds.get(name) == "place") == (group == "place")
        and (kinds.get(name) != "person" or name == "person")
    ]


@cache
def _vectors(group: Group) -> Vectors:
    return np.array([phrase_vector(phrase(group, name)) for name in shipped(group)])
