"""The command line. A command parses options, calls the library and renders the result."""

import errno
import io
import sys
from typing import Any

import click

from sgraph.cli import (
    asking,
    clips,
    demo,
    evaluate,
    events,
    files,
    fit,
    ingest,
    queries,
    report,
    serving,
)
from sgraph.cli.output import discard_stdout, notice, show_notices
from sgraph.errors import SgraphError, UsageError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _use_db(ctx: click.Context, _: click.Parameter, db: str | None) -> None:
    ctx.obj = db or ctx.obj


_db_option = click.option(
    "--db",
    metavar="PATH|neo4j://HOST",
    expose_value=False,
    callback=_use_db,
    help="The store. Default: SGRAPH_DB, else an embedded one in your data folder.",
)


class _Root(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        show_notices()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # Not every terminal has every character.
        try:
            return super().invoke(ctx)
        except SgraphError as error:
            notice(f"Error: {error}", "red")
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            discard_stdout()
            where = error.filename or "the output"
            notice(f"Error: cannot write {where}: {error.strerror}; free some space", "red")
            ctx.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Root,
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[
        demo.demo,
        ingest.ingest,
        asking.ask,
        clips.clips,
        clips.show,
        clips.remove,
        queries.search,
        events.events,
        events.why,
        events.confirm,
        events.dismiss,
        events.rules,
        report.report,
        queries.path,
        queries.cypher,
        files.import_,
        files.export,
        files.copy,
        evaluate.evaluate,
        fit.fit,
        serving.serve,
        serving.mcp,
    ],
)
@click.version_option(package_name="sgraph")
def main() -> None:
    """Watch a video once, keep it as a scene graph, and answer from the graph."""


for _command in (main, *main.commands.values()):
    _db_option(_command)
