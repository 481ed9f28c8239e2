"""`sgraph serve` and `mcp`."""

import signal

import click

from sgraph.cli.options import model_option, open_corpus
from sgraph.cli.output import notice


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    help="0 takes any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any address but loopback needs a token: SGRAPH_TOKEN, or one made for this run.",
)
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME", help="Another name of this server."
)
@click.option(
    "--max-upload",
    "max_upload_mib",
    type=click.IntRange(0),
    default=4096,
    show_default=True,
    metavar="MIB",
    help="The largest video that can be added. 0 allows none.",
)
@model_option
def serve(port: int, host: str, names: tuple[str, ...], max_upload_mib: int, model: str) -> None:
    """Serve the web page and the HTTP API."""
    from sgraph.corpus.uploads import UploadCorpus
    from sgraph.web.access import access_for
    from sgraph.web.server import Server

    access = access_for(host, names, max_upload_mib * 2**20)
    context = click.get_current_context()
    corpus = context.with_resource(UploadCorpus(context.obj))
    server = Server(corpus, model, access, host, port)
    # A closed terminal ends the server in good order too, unless it runs under nohup.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    notice(f"Open {server.link} (Ctrl-C stops)", "bold")
    server.run()


@click.command()
@model_option
def mcp(model: str) -> None:
    """Serve assistants over MCP, on stdin and stdout."""
    from sgraph.mcp import build_server

    build_server(open_corpus(), model).run()
