"""The values in a user's result, as JSON that looks the same from both databases."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from pydantic import JsonValue

from sgraph.store.protocol import Rows


def to_rows(
    columns: list[str], rows: Iterable[Sequence[Any]], max_rows: int, unwrap: Callable[[Any], Any]
) -> Rows:
    """`unwrap` turns the database's nodes, relationships and paths into dicts and lists."""

    def plain(value: Any) -> JsonValue:
        match value := unwrap(value):
            case None | bool() | int() | str():
                return value
            case Decimal() if value == value.to_integral_value():
                return int(value)
            case float() | Decimal():
                return float(value) if math.isfinite(value) else None
            case Mapping():
                return {str(key): plain(item) for key, item in value.items()}
            case list() | tuple():
                return [plain(item) for item in value]
        return str(value)

    taken = list(islice(rows, max_rows + 1))
    named = [dict(zip(columns, map(plain, row), strict=True)) for row in taken[:max_rows]]
    return Rows(columns, named, truncated=len(taken) > max_rows)


def element(label: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    """A node or relationship: its label or type, then its public properties that are set."""
    return {"_label": label} | {
        key: value
        for key, value in sorted(properties.items())
        if value is not None and not key.startswith(("_", "sgraph_"))
    }
