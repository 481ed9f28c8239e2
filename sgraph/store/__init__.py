"""Where graphs are kept: an embedded Ladybug database or a Neo4j server."""

from pathlib import Path

from sgraph import folders
from sgraph.errors import UsageError
from sgraph.store.cypher_store import CypherStore
from sgraph.store.draft import Draft
from sgraph.store.protocol import Expected, Rows, StaleVerdictError, Store

__all__ = ["Draft", "Expected", "Rows", "StaleVerdictError", "Store", "open_store"]

NEO4J_SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")


def open_store(db: str | Path | None = None) -> Store:
    """Open a folder or a Neo4j URL; by default `SGRAPH_DB`, else the user's own store."""
    db = folders.chosen_store(db)
    scheme, is_url, _ = str(db).partition("://")
    if not is_url:
        from sgraph.store.ladybug import Ladybug

        return CypherStore(Ladybug(Path(db)))
    if scheme.lower() not in NEO4J_SCHEMES:
        raise UsageError(f"a store cannot be a {scheme}:// address; give a folder or neo4j://HOST")
    from sgraph.store.neo4j import Neo4j

    return CypherStore(Neo4j(str(db)))
