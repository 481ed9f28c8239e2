"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from itertools import chain


def csv_text(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in chain([columns], rows))
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    risky = isinstance(cell, str) and (
        cell[:1] in ("\t", "\r") or cell.lstrip()[:1] in ("=", "+", "-", "@")
    )
    return f"'{cell}" if risky else cell
