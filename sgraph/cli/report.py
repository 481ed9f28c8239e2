"""`sgraph report`."""

from pathlib import Path

import click

from sgraph.cli.options import open_corpus, out_option
from sgraph.cli.output import write_out


@click.command()
@click.argument("event_id")
@out_option
def report(event_id: str, out: Path | None) -> None:
    """Write an event as one HTML page, with its frames."""
    write_out(open_corpus().report(event_id), out)
