"""Results go to stdout, and everything else to stderr. Text is shown as it is, never as markup."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from pydantic_core import to_json
from rich.cells import cell_len, set_cell_size
from rich.console import Console

from sgraph.textfile import write_whole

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
    """One line a row, for grep. Rich's own table takes seconds to lay out a large corpus."""
    cells = [
        [plain("" if cell is None else cell).replace("\n", "\\n") for cell in row]
        for row in (columns, *rows)
    ]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    head, *lines = ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells)
    say(head, "bold")
    if lines:
        click.echo("\n".join(lines))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage(), "yellow" if record.levelno > logging.INFO else "dim")


_notices = _Notices()


def show_notices() -> None:
    logger = logging.getLogger("sgraph")
    logger.addHandler(_notices)
    logger.setLevel(logging.INFO)
    logger.propagate = False


def write_out(document: str, out: Path | None) -> None:
    """A document, byte for byte, to a file or else to stdout."""
    if out:
        write_whole(out, document)
    else:
        click.echo(document.encode(), nl=False)
