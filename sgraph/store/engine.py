"""What a database must offer for the store to run on it, and the query files that it runs."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

from sgraph.errors import StoreError, UsageError
from sgraph.store.protocol import Rows

FORMAT = 2
# Bounds the memory that one query takes; a transaction holds any number of them.
ROWS_PER_QUERY = 2_000
_BLOCKS_PER_QUERY = 50

T = TypeVar("T")
Row = list[Any]


class Run(Protocol):
    """Runs the query file of this name inside the current transaction."""

    def __call__(self, query: str, /, **parameters: object) -> list[Row]: ...


class Engine(Protocol):
    """`work` may run more than once, so it must have no effect outside its transaction."""

    def read(self, work: Callable[[Run], T]) -> T: ...

    def read_clip(self, clip_id: str, work: Callable[[Run], T]) -> T:
        """Like `read`, and no writer changes this clip meanwhile."""

    def write(self, work: Callable[[Run], T]) -> T: ...

    def write_large(self, work: Callable[[Run], None]) -> None:
        """Like `write`, and this process needs no more memory for more rows."""

    def erase(self, work: Callable[[Run], None]) -> None:
        """Like `write`, and what it deletes leaves the disk as far as the database allows."""

    def query(self, cypher: str, max_rows: int, timeout_s: float) -> Rows: ...

    def close(self) -> None: ...


def run_rows(run: Run, query: str, rows: Iterable[dict[str, Any]]) -> None:
    left, most = iter(rows), _BLOCKS_PER_QUERY if query == "add_blocks" else ROWS_PER_QUERY
    while some := list(islice(left, most)):
        run(query, rows=some)


@cache
def query_text(dialect: str, name: str) -> str:
    """The dialect's own file if it has one, else the shared one."""
    package = Path(__file__).parents[1]
    # A wheel carries the folder inside the package; a checkout has it beside the package.
    folder = package / "cypher" if (package / "cypher").is_dir() else package.parent / "cypher"
    own = folder / dialect / f"{name}.cypher"
    return (own if own.exists() else folder / f"{name}.cypher").read_text(encoding="utf-8")


def script(dialect: str, name: str) -> list[str]:
    """The statements of a file that holds several."""
    return [part for part in query_text(dialect, name).split(";\n") if part.strip()]


def check_format(found: int, place: object) -> None:
    if found > FORMAT:
        raise StoreError(
            f"the store at {place} has format {found}, and this sgraph reads up to {FORMAT}; "
            "upgrade sgraph"
        )


def unreleased_format(place: object) -> StoreError:
    return StoreError(
        f"the store at {place} lacks a part of format {FORMAT}, as those of development versions "
        "do; run `sgraph export --all` with the version that made it, and import into a new store"
    )


def too_slow(timeout_s: float) -> StoreError:
    return StoreError(
        f"the query hit the time limit of {timeout_s:g} s; narrow it or raise the limit"
    )


def faulty_query(message: str) -> UsageError:
    return UsageError(f"the query is faulty: {' '.join(message.split())}")
