"""The constants of tracking and geometry. `tuned.toml` gives each with its meaning."""

import tomllib
from importlib.resources import files


class Section:
    def __init__(self, name: str) -> None:
        vars(self).update(_SECTIONS[name])

    def __getattr__(self, name: str) -> float:
        raise AttributeError(f"tuned.toml has no {name}")


_SECTIONS = tomllib.loads(files(__package__).joinpath("tuned.toml").read_text("utf-8"))
