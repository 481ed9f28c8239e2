"""`sgraph fit`."""

from pathlib import Path
from typing import Any

import click

from sgraph.cli import options
from sgraph.cli.output import err, notice, print_json, print_table
from sgraph.errors import UsageError
from sgraph.textfile import write_whole


@click.command()
@click.argument("labels", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="profile.toml",
    show_default=True,
    help="The profile to write, for `ingest --profile`.",
)
@click.option(
    "--videos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where relative paths of videos begin. Default: beside each label file.",
)
@options.model_option
@options.vocabulary_option
@options.detector_option
@options.json_option
def fit(labels: tuple[Path, ...], out: Path, as_json: bool, **settings: Any) -> None:
    """Fit a model's confidences on labelled clips.

    LABELS are corrected graph files, folders of them, and CSV tables of falls. The falls that you
    have confirmed or dismissed in the store count too.
    """
    from rich.progress import Progress

    if not out.parent.is_dir() or out.resolve() in map(Path.resolve, labels):
        raise UsageError(f"cannot write {out}; give --out a new file in a folder that exists")
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("Watching the clips", total=1)
        found = options.open_corpus().fit(
            labels, on_progress=lambda share: bar.update(task, completed=share), **settings
        )
    write_whole(out, found.profile.text())
    if as_json:
        print_json(found)
        return
    print_table(
        ("kind", "examples", "true", "stated", "mean confidence", "of those, true"),
        (
            (*list(dict(kind).values())[:4], _share(kind.mean_confidence), _share(kind.share_true))
            for kind in found.kinds
        ),
    )
    notice(f"The last three are cross-validated. Use it with `sgraph ingest --profile {out}`")


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.0%}"
