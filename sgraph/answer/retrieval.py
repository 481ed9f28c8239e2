"""Finding the threads that some words are about, by meaning and through chains of facts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgraph.answer.threads import Thread
from sgraph.graph import Entity
from sgraph.language.terms import KIND, Term, could_be, likeness, terms
from sgraph.models.embedder import Vectors

SUBJECT, PREDICATE, OBJECT = range(3)
MATCH = 0.55
"""Two terms at least this alike are taken to mean the same."""
# A "bus stop" is a stop, and only in passing about a bus. A red car is red in the same way.
_IN_PASSING = 0.8
# "The resident" may be anyone, in a graph that calls nobody that.
_ANYONE = 0.7
_MOST_LINKS = 2
_MOST_SUPPORTS = 40


class Reading(NamedTuple):
    """One way to understand some words: a thread, and others that say which entity is meant."""

    thread: Thread
    supports: tuple[Thread, ...]
    cover: Vectors
    """How well each term is accounted for."""
    slots: Vectors
    """The same, by each slot of `thread` alone."""


class _Slot(NamedTuple):
    """The senses that match by meaning, and those that count only when named outright."""

    main: tuple[str, ...]
    aside: tuple[str, ...] = ()


class Index:
    def __init__(self, threads: Sequence[Thread]) -> None:
        self.threads = threads
        slots: dict[_Slot, int] = {}
        met: dict[str, _Slot] = {}
        rows = [[slots.setdefault(slot, len(slots)) for slot in _slots(t, met)] for t in threads]
        self._rows = np.array(rows, int).reshape(-1, 3)
        self._senses = list(dict.fromkeys(sense for slot in slots for sense in slot.main))
        place = {sense: index for index, sense in enumerate(self._senses)}
        self._slots = [([place[sense] for sense in slot.main], slot.aside) for slot in slots]

    def slots(self, wanted: Sequence[Term]) -> Vectors:
        """How well each slot of each thread matches each term."""
        by_slot = np.zeros((len(self._slots), len(wanted)), np.float32)
        if wanted and self._senses:
            alike = np.array([self._alike(term) for term in wanted])
            for row, (main, aside) in enumerate(self._slots):
                named = [_IN_PASSING * any(s in aside for s in term.senses) for term in wanted]
                by_slot[row] = np.maximum(alike[:, main].max(axis=1, initial=0), named)
        return np.asarray(by_slot[self._rows])

    def has_kind(self, wanted: Sequence[Term]) -> bool:
        """Whether any of the terms is a label or predicate, and not just someone's name."""
        return bool(self._senses) and any(self._alike(term).max() >= MATCH for term in wanted)

    def _alike(self, term: Term) -> Vectors:
        alike: Vectors = likeness(term.senses, self._senses).max(axis=0)
        if term.is_person and alike.max() < KIND:
            alike[[could_be(term.senses[0], sense) for sense in self._senses]] = _ANYONE
        return alike

    def read(self, wanted: Sequence[Term], any_action: bool = False) -> list[Reading]:
        """The best reading of the terms for every thread.

        With `any_action`, the terms only pick out a thing, as in "what became of the cup she took".
        """
        slots = self.slots(wanted)
        own = slots.max(axis=1)
        readings = [Reading(t, (), own[i], slots[i]) for i, t in enumerate(self.threads)]
        if not self.threads or not wanted:
            return readings
        weights = np.array([term.weight for term in wanted])
        # A support must be spelled out: "the table she sat at" names the sitting.
        ranked = np.argsort(-own @ weights, kind="stable")
        hinted = slots[:, PREDICATE].max(axis=1) >= MATCH
        named = [i for i in ranked if hinted[i] and names_predicate(readings[i], wanted)]
        heads: dict[str, list[int]] = defaultdict(list)
        about = np.flatnonzero(any_action & (slots[:, OBJECT].max(axis=1) >= MATCH))
        for index in dict.fromkeys([*named, *about]):
            for entity in self.threads[index].entities:
                heads[entity.id].append(index)
        for _ in range(_MOST_LINKS):
            for support in [readings[i] for i in named[:_MOST_SUPPORTS]]:
                for pivot in support.thread.entities:
                    for index in heads[pivot.id]:
                        head = readings[index]
                        cover = np.maximum(own[index], support.cover)
                        gains = cover @ weights > head.cover @ weights + 0.01
                        if gains and _links(head, support, pivot, wanted, any_action):
                            chain = (support.thread, *support.supports)
                            readings[index] = head._replace(supports=chain, cover=cover)
        return readings


def names_predicate(reading: Reading, wanted: Sequence[Term]) -> bool:
    return bool(_naming(reading, wanted, MATCH).any())


def _naming(reading: Reading, wanted: Sequence[Term], least: float) -> NDArray[np.bool_]:
    """The terms that name a thread's predicate: "at" does not name "sitting at"."""
    heavy = any(term.weight == 1 for term in terms(reading.thread.predicate))
    fitting = np.array([term.weight == 1 or not heavy for term in wanted], dtype=bool)
    return np.asarray(fitting & (reading.slots[PREDICATE] >= least))


def _links(
    head: Reading, support: Reading, pivot: Entity, wanted: Sequence[Term], any_action: bool
) -> bool:
    own = head.slots.max(axis=0)
    if (
        head.thread in (support.thread, *support.supports)
        or (support.cover - own).max() < MATCH / 2
    ):
        return False
    # The head must bring a verb of its own, or everything a person does would follow from any
    # one thing they do.
    taken = (support.slots[PREDICATE] >= MATCH) | (
        support.cover - support.slots.max(axis=0) >= MATCH / 2
    )
    verbs = np.flatnonzero(_naming(head, wanted, _IN_PASSING) & ~taken)
    if not verbs.size:
        return any_action and pivot is head.thread.object and head.slots[OBJECT].max() >= MATCH
    # In "next to the chair she sat in", it is the chair that something is next to.
    following = next((i for i in range(verbs[0] + 1, len(wanted)) if wanted[i].weight == 1), None)
    return following is None or not wanted[following].is_thing or bool(own[following] >= MATCH)


def _slots(thread: Thread, entities: dict[str, _Slot]) -> tuple[_Slot, _Slot, _Slot]:
    """`entities` remembers the slots of those already met."""
    for entity in thread.entities:
        if entity.id not in entities:
            is_value = thread.is_attribute and entity is thread.object
            entities[entity.id] = _Slot(_senses(entity.label)) if is_value else _entity_slot(entity)
    predicate = _predicate_slot(thread.predicate, thread.object is not None)
    target = entities[thread.object.id] if thread.object else _Slot(())
    return entities[thread.subject.id], predicate, target


@lru_cache(maxsize=10_000)
def _predicate_slot(predicate: str, has_object: bool) -> _Slot:
    # With its article, "putting something on the" is not read as "putting on".
    said = terms(f"{predicate} the" if has_object else predicate)
    # In "someone is eating", who it is stands in the subject.
    return _Slot(tuple(sense for term in said if not term.is_person for sense in term.senses))


def _entity_slot(entity: Entity) -> _Slot:
    label = terms(entity.label)
    head = next((t for t in reversed(label) if t.weight == 1 and not t.senses[0].isdigit()), None)
    number = entity.id.rpartition("_")[2]
    aside = " ".join([*entity.attributes.values(), number if number.isdigit() else ""])
    people = [sense for term in label if term.is_person for sense in term.senses]
    return _Slot((*(head.senses if head else ()), *people), _senses(entity.label) + _senses(aside))


def _senses(text: str) -> tuple[str, ...]:
    return tuple(sense for term in terms(text) for sense in term.senses)
