"""Worked examples from a file: one JSON object a line."""

import re
from pathlib import Path

from pydantic import ValidationError

from sgraph.answer.types import Example
from sgraph.errors import FormatError
from sgraph.graph.file import first_problem
from sgraph.textfile import read_text


def read_examples(path: Path) -> tuple[Example, ...]:
    examples = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1):
        try:
            examples += [Example.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise FormatError(
                f"{path}, line {number}: {first_problem(error)}; each line needs to be like "
                '{"question": "...", "answer": "..."}'
            ) from error
    if not examples:
        raise FormatError(f"{path} holds no examples; write one JSON object a line")
    return tuple(examples)
