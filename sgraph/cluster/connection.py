"""Joining a Ray cluster, or starting one that only this machine can reach."""

import importlib.util
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from sgraph.errors import SgraphError, UsageError

LOCAL = "local"
_CONNECT_S = 5


def check_address(address: str) -> None:
    """Fail in seconds. Ray itself tries a dead address for minutes."""
    if importlib.util.find_spec("ray") is None:
        raise SgraphError('--ray needs Ray; run `pip install ".[ray]"` in sgraph\'s folder')
    if address in (LOCAL, "auto"):
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host, port = None, None
    if not (host and port):
        raise UsageError(f"{address!r} is no Ray address; pass HOST:PORT, auto or {LOCAL}")
    try:
        socket.create_connection((host, port), _CONNECT_S).close()
    except (OSError, UnicodeError) as error:
        raise _unreachable(address, error) from error


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has joined a cluster already keeps it."""
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            if address == LOCAL:
                stack.enter_context(confined())
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except Exception as error:
                raise _unreachable(address, error) from error
        yield


@contextmanager
def confined() -> Iterator[None]:
    """Clusters started inside this listen on loopback and contact nothing else."""
    from ray._private import ray_constants
    from ray._private.node import Node

    with ExitStack() as stack:
        for name in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"):
            if name in os.environ:
                stack.callback(os.environ.__setitem__, name, os.environ[name])
            stack.callback(os.environ.pop, name, None)
            os.environ[name] = "0"
        # Ray has no setting for either. If a name goes, `getattr` fails before anything starts.
        for owner, name, value in (
            # Ray read the second variable when it was imported.
            (ray_constants, "ENABLE_RAY_CLUSTER", False),
            # The dashboard's process starts even when it and usage statistics are off, and asks
            # three cloud metadata services where it is.
            (Node, "start_api_server", lambda *_, **__: None),
        ):
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def _unreachable(address: str, error: Exception) -> SgraphError:
    cause = str(error).strip().partition("\n")[0]
    return SgraphError(
        f"cannot use the Ray cluster at {address} ({cause}); start one with `ray start --head`, "
        f"or pass --ray {LOCAL}"
    )
