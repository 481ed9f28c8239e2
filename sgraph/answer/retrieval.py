"""Finding the threads that some words are about, by meaning and through chains of facts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgraph.answer.threads import Thread
from sgraph.graph import Entity
from sgraph.language.terms import Term, likeness, terms
from sgraph.models.embedder import Vectors

SUBJECT, PREDICATE, OBJECT, DETAIL = range(4)
MATCH = 0.55
"""Two terms at least this alike are taken to mean the same."""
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


class Index:
    def __init__(self, threads: Sequence[Thread]) -> None:
        self.threads = threads
        texts: dict[str, int] = {}
        self._slots = np.array(
            [[texts.setdefault(text, len(texts)) for text in _slot_texts(t)] for t in threads], int
        ).reshape(-1, 4)
        senses: dict[str, int] = {}
        self._texts = [
            [senses.setdefault(sense, len(senses)) for term in terms(text) for sense in term.senses]
            for text in texts
        ]
        self._senses = list(senses)
        self._by_entity: dict[str, list[int]] = defaultdict(list)
        for index, thread in enumerate(threads):
            for entity in _entities(thread):
                self._by_entity[entity.id].append(index)

    def slots(self, wanted: Sequence[Term]) -> Vectors:
        """How well each slot of each thread matches each term."""
        by_text = np.zeros((len(self._texts), len(wanted)), np.float32)
        if wanted and self._senses:
            alike = np.array([likeness(t.senses, self._senses).max(axis=0) for t in wanted])
            for row, senses in enumerate(self._texts):
                by_text[row] = alike[:, senses].max(axis=1, initial=0)
        slots: Vectors = by_text[self._slots]
        # An entity's details count only when they are named outright.
        slots[:, DETAIL] *= slots[:, DETAIL] > 0.9
        return slots

    def read(self, wanted: Sequence[Term], any_action: bool = False) -> list[Reading]:
        """The best reading of the terms for every thread.

        With `any_action`, the terms only pick out a thing, as in "what became of the cup she took".
        """
        slots = self.slots(wanted)
        own = slots.max(axis=1)
        readings = [Reading(t, (), own[i], slots[i]) for i, t in enumerate(self.threads)]
        weights = np.array([term.weight for term in wanted])
        if not self.threads or not wanted:
            return readings
        # A support must be spelled out: "the table she sat at" names the sitting.
        named = [
            i
            for i in np.argsort(-own @ weights, kind="stable")
            if names_predicate(self.threads[i], slots[i], wanted)
        ]
        named = named[:_MOST_SUPPORTS]
        for _ in range(_MOST_LINKS):
            for support in [readings[i] for i in named]:
                for entity in _entities(support.thread):
                    for index in self._by_entity[entity.id]:
                        linked = _link(
                            self.threads[index], slots[index], support, entity, wanted, any_action
                        )
                        if (
                            linked
                            and linked.cover @ weights > readings[index].cover @ weights + 0.01
                        ):
                            readings[index] = linked
        return readings


def _fitting(thread: Thread, wanted: Sequence[Term]) -> NDArray[np.bool_]:
    """The terms that could name a thread's predicate: "at" does not name "sitting at"."""
    heavy = any(term.weight == 1 for term in terms(thread.predicate))
    return np.array([term.weight == 1 or not heavy for term in wanted], dtype=bool)


def names_predicate(thread: Thread, slots: Vectors, wanted: Sequence[Term]) -> bool:
    return bool(slots[PREDICATE, _fitting(thread, wanted)].max(initial=0) >= MATCH)


def _link(
    thread: Thread,
    slots: Vectors,
    support: Reading,
    pivot: Entity,
    wanted: Sequence[Term],
    any_action: bool,
) -> Reading | None:
    chain = (support.thread, *support.supports)
    own = slots.max(axis=0)
    adds = support.cover - own >= MATCH / 2
    if thread in chain or not adds.any():
        return None
    # The thread must bring something of its own, or everything a person does would follow from
    # any one thing they do.
    verbs = np.maximum.reduce(
        [support.slots[PREDICATE], support.cover * (support.slots.max(axis=0) < MATCH)]
    )
    brings = ((slots[PREDICATE] >= MATCH) & (verbs < MATCH) & _fitting(thread, wanted)).any()
    if not brings and not (any_action and pivot is thread.object and slots[OBJECT].max() >= MATCH):
        return None
    return Reading(thread, chain, np.maximum(own, support.cover), slots)


def _entities(thread: Thread) -> list[Entity]:
    return [thread.subject, thread.object] if thread.object else [thread.subject]


def _slot_texts(thread: Thread) -> tuple[str, str, str, str]:
    details = [value for entity in _entities(thread) for value in entity.attributes.values()]
    details += [entity.id.removeprefix(entity.label) for entity in _entities(thread)[:1]]
    label = thread.object.label if thread.object else ""
    # With its article, "putting something on the" is not read as "putting on".
    predicate = f"{thread.predicate} the" if label else thread.predicate
    return thread.subject.label, predicate, label, " ".join(details)
