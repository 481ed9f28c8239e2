"""A clip's graph while it is being made, held on disk until a store takes all of it."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

from sgraph.errors import StoreError
from sgraph.graph.types import Clip, Entity, Fact, Graph, Step, Window, time_order, with_outer_boxes
from sgraph.store.blocks import Block, blocks_of, with_boxes

_SCHEMA = """
CREATE TABLE step(number INTEGER PRIMARY KEY, firm_s, entities);
CREATE TABLE entity(id PRIMARY KEY, record);
CREATE TABLE fact(step, is_ongoing, record, start_s, end_s, subject, predicate, object);
CREATE TABLE block(kind, start_s, end_s, size, details, data);
CREATE INDEX of_step ON fact(step, is_ongoing);
CREATE INDEX in_time ON fact(start_s, end_s, subject, predicate, object) WHERE NOT is_ongoing;
"""
_ENTITY = "INSERT INTO entity VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record"
_FACTS = """
SELECT record FROM fact WHERE NOT is_ongoing
ORDER BY start_s, end_s, subject, predicate, object, rowid
"""


class Draft:
    """The file is SQLite's own temporary one, of which even a killed process leaves nothing."""

    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.executescript(_SCHEMA)
        self.fact_count = 0

    def close(self) -> None:
        self._file.close()

    def add(self, step: Step) -> None:
        try:
            with self._file as file:
                for entity in step.entities:
                    record = with_outer_boxes(entity, self._entity(entity.id)).model_dump_json()
                    file.execute(_ENTITY, (entity.id, record))
                row = step.firm_s, json.dumps([entity.id for entity in step.entities])
                number = file.execute("INSERT INTO step VALUES (NULL, ?, ?)", row).lastrowid
                for is_ongoing, facts in enumerate((step.facts, step.ongoing)):
                    rows = (
                        (number, is_ongoing, f.model_dump_json(), *time_order(f)) for f in facts
                    )
                    file.executemany("INSERT INTO fact VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
                blocks = blocks_of(step.entities, step.keyframes)
                file.executemany("INSERT INTO block VALUES (?, ?, ?, ?, ?, ?)", blocks)
        except sqlite3.Error as error:
            raise StoreError(
                f"cannot write the graph to a temporary file ({error}); free some space, or set "
                "TMPDIR to another folder"
            ) from error
        self.fact_count += len(step.facts)

    def steps(self) -> Iterator[Step]:
        """Without keyframes. Each entity has its final attributes, and its first and last box."""
        query = "SELECT record FROM fact WHERE step = ? AND is_ongoing = ?"
        for number, firm_s, ids in self._file.execute("SELECT * FROM step"):
            facts, ongoing = (list(self._facts(query, number, which)) for which in (0, 1))
            entities = [entity for entity in map(self._entity, json.loads(ids)) if entity]
            yield Step(firm_s, entities, facts, ongoing)

    def entities(self) -> Iterator[Entity]:
        """Without boxes, which are in the blocks."""
        for (record,) in self._file.execute("SELECT record FROM entity ORDER BY rowid"):
            yield Entity.model_validate(json.loads(record) | {"boxes": ()})

    def facts(self) -> Iterator[Fact]:
        return self._facts(_FACTS)

    def blocks(self) -> Iterator[Block]:
        return map(Block._make, self._file.execute("SELECT * FROM block"))

    def around(self, clip: Clip, windows: Sequence[Window]) -> Graph:
        """Every entity, its boxes near these times, and the facts of those who may be in view."""
        if not windows:
            return Graph(clip=clip, entities=(), facts=())
        near = (
            block.details
            for block in self.blocks()
            if block.kind == "boxes"
            if any(block.start_s <= w.end_s and block.end_s >= w.start_s for w in windows)
        )
        entities = with_boxes(self.entities(), near)
        away = {e.id for e in entities if not e.boxes and (own := self._entity(e.id)) and own.boxes}
        facts = (f for f in self.facts() if not {f.subject, f.object or f.subject} <= away)
        return Graph(clip=clip, entities=entities, facts=tuple(facts))

    def _entity(self, entity_id: str) -> Entity | None:
        row = self._file.execute("SELECT record FROM entity WHERE id = ?", (entity_id,)).fetchone()
        return Entity.model_validate_json(row[0]) if row else None

    def _facts(self, query: str, *parameters: object) -> Iterator[Fact]:
        return (Fact.model_validate_json(row[0]) for row in self._file.execute(query, parameters))
