"""`sgraph clips`, `show` and `remove`."""

import click

from sgraph.cli.options import json_option, open_corpus, scope_options
from sgraph.cli.output import notice, print_json, print_table, say
from sgraph.cli.timeline import print_timeline
from sgraph.corpus.scope import EVERYTHING, Scope, written
from sgraph.graph import SEEN
from sgraph.graph.times import clock_time


@click.command()
@scope_options
@json_option
def clips(scope: Scope, as_json: bool) -> None:
    """List the clips in the store."""
    found = open_corpus().clips(scope)
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ("clip", "length", "size", "camera", "recorded"),
            (
                (
                    c.clip,
                    clock_time(c.duration_s),
                    c.width and f"{c.width}x{c.height}",
                    c.camera,
                    written(c.recorded_at),
                )
                for c in found
            ),
        )
    else:
        notice(
            "No clips yet; run `sgraph ingest PATH`." if scope == EVERYTHING else "No clips match."
        )


@click.command()
@click.argument("clip")
@click.option("--all", "everything", is_flag=True, help="Include minor and unsure facts.")
@json_option
def show(clip: str, everything: bool, as_json: bool) -> None:
    """Draw a clip's timeline."""
    graph = open_corpus().show(clip)
    if as_json:
        print_json(graph)
    else:
        print_timeline(graph, SEEN, everything)


@click.command()
@click.argument("clip")
@json_option
def remove(clip: str, as_json: bool) -> None:
    """Erase a clip's graph and caches.

    A video that was added on the web page is erased too, unless another store needs it. Any other
    video stays.
    """
    removed = open_corpus().remove(clip)
    if as_json:
        print_json(removed)
    else:
        say(f"Removed {removed.name}")
