"""Checking how a question describes something. What the graph cannot check is granted, and said."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sgraph.answer.grounding.scene import Scene
from sgraph.graph import Entity, Fact
from sgraph.graph.occurrences import sure
from sgraph.language.meaning import action, colours, covers
from sgraph.language.terms import terms, words

_POSITIONS = {"first": 0, "second": 1, "third": 2}


class Referent(NamedTuple):
    entity: Entity
    unchecked: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    """The unchecked words that stand in the way of a yes, such as a role."""
    facts: tuple[Fact, ...] = ()

    def granting(self, said: str, *, doubt: bool = False) -> "Referent":
        doubts = (*self.doubts, said) if doubt else self.doubts
        return self._replace(unchecked=(*self.unchecked, said), doubts=doubts)


def colour_of(entity: Entity) -> str | None:
    return entity.attributes.get("colour") or entity.attributes.get("color")


def with_detail(scene: Scene, found: list[Referent], detail: str) -> list[Referent]:
    """Those that a detail fits best, and none that it contradicts."""
    if detail in _POSITIONS:  # in order of coming into view
        ids = list(dict.fromkeys(o.subject.id for o in scene.presence([r.entity for r in found])))
        return [r for r in found if r.entity.id in ids[_POSITIONS[detail] :][:1]]
    wanted, labels = _senses([detail]), {referent.entity.label for referent in found}
    known = {r.entity.id: [r.entity.label, *r.entity.attributes.values()] for r in found}
    telling = scene.occurrences(
        lambda s: s.subject in labels and _share(wanted, [s.object or s.predicate]) > 0, known
    )
    for o in sure(telling):
        if o.subject.id in known and (not o.object or action(o.predicate).verb):
            traits = [o.object.label, *o.object.attributes.values()] if o.object else []
            known[o.subject.id] += [o.predicate, *traits]
    shares = {
        r.entity.id: _share(wanted, known[r.entity.id])
        for r in found
        if not _contradicts(r.entity, detail) or colours(detail) <= _senses(known[r.entity.id])
    }
    best = max(shares.values(), default=0)
    kept = [referent for referent in found if shares.get(referent.entity.id) == best]
    if best and len(kept) == 1:  # Whoever is picked out by their looks is meant, role or not.
        kept = [kept[0]._replace(doubts=())]
    if not best:
        return [referent.granting(detail) for referent in kept]
    unmet = (
        " ".join(sorted(w for w in wanted if not _share({w}, known[r.entity.id]))) for r in kept
    )
    return [r.granting(rest) if rest else r for r, rest in zip(kept, unmet, strict=True)]


def _share(wanted: set[str], texts: Sequence[str]) -> float:
    known = _senses(texts) | {word for text in texts for word in words(text)}
    met = [w for w in wanted if w in known or (not colours(w) and any(covers(w, k) for k in known))]
    return len(met) / max(len(wanted), 1)


def _senses(texts: Iterable[str]) -> set[str]:
    said = [term.senses[0] for text in texts for term in terms(text) if term.weight == 1]
    return {next(iter(colours(sense)), sense) for sense in said} - {"clothes", "colour", "wear"}


def _contradicts(entity: Entity, detail: str) -> bool:
    """It has another colour. But blue jeans do not contradict a red shirt."""
    looks = colour_of(entity)
    if looks is None:
        looks = entity.attributes.get("clothing") or entity.label
        if (named := _senses([detail]) - colours(detail)) and named.isdisjoint(_senses([looks])):
            return False
    return bool(colours(detail) and colours(looks)) and colours(detail).isdisjoint(colours(looks))
