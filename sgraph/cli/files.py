"""`sgraph import`, `export` and `copy`."""

from pathlib import Path

import click

from sgraph.cli.ingest import finish, print_outcome
from sgraph.cli.options import json_option, open_corpus, out_option, rules_option
from sgraph.cli.output import notice, print_json, say, write_out
from sgraph.graph.exports import FORMATS


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@rules_option
@json_option
def import_(files: tuple[Path, ...], rules: tuple[Path, ...], as_json: bool) -> None:
    """Read graph files, or folders of them, into the store."""
    outcomes = open_corpus().import_graphs(files, rules=rules)
    for outcome in outcomes:
        print_outcome(outcome, quiet=as_json)
    finish(outcomes, as_json)


@click.command()
@click.argument("clip", required=False)
@click.option(
    "--format", type=click.Choice(FORMATS, case_sensitive=False), default="json", show_default=True
)
@out_option
@click.option(
    "--all",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write every clip as a graph file in this folder.",
)
def export(clip: str | None, format: str, out: Path | None, folder: Path | None) -> None:
    """Write a clip's graph out, or with --all, the whole corpus."""
    if folder and not (clip or out or format != "json"):
        notice(f"Wrote {open_corpus().export_all(folder)} clips to {folder}")
    elif folder or not clip:
        raise click.UsageError("name one CLIP, or give --all FOLDER alone")
    else:
        write_out(open_corpus().export(clip, format), out)


@click.command()
@click.argument("target", metavar="PATH|neo4j://HOST")
@json_option
def copy(target: str, as_json: bool) -> None:
    """Copy the whole corpus to another store, whose own rules then apply too."""
    count = open_corpus().copy_to(target)
    if as_json:
        print_json({"clips": count})
    else:
        say(f"Copied {count} clips")
