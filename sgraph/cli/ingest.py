"""`sgraph ingest`."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from sgraph.cli import options
from sgraph.cli.output import err, notice, plain, print_json, say
from sgraph.corpus.results import Outcome, Progress
from sgraph.extract.settings import EXTRACTORS
from sgraph.models import DEVICE_VARIABLE

_LOG_EVERY_S = 30


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@options.model_option
@click.option(
    "--extractor",
    type=click.Choice(EXTRACTORS),
    help="Default: probe. frame and batch are the paper's methods.",
)
@click.option(
    "--sampling", default="adaptive", show_default=True, help="adaptive, fps:N or uniform:N."
)
@options.vocabulary_option
@options.detector_option
@click.option("--profile", type=options.FILE, help="Your own confidences, from `sgraph fit`.")
@options.rules_option
@click.option("--camera", help="The camera's name, for these files.")
@click.option(
    "--recorded-at",
    type=options.START,
    help="When one file began. The word 'file' goes back to each file's own time.",
)
@click.option(
    "--ray", metavar="ADDRESS", help="Spread the work over a Ray cluster; 'local' starts one."
)
@click.option("--device", help=f"auto, cpu, cuda:1 and so on. Default: {DEVICE_VARIABLE}, or auto.")
@options.json_option
def ingest(paths: tuple[Path, ...], device: str | None, as_json: bool, **settings: Any) -> None:
    """Turn videos, pictures and folders of them into graphs."""
    if device:
        os.environ[DEVICE_VARIABLE] = device
    corpus = options.open_corpus()
    with progress_bar(quiet=as_json) as callbacks:
        outcomes = corpus.ingest(paths, **settings, **callbacks)
    finish(outcomes, as_json)


def print_outcome(outcome: Outcome, quiet: bool) -> None:
    if outcome.error:
        notice(f"{outcome.error}; skipped", "red")
    elif not quiet:
        say(f"{outcome.status:<9}  {outcome.clip}")
    for note in outcome.notes:
        notice(f"{Path(outcome.path).name}: {note}", "yellow")


def finish(outcomes: Sequence[Outcome], as_json: bool) -> None:
    if as_json:
        print_json(outcomes)
    if any(outcome.error for outcome in outcomes):
        click.get_current_context().exit(1)


@contextmanager
def progress_bar(quiet: bool) -> Iterator[dict[str, Any]]:
    """The callbacks that `Corpus.ingest` takes. A log file gets a line now and then, not a bar."""
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=err,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=300,
        refresh_per_second=2,
        disable=not err.is_terminal,
    )
    task = bar.add_task("Reading files", total=None)
    logged = time.monotonic()

    def on_progress(state: Progress) -> None:
        nonlocal logged
        bar.update(
            task, description=plain(state.path.name), completed=state.done_s, total=state.total_s
        )
        left_s = bar.tasks[0].time_remaining
        if bar.disable and left_s and time.monotonic() - logged > _LOG_EVERY_S:
            logged = time.monotonic()
            notice(f"{state.done_s / state.total_s:.0%} done, about {left_s / 60:.1f} min left")

    def on_outcome(outcome: Outcome) -> None:
        # Results go to stdout, which would write through the bar.
        bar.live.stop()
        print_outcome(outcome, quiet)
        bar.start()

    with bar:
        yield {"on_progress": on_progress, "on_outcome": on_outcome}
