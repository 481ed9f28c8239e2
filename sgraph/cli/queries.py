"""`sgraph search`, `path` and `cypher`."""

import json

import click

from sgraph.cli.asking import described
from sgraph.cli.facts import print_facts, span
from sgraph.cli.options import SECONDS, json_option, open_corpus, scope_options
from sgraph.cli.output import notice, print_json, print_table, say, write_out
from sgraph.corpus.scope import Scope
from sgraph.graph.spreadsheet import csv_text
from sgraph.graph.wording import sentence

_limit_option = click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="Results to show."
)


@click.command()
@click.argument("text", required=False)
@click.option("--like", "clip", metavar="CLIP", help="Find what looks like this clip, not TEXT.")
@click.option("--at", "time_s", type=SECONDS, help="The time in that clip. Default: its start.")
@click.option("--entity", metavar="ID", help="Someone or something in it, not the whole frame.")
@_limit_option
@scope_options
@json_option
def search(
    text: str | None,
    clip: str | None,
    time_s: float | None,
    entity: str | None,
    limit: int,
    scope: Scope,
    as_json: bool,
) -> None:
    """Find moments in the whole corpus, by meaning or by look."""
    if clip is not None and text is None:
        moments = open_corpus().similar(clip, time_s or 0, entity=entity, limit=limit, scope=scope)
    elif text is not None and (clip, time_s, entity) == (None, None, None):
        moments = open_corpus().search(text, limit=limit, scope=scope)
    else:
        raise click.UsageError("give either TEXT, or --like CLIP with any of --at and --entity")
    if as_json:
        print_json(moments)
    elif moments:
        print_table(
            ("clip", "time", "score", "evidence"),
            (
                (
                    m.clip,
                    span(m.start_s, m.end_s),
                    f"{m.score:.2f}",
                    "; ".join([*map(sentence, m.evidence[:3]), *map(described, m.keyframes)]),
                )
                for m in moments
            ),
        )
    else:
        notice("Nothing like that was seen.")


@click.command()
@click.argument("clip")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option(
    "--max-hops", type=click.IntRange(1, 8), default=4, show_default=True, help="Facts in a path."
)
@_limit_option
@json_option
def path(clip: str, source: str, target: str, max_hops: int, limit: int, as_json: bool) -> None:
    """Find paths that run forward in time.

    FROM and TO are entities, by id or label, or events, by id or kind.
    """
    routes = open_corpus().path(clip, source, target, max_hops=max_hops, limit=limit)
    if as_json:
        print_json(routes)
        return
    for number, route in enumerate(routes, 1):
        say(f"{number}.")
        print_facts(route.facts)
    if not routes:
        notice(f"No path of up to {max_hops} facts runs forward in time from {source} to {target}.")


@click.command()
@click.argument("query")
@click.option(
    "--max-rows", type=click.IntRange(1), default=1000, show_default=True, help="Row limit."
)
@click.option(
    "--timeout",
    "timeout_s",
    type=click.FloatRange(0.001, 86400),
    default=10.0,
    show_default=True,
    help="Time limit, in seconds.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
def cypher(query: str, max_rows: int, timeout_s: float, as_csv: bool, as_json: bool) -> None:
    """Run your own read-only Cypher query."""
    if as_csv and as_json:
        raise click.UsageError("give --csv or --json, not both")
    result = open_corpus().cypher(query, max_rows=max_rows, timeout_s=timeout_s)
    cells = (
        [
            json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else v
            for v in row.values()
        ]
        for row in result.rows
    )
    if as_json:
        print_json(result.rows)
    elif as_csv:
        write_out(csv_text(result.columns, cells), None)
    else:
        print_table(result.columns, cells)
    if result.truncated:
        notice(f"Stopped at the limit of {max_rows} rows; raise it with --max-rows.", "yellow")
