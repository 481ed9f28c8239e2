"""A user's own objects, actions and relations."""

import json
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints, ValidationError

from sgraph.errors import FormatError
from sgraph.graph import Frozen
from sgraph.graph.file import first_problem
from sgraph.textfile import read_text

MAX_ENTRIES = 500

_Entry = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300, pattern=r"\w")]
_Entries = Annotated[tuple[_Entry, ...], Field(max_length=MAX_ENTRIES)]


class Vocabulary(Frozen, extra="forbid"):
    """Each entry is a name, followed by any other ways to say it, with commas between."""

    objects: _Entries = ()
    actions: _Entries = ()
    relations: _Entries = ()


def read_vocabulary(path: Path | None) -> Vocabulary:
    if path is None:
        return Vocabulary()
    text = read_text(path)
    remedy = 'it needs lists such as objects = ["walker", "oxygen tank"], in TOML or JSON'
    try:
        content = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
        if isinstance(content, dict):
            content = {key.strip().lower(): entries for key, entries in content.items()}
        vocabulary = Vocabulary.model_validate(content)
    except ValidationError as error:
        raise FormatError(f"{path}: {first_problem(error)}; {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path}: {error}; {remedy}") from error
    if vocabulary == Vocabulary():
        raise FormatError(f"{path} names nothing; {remedy}")
    return vocabulary
