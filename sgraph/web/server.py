"""Listening for requests."""

import socket
from contextlib import suppress
from urllib.parse import quote

import uvicorn

from sgraph import SgraphError
from sgraph.corpus.uploads import UploadCorpus
from sgraph.web.access import Access
from sgraph.web.app import build_app

# A paused video holds its connection open for ever.
_GRACE_S = 2


class Server:
    """Listens from the moment it is made, so that its link works as soon as it is shown."""

    def __init__(
        self, corpus: UploadCorpus, model: str, access: Access, host: str, port: int
    ) -> None:
        app = build_app(corpus, model, access)
        is_v6 = ":" in host
        try:
            self._socket = socket.create_server(
                (host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
            )
        except OSError as error:
            raise SgraphError(
                f"cannot listen on {host} port {port}: {error.strerror}; "
                "give another --port or --host"
            ) from error
        # asyncio sets this only on sockets of its own. Without it, small replies wait for an ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = f"[{host}]" if is_v6 else host
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else name
        self.url = f"http://{name}:{self._socket.getsockname()[1]}"
        self.link = f"{self.url}/?token={quote(access.token)}" if access.token else self.url
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            timeout_graceful_shutdown=_GRACE_S,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
