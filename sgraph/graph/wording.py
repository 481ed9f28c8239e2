"""Entities and facts in the words that a viewer reads."""

from collections import Counter
from collections.abc import Sequence

from sgraph.graph.types import Entity, Fact, Statement, statement


def display_names(entities: Sequence[Entity]) -> dict[str, str]:
    """By id: the label, with as much of the id as tells two of a kind apart."""
    counts = Counter(entity.label for entity in entities)

    def name(entity: Entity) -> str:
        if counts[entity.label] == 1:
            return entity.label
        spaced = entity.id.replace("_", " ")
        return spaced if entity.label in spaced else f"{entity.label} {entity.id}"

    return {entity.id: name(entity) for entity in entities}


def sentence(fact: Fact, names: dict[str, str] | None = None) -> str:
    """Without names, the fact as it is stored, so that its ids can be copied into a command."""
    if names is None:
        return Statement(fact.subject, fact.predicate, fact.object).verbatim()
    return str(statement(fact, names))
