"""The words with which extractors ask, from prompts.toml."""

import tomllib
from importlib.resources import files
from typing import Any

PROMPTS: dict[str, Any] = tomllib.loads(
    files(__package__).joinpath("prompts.toml").read_text("utf-8")
)
