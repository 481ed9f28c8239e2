"""A user's query on the embedded store.

It runs in a process of its own: Ladybug's timeout cannot stop every query, and a query that
crashes it must not take a server down too.
"""

import faulthandler
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, cast

from sgraph.errors import StoreError
from sgraph.store.engine import Row, faulty_query, too_slow
from sgraph.store.ladybug_file import LadybugFile
from sgraph.store.protocol import Rows
from sgraph.store.values import element, to_rows

MEMORY_BYTES = 2**31
# The exit status of a process that `faulthandler` stops.
TIMED_OUT = 1


def query_apart(database: Path | None, cypher: str, max_rows: int, timeout_s: float) -> Rows:
    request = json.dumps([database and str(database), cypher, max_rows, timeout_s])
    # -P keeps modules in the working folder from being imported.
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.run(command, input=request.encode(), capture_output=True, check=False)
    if child.returncode == TIMED_OUT and child.stderr.startswith(b"Timeout"):
        raise too_slow(timeout_s)
    if child.returncode:
        raise StoreError("the query crashed Ladybug or ran out of memory; simplify it")
    reply = json.loads(child.stdout)
    if isinstance(reply, str):
        raise faulty_query(reply)
    return Rows(*reply)


def _unwrap(value: Any) -> Any:
    match value:
        case {"_NODES": nodes, "_RELS": relationships}:
            return {"nodes": nodes, "relationships": relationships}
        case {"_LABEL": label}:
            return element(label, value)
    return value


def _answer(database: str | None, cypher: str, max_rows: int, timeout_s: float) -> Rows | str:
    if database:
        file = LadybugFile(Path(database), read_only=True, memory_bytes=MEMORY_BYTES)
    else:
        file = LadybugFile.empty(None, memory_bytes=MEMORY_BYTES)
    # This watchdog needs no GIL, and still works if the parent is killed.
    faulthandler.dump_traceback_later(timeout_s, exit=True)
    try:
        result = file.execute(cypher)
        rows = (cast(Row, row) for row in result)
        return to_rows(result.get_column_names(), rows, max_rows, _unwrap)
    except RuntimeError as error:
        return str(error)
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    json.dump(_answer(*json.load(sys.stdin)), sys.stdout)
