"""How far statements account for the terms of a text, whatever role each term plays there."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sgraph.graph import Statement
from sgraph.language.terms import KIND, Term, could_be, likeness, terms
from sgraph.models.embedder import Vectors

MATCH = 0.55
"""Two terms at least this alike are taken to mean the same."""
# A "bus stop" is a stop, and only in passing about a bus.
_IN_PASSING = 0.8
# "The resident" may be anyone, in a graph that calls nobody that.
_ANYONE = 0.7

_Senses = tuple[tuple[str, ...], tuple[str, ...]]
"""Those that match by meaning, and those that count only when named outright."""


def cover(wanted: Sequence[Term], statements: Sequence[Statement]) -> Vectors:
    """How well each statement matches each term, from 0 to 1."""
    slots: dict[_Senses, int] = {}
    rows = [[slots.setdefault(slot, len(slots)) for slot in _slots(said)] for said in statements]
    place = {sense: i for i, sense in enumerate({s: 0 for main, _ in slots for s in main})}
    by_slot = np.zeros((len(slots), len(wanted)), np.float32)
    if wanted and place:
        alike = np.array([_alike(term, list(place)) for term in wanted])
        for (main, aside), row in slots.items():
            named = [_IN_PASSING * any(sense in aside for sense in term.senses) for term in wanted]
            best = alike[:, [place[sense] for sense in main]].max(axis=1, initial=0)
            by_slot[row] = np.maximum(best, named)
    return np.asarray(by_slot[np.array(rows, int).reshape(-1, 3)].max(axis=1))


def share(covered: Vectors, wanted: Sequence[Term]) -> Vectors:
    """The share of the terms that each row accounts for. Nearly every fact has a person in it."""
    weights = np.array([t.weight * (0.3 if t.is_person else 1) for t in wanted], np.float32)
    return covered @ (weights / weights.sum()) if wanted else np.ones(len(covered), np.float32)


def _alike(term: Term, senses: Sequence[str]) -> Vectors:
    alike: Vectors = likeness(term.senses, senses).max(axis=0)
    if term.is_person and alike.max() < KIND:
        alike[[could_be(term.senses[0], sense) for sense in senses]] = _ANYONE
    return alike


@lru_cache(maxsize=50_000)
def _slots(said: Statement) -> tuple[_Senses, _Senses, _Senses]:
    # With its article, "putting something on the" is not read as "putting on".
    doing = terms(f"{said.predicate} the" if said.object else said.predicate)
    # In "someone is eating", who it is stands in the subject.
    predicate = tuple(sense for term in doing if not term.is_person for sense in term.senses)
    return _label(said.subject), (predicate, ()), _label(said.object or "")


def _label(label: str) -> _Senses:
    said = terms(label)
    heads = [term for term in said if term.weight == 1 and not term.senses[0].isdigit()][-1:]
    main = (sense for term in (*heads, *(t for t in said if t.is_person)) for sense in term.senses)
    return tuple(main), tuple(sense for term in said for sense in term.senses)
