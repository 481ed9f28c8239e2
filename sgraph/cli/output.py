"""Results go to stdout, and everything else to stderr. Text is shown as it is, never as markup."""

import logging
import re
import sys
from collections.abc import Iterable
from typing import Any

import click
from pydantic_core import to_json
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: Any) -> None:
    click.echo(to_json(value, indent=2))


def plain(text: object) -> str:
    """Text with its control characters spelled out, so that a label cannot drive the terminal."""
    return re.sub(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], str(text)
    )


def say(text: str, style: str = "") -> None:
    out.print(plain(text), style=style, soft_wrap=True)


def notice(text: str, style: str = "dim") -> None:
    err.print(plain(text), style=style, soft_wrap=True)


def print_table(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        table.add_column(Text(plain(column)), overflow="fold")
    for row in rows:
        table.add_row(
            *(
                cell if isinstance(cell, Text) else Text(plain("" if cell is None else cell))
                for cell in row
            )
        )
    # In a pipe nothing wraps, so that each row stays one line for grep.
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage(), "yellow" if record.levelno > logging.INFO else "dim")


_notices = _Notices()


def show_notices() -> None:
    logger = logging.getLogger("sgraph")
    logger.addHandler(_notices)
    logger.setLevel(logging.INFO)
    logger.propagate = False
