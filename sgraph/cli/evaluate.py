"""`sgraph eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sgraph.answer.types import MODES
from sgraph.cli import options
from sgraph.cli.output import err, notice, print_json, print_table, say
from sgraph.extract.settings import EXTRACTORS

if TYPE_CHECKING:
    from sgraph.evaluate import Report

FAILURES_SHOWN = 20
IDS_SHOWN = 5
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("eval")
@click.argument("file", type=_FILE)
@click.option("--videos", type=_FOLDER, help="Videos or images named by video id, at any depth.")
@click.option(
    "--graphs", type=_FOLDER, help="Graph files named by question or video id, in place of ingest."
)
@click.option("--situations", is_flag=True, help="Use STAR's situations as the graphs.")
@click.option("--classes", type=_FOLDER, help="STAR's class files, if they are not beside FILE.")
@click.option("--annotations", type=_FILE, help="VQA's answers, if they are not beside FILE.")
@click.option(
    "--answers-as",
    type=click.Choice(["text", "letter", "index0", "index1"]),
    help="How FILE names the right choice, if that is ambiguous.",
)
@click.option(
    "--mode",
    "modes",
    type=click.Choice(MODES),
    multiple=True,
    help="Repeat to compare. Default: graph, direct and blind, as the inputs allow.",
)
@click.option(
    "--extractor",
    "extractors",
    type=click.Choice(EXTRACTORS),
    multiple=True,
    help="Repeat to compare.",
)
@click.option(
    "--sampling",
    "samplings",
    multiple=True,
    help="adaptive, fps:N or uniform:N. Repeat to compare.",
)
@options.model_option
@options.vocabulary_option
@options.detector_option
@options.style_options
@click.option("--limit", type=int, metavar="N", help="Ask a random sample of N questions.")
@click.option("--seed", default=0, show_default=True, help="Which sample --limit draws.")
@click.option("--fresh", is_flag=True, help="Ask again, even where an answer is cached.")
@click.option("--out", type=_FILE, help="Write a JSON line for each question and mode.")
@click.option(
    "--report",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write report.json, report.md and report.png into this folder.",
)
@options.json_option
def evaluate(file: Path, as_json: bool, **arguments: Any) -> None:
    """Score modes side by side on a file of questions.

    FILE is STAR's JSON, NExT-QA's CSV, VQA v2's JSON, or your own CSV or JSON Lines with the
    columns video, question, choices and answer. A stopped run resumes where it was.
    """
    from rich.progress import MofNCompleteColumn, Progress

    from sgraph.evaluate import evaluate as run

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        task = progress.add_task("Asking", total=None)
        report = run(
            file,
            on_progress=lambda done, total: progress.update(task, completed=done, total=total),
            **arguments,
        )
    if as_json:
        print_json(report)
    else:
        _show(report)
    if report.failed:
        _show_failures(report)
        raise SystemExit(1)


def _show(report: "Report") -> None:
    from sgraph.evaluate.tables import headline, tables

    say(headline(report))
    for table in tables(report):
        say(f"\n{table.title}", "bold underline")
        print_table(table.header, table.rows)
        if table.note:
            say(table.note, "dim")


def _show_failures(report: "Report") -> None:
    from sgraph.evaluate.tables import failure_line

    notice(f"\n{report.failed} of {report.questions} questions failed:", "red")
    for failure in report.failures[:FAILURES_SHOWN]:
        notice(f"  {failure_line(failure, IDS_SHOWN)}", "")
    hidden = report.failures[FAILURES_SHOWN:]
    if hidden or any(len(failure.question_ids) > IDS_SHOWN for failure in report.failures):
        notice("  --json, --out and --report name every one.")
