"""Results go to stdout, and everything else to stderr. Text is shown as it is, never as markup."""

import logging
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import to_json
from rich.cells import cell_len, set_cell_size
from rich.console import Console

from sgraph.errors import SgraphError
from sgraph.textfile import write_whole

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: Any) -> None:
    _write_all(sys.stdout.buffer, to_json(value, indent=2) + b"\n")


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
        print_lines(lines)


def print_lines(lines: Iterable[str]) -> None:
    """Many lines at once, with none of Rich's cost for each."""
    text = "".join(line + os.linesep for line in lines)
    _write_all(sys.stdout.buffer, text.encode(sys.stdout.encoding, errors="replace"))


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
    if out is None:
        _write_all(sys.stdout.buffer, document.encode())
    elif out.is_file() or not out.exists():
        write_whole(out.resolve(), document)
    else:  # A pipe or a device is written to, never replaced.
        try:
            with out.open("wb") as stream:
                _write_all(stream, document.encode())
        except OSError as error:
            raise SgraphError(
                f"cannot write {out}: {error.strerror}; name another place"
            ) from error


def discard_stdout() -> None:
    """Python flushes stdout as it exits, and would report a failed write a second time."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _write_all(stream: BinaryIO, data: bytes) -> None:
    # With PYTHONUNBUFFERED, a write to a disk that fills stops short, and only the next one fails.
    left = memoryview(data)
    while left:
        left = left[stream.write(left) :]
    stream.flush()
