"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from sgraph.answer.examples import read_examples
from sgraph.answer.types import Style
from sgraph.extract.settings import DETECTOR

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
model_option = click.option(
    "--model",
    default="auto",
    show_default=True,
    envvar="SGRAPH_MODEL",
    help="A Hugging Face id, a folder, or a server as URL#NAME.",
)
vocabulary_option = click.option(
    "--vocabulary", type=FILE, help="Your own objects, actions and relations."
)
detector_option = click.option(
    "--detector", default=DETECTOR, show_default=True, help="An object detector's id or folder."
)


def style_options(command: Callable[..., Any]) -> Callable[..., Any]:
    @click.option("--reason", is_flag=True, help="Reason step by step first, then answer.")
    @click.option("--examples", type=FILE, help="Worked examples to show the model, as JSON Lines.")
    @click.option(
        "--frames",
        type=click.IntRange(1, 64),
        default=Style().frames,
        show_default=True,
        help="Frames shown in direct mode.",
    )
    @functools.wraps(command)
    def with_style(
        *args: Any, reason: bool, examples: Path | None, frames: int, **rest: Any
    ) -> Any:
        worked = read_examples(examples) if examples else ()
        return command(*args, style=Style(reason=reason, examples=worked, frames=frames), **rest)

    return with_style
