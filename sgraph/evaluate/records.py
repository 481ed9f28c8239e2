"""Reading CSV, JSON and JSON Lines files as records with uniform keys."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sgraph import textfile
from sgraph.errors import FormatError

MAX_FILE_BYTES = 2 * 1024**3
MAX_ROWS_ABOVE_HEADER = 20
QUESTION_KEYS = ("question", "question_text", "query", "prompt", "q")
_SEPARATORS = ",;\t|"


class Record(NamedTuple):
    where: str
    fields: dict[str, Any]
    """Without the empty ones."""

    def first(self, *keys: str) -> Any:
        return next((self.fields[key] for key in keys if key in self.fields), None)

    def text(self, *keys: str) -> str | None:
        value = self.first(*keys)
        return None if value is None else self.scalar(value, keys[0])

    def scalar(self, value: object, what: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, str | int | float):
            raise self.fault(f"{what} is {value!r:.40}; give a text or a number")
        text = str(value).strip()
        if re.search(r"[\ud800-\udfff]", text):
            raise self.fault(f"{what} holds half of a Unicode character; remove it")
        return text

    def fault(self, message: str) -> FormatError:
        return FormatError(f"{self.where}: {message}")


def read_text(path: Path) -> str:
    """With every line end as a line feed."""
    return re.sub(r"\r\n?", "\n", textfile.read_text(path, MAX_FILE_BYTES))


def read_records(
    path: Path, holder: str = "questions", keys: Sequence[str] = QUESTION_KEYS
) -> list[Record]:
    """A JSON file is a list of objects, or holds one under the key `holder`.

    A table's header is the first row with one of `keys`.
    """
    text = read_text(path)
    suffix = path.suffix.lower()
    is_json = suffix in (".json", ".jsonl", ".ndjson") or (
        suffix not in (".csv", ".tsv") and text.lstrip().startswith(("{", "["))
    )
    try:
        if is_json:
            return [_record(*found) for found in _json_values(path.name, text, holder)]
        return list(_csv_records(path.name, text, keys))
    except json.JSONDecodeError as error:
        raise FormatError(
            f"{path.name}, line {error.lineno}: this is not JSON ({error.msg}); correct it"
        ) from error
    except (RecursionError, ValueError) as error:
        raise FormatError(
            f"{path.name} is nested too deeply or holds an endless number; correct it"
        ) from error


def _key(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def _record(where: str, value: object) -> Record:
    if not isinstance(value, dict):
        raise FormatError(f'{where} is not an object; write it as {{"question": ...}}')
    given = {k: v.strip() if isinstance(v, str) else v for k, v in value.items()}
    return Record(where, {_key(k): v for k, v in given.items() if v not in (None, "", [], {})})


def _json_values(name: str, text: str, holder: str) -> Iterator[tuple[str, object]]:
    """One JSON value after another, which covers both a JSON file and JSON Lines."""
    decoder, visible = json.JSONDecoder(), re.compile(r"\S")
    counted, end, line = 0, 0, 1
    while found := visible.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        value, end = decoder.raw_decode(text, counted)
        if isinstance(value, dict) and isinstance(value.get(holder), list):
            value = value[holder]
        if isinstance(value, list):
            yield from ((f"{name}, entry {n}", entry) for n, entry in enumerate(value, 1))
        else:
            yield f"{name}, line {line}", value


def _csv_records(name: str, text: str, needed: Sequence[str]) -> Iterator[Record]:
    source = io.StringIO(text)
    skipped, separator, header = _header(name, source, needed)
    keys = [_key(title) for title in header]
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise FormatError(f"{name} has two columns named {twice}; remove one")
    # Strict, since an unclosed quote would otherwise swallow the rows below it.
    rows = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in rows:
            where = f"{name}, line {line}"
            line = skipped + rows.line_num + 1
            if "".join(row[len(header) :]).strip():
                raise FormatError(
                    f"{where} has more cells than the header; "
                    f"put quotes around text that holds {separator!r}"
                )
            if "".join(row).strip() and row != header:
                yield _record(where, dict(zip(keys, row, strict=False)))
    except csv.Error as error:
        raise FormatError(f"{name}, line {line}: {error}; check its quotes") from error


def _header(name: str, source: io.StringIO, keys: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line, separator and cells of the first row with one of these columns."""
    for number, line in enumerate(islice(source, MAX_ROWS_ABOVE_HEADER + 1), 1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            start = line[: csv.field_size_limit()]
            cells = next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])
            if any(_key(cell) in keys for cell in cells):
                return number, separator, cells
    raise FormatError(f"{name} has no column named {keys[0]}; add a header row that has one")
