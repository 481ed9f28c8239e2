"""Options that several commands share."""

import functools
from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import click

from sgraph.answer.examples import read_examples
from sgraph.answer.types import Style
from sgraph.corpus import Corpus
from sgraph.corpus.scope import Scope
from sgraph.extract.settings import DETECTOR


class _Time(click.ParamType[datetime]):
    name = "time"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> datetime:
        text = str(value).strip()
        for days, word in enumerate(("today", "yesterday")):
            text = text.replace(word, str(date.today() - timedelta(days)))
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            self.fail(f"{value!r} is not a time; write 2026-03-01 22:00, or yesterday 22:00")


class _Start(click.ParamType[datetime | str]):
    name = "time|file"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> datetime | str:
        return "file" if value == "file" else TIME.convert(value, param, ctx)


class _Seconds(click.ParamType[float]):
    name = "seconds"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            return sum(float(part) * 60.0**i for i, part in enumerate(str(value).split(":")[::-1]))
        except ValueError:
            self.fail(f"{value!r} is not a time in the clip; write seconds, such as 75, or 1:15")


TIME, START, SECONDS = _Time(), _Start(), _Seconds()
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

out_option = click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file, in place of stdout.",
)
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
rules_option = click.option(
    "--rules",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Your own event rules: a file or a folder. The store keeps them.",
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
        help="Frames shown in the direct and hybrid modes.",
    )
    @functools.wraps(command)
    def with_style(
        *args: Any, reason: bool, examples: Path | None, frames: int, **rest: Any
    ) -> Any:
        worked = read_examples(examples) if examples else ()
        return command(*args, style=Style(reason=reason, examples=worked, frames=frames), **rest)

    return with_style


def open_corpus() -> Corpus:
    """The store that --db names, open until the command ends."""
    context = click.get_current_context()
    return context.with_resource(Corpus(context.obj))


def scope_options(command: Callable[..., Any]) -> Callable[..., Any]:
    @click.option("--camera", help="Only clips from this camera.")
    @click.option(
        "--since", type=TIME, help="Only from this time: '2026-03-01 22:00', 'yesterday 22:00'."
    )
    @click.option("--until", type=TIME, help="Only up to this time.")
    @functools.wraps(command)
    def with_scope(
        *args: Any, camera: str | None, since: datetime | None, until: datetime | None, **rest: Any
    ) -> Any:
        return command(*args, scope=Scope(camera, since, until), **rest)

    return with_scope
