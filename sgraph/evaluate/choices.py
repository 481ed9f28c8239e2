"""A record's choices, and which of them its answer names."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase
from typing import Literal, NamedTuple

from sgraph.evaluate.records import Record

AnswersAs = Literal["text", "letter", "index0", "index1"]
CHOICES_KEYS = ("choices", "options", "candidates")
CHOICE_KEY = re.compile(
    r"(?:choice|option|answer|a)_?(\d{1,2})|(?:(?:choice|option|answer)_)?([a-h])"
)
MAX_CHOICES = 26


class Marked(NamedTuple):
    """A question that has both choices and an answer."""

    record: Record
    choices: tuple[str, ...]
    answer: str


def read_choices(record: Record) -> tuple[str, ...]:
    listed = record.first(*CHOICES_KEYS)
    values = _columns(record) if listed is None else read_list(record, listed, "|\n;")
    choices = tuple(
        record.scalar(v.get("choice", v.get("text")) if isinstance(v, dict) else v, "a choice")
        for v in values
    )
    if "" in choices:
        raise record.fault("a choice is empty; fill it in or remove it")
    if len(choices) == 1 or len(choices) > MAX_CHOICES:
        raise record.fault(
            f"there must be 2 to {MAX_CHOICES} choices, not {len(choices)}; "
            "give each a column, or separate them with |"
        )
    return choices


def read_list(record: Record, value: object, separators: str) -> list[object]:
    """A list, or a cell that spells one: as JSON, as pandas writes it, or with a separator."""
    if isinstance(value, str) and value[0] + value[-1] == "[]":
        for parse in (json.loads, ast.literal_eval):
            try:
                return list(parse(value))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        raise record.fault(f"{value!r:.40} is not a list; separate its entries with |")
    if isinstance(value, str):
        return list(value.split(next((s for s in separators if s in value), separators[0])))
    if isinstance(value, dict):
        return [value[key] for key in sorted(value, key=lambda key: (len(key), key))]
    return value if isinstance(value, list) else [value]


def _numbered(record: Record) -> dict[int, object]:
    """The choices that have a column each. Letters count from 0."""
    matches = ((CHOICE_KEY.fullmatch(key), value) for key, value in record.fields.items())
    return {int(m[1]) if m[1] else ascii_lowercase.index(m[2]): value for m, value in matches if m}


def _columns(record: Record) -> list[object]:
    numbered = _numbered(record)
    first = 0 if 0 in numbered or {"b", "option_b", "choice_b"} & record.fields.keys() else 1
    if sorted(numbered) != list(range(first, first + len(numbered))):
        raise record.fault("a choice is empty but a later one is not; close the gap")
    return [numbered[number] for number in sorted(numbered)]


def _by_text(row: Marked) -> int | None:
    def loose(text: str) -> str:
        return " ".join(text.casefold().rstrip(".").split())

    if row.answer in row.choices:
        return row.choices.index(row.answer)
    return next((i for i, c in enumerate(row.choices) if loose(c) == loose(row.answer)), None)


def _by_letter(row: Marked) -> int | None:
    match = re.fullmatch(r"\(?([a-z])[.)]?", row.answer.lower())
    return _within(row, ascii_lowercase.index(match[1])) if match else None


def _by_index(first: int) -> Callable[[Marked], int | None]:
    def read(row: Marked) -> int | None:
        match = re.fullmatch(r"(\d{1,2})(\.0+)?", row.answer)
        return _within(row, int(match[1]) - first) if match else None

    return read


def _within(row: Marked, index: int) -> int | None:
    return index if 0 <= index < len(row.choices) else None


_READERS: dict[AnswersAs, Callable[[Marked], int | None]] = {
    "text": _by_text,
    "letter": _by_letter,
    "index0": _by_index(0),
    "index1": _by_index(1),
}


def right_choices(rows: Sequence[Marked], answers_as: AnswersAs | None) -> list[int]:
    """Takes the one reading that fits the whole file, since one row alone is often ambiguous."""
    names = [answers_as] if answers_as else list(_READERS)
    readings = {name: [_READERS[name](row) for row in rows] for name in names}
    fitting = {name: found for name, found in readings.items() if None not in found}
    if "index0" in fitting and "index1" in fitting and rows:
        # Columns named a0, a1… or choice_1, choice_2… say where counting starts.
        numbers = [m[1] for k in rows[0].record.fields if (m := CHOICE_KEY.fullmatch(k)) and m[1]]
        if numbers:
            del fitting["index0" if min(map(int, numbers)) else "index1"]
    if not fitting:
        return _row_by_row(rows, readings)
    for index, row in enumerate(rows):
        _only(row, {name: found[index] for name, found in fitting.items()})
    return [index for index in next(iter(fitting.values())) if index is not None]


def _row_by_row(rows: Sequence[Marked], readings: dict[AnswersAs, list[int | None]]) -> list[int]:
    """For a file that mixes texts and letters, and to name the row at fault in any other."""
    each = [{name: found[i] for name, found in readings.items()} for i in range(len(rows))]
    for row, options in zip(rows, each, strict=True):
        if set(options.values()) == {None}:
            raise row.record.fault(
                f"the answer {row.answer!r:.60} names none of the {len(row.choices)} choices; "
                "give a choice's text, letter or number"
            )
    return [_only(row, options) for row, options in zip(rows, each, strict=True)]


def _only(row: Marked, options: dict[AnswersAs, int | None]) -> int:
    found = {name: index for name, index in options.items() if index is not None}
    if len({row.choices[index] for index in found.values()}) > 1:
        ways = " or ".join(f"{row.choices[i]!r:.40} (--answers-as {n})" for n, i in found.items())
        raise row.record.fault(f"the answer {row.answer!r} could mean {ways}; pass one of these")
    return next(iter(found.values()))
