"""The store on a Neo4j server."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions
from neo4j.graph import Node, Path, Relationship

from sgraph.errors import SgraphError, StoreError, UsageError
from sgraph.store.engine import (
    FORMAT,
    Row,
    Run,
    T,
    check_format,
    faulty_query,
    query_text,
    script,
    too_slow,
    unreleased_format,
)
from sgraph.store.protocol import Rows
from sgraph.store.upgrade import upgrade_clips
from sgraph.store.values import element, to_rows

CONNECT_S = 4.0
# Outlasts a deadlock or a quick restart. The driver's own 30 s looks like a hang.
RETRY_S = 10.0


class Neo4j:
    def __init__(self, url: str) -> None:
        if "@" in url:
            raise UsageError(
                "a Neo4j address cannot hold a login; set NEO4J_USERNAME and NEO4J_PASSWORD"
            )
        self._url = url
        password = os.environ.get("NEO4J_PASSWORD")
        try:
            address = urlsplit(url)
            if not address.hostname or address.port == 0:
                raise ValueError(url)
            self._driver = neo4j.GraphDatabase.driver(
                url,
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
                connection_timeout=CONNECT_S,
                connection_acquisition_timeout=CONNECT_S,
                max_transaction_retry_time=RETRY_S,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise UsageError("the Neo4j address is faulty; write neo4j://HOST:PORT") from error
        try:
            self._format = self._read_format()
            if self._format:
                self._upgrade()
        except SgraphError:
            self.close()
            raise

    def close(self) -> None:
        self._driver.close()

    def read(self, work: Callable[[Run], T]) -> T:
        with self._session() as session:
            return session.execute_read(_in_transaction, work)

    def read_clip(self, clip_id: str, work: Callable[[Run], T]) -> T:
        # Neo4j has no snapshots: without the clip's lock, a read could span two versions of it.
        def locked(run: Run) -> T:
            run("lock_clip", clip=clip_id)
            return work(run)

        with self._session() as session:
            return session.execute_write(_in_transaction, locked)

    def write(self, work: Callable[[Run], T]) -> T:
        self._upgrade()
        with self._session() as session:
            return session.execute_write(_in_transaction, work)

    def write_large(self, work: Callable[[Run], None]) -> None:
        self.write(work)

    def erase(self, work: Callable[[Run], None]) -> None:
        self.write(work)

    def query(self, cypher: str, max_rows: int, timeout_s: float) -> Rows:
        with self._session(neo4j.READ_ACCESS) as session:
            try:
                with session.begin_transaction(timeout=timeout_s) as transaction:
                    result = transaction.run(cypher)
                    return to_rows(list(result.keys()), result, max_rows, _unwrap)
            except exceptions.Neo4jError as error:
                if "TransactionTimedOut" in error.code:
                    raise too_slow(timeout_s) from error
                if ".Statement." in error.code:
                    raise faulty_query(error.message) from error
                raise

    def _upgrade(self) -> None:
        """Bring an older store, or an empty database, to the current format."""
        if self._format == FORMAT:
            return
        *schema, marker = *script("neo4j", "format_1"), *script("neo4j", "format_2")
        with self._session() as session:
            for statement in schema:
                session.execute_write(_create_schema, statement)
            upgrade_clips(lambda work: session.execute_write(_in_transaction, work))
            session.execute_write(_create_schema, marker)
        self._format = FORMAT

    def _read_format(self) -> int:
        """0 for a database that sgraph has never written to."""
        # Not retried, so that a dead server is reported at once.
        with self._session(neo4j.READ_ACCESS) as session:
            found: int = max(session.run(query_text("neo4j", "format")).value(), default=0)
            indexes = session.run(query_text("neo4j", "indexes")).value()
        check_format(found, self._url)
        if found == FORMAT and "sgraph_block_clip" not in indexes:
            raise unreleased_format(self._url)
        return found

    @contextmanager
    def _session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(
                database=os.environ.get("NEO4J_DATABASE") or None,
                default_access_mode=access,
                # In a cluster, this makes a read see the writes before it.
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session:
                yield session
        except exceptions.Neo4jError as error:
            if isinstance(error, exceptions.AuthError) or "RateLimit" in error.code:
                raise StoreError(
                    f"Neo4j at {self._url} refused the login; "
                    "set NEO4J_USERNAME and NEO4J_PASSWORD to the right ones"
                ) from None
            raise StoreError(
                f"Neo4j at {self._url} failed: {' '.join(error.message.split())}; "
                "see the server's log"
            ) from error
        except (exceptions.DriverError, OSError, ValueError) as error:
            # The driver reports some failures to look up a host as a plain ValueError.
            if isinstance(error, ValueError) and not isinstance(error.__cause__, OSError):
                raise
            raise StoreError(
                f"cannot reach Neo4j at {self._url}; check the address and its scheme, "
                "or start the server (`docker compose up -d`)"
            ) from error


def _in_transaction(transaction: neo4j.ManagedTransaction, work: Callable[[Run], T]) -> T:
    def run(query: str, /, **parameters: object) -> list[Row]:
        result = transaction.run(query_text("neo4j", query), parameters)
        # A query with many rows packs them into one record, which the driver reads twice as fast.
        rows = result.value()[0] if list(result.keys()) == ["rows"] else result.values()
        # A scan can meet a node as another transaction deletes it, and then reads nulls.
        return [row for row in rows if row[0] is not None]

    return work(run)


def _create_schema(transaction: neo4j.ManagedTransaction, statement: str) -> None:
    transaction.run(statement).consume()


def _unwrap(value: Any) -> Any:
    match value:
        case Node():
            return element(":".join(sorted(value.labels)), dict(value))
        case Relationship():
            return element(value.type, dict(value))
        case Path():
            return {"nodes": value.nodes, "relationships": value.relationships}
    return value
