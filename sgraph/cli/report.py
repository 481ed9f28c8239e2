"""`sgraph report`."""

from pathlib import Path

import click

from sgraph.cli.options import open_corpus
from sgraph.textfile import write_whole


@click.command()
@click.argument("event_id")
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file, in place of stdout.",
)
def report(event_id: str, out: Path | None) -> None:
    """Write an event as one HTML page, with its frames."""
    page = open_corpus().report(event_id)
    if out:
        write_whole(out, page)
    else:
        click.echo(page.encode(), nl=False)
