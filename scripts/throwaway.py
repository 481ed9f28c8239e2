"""Starting and stopping a throwaway server on loopback, and the command that runs against it."""

import argparse
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            sys.exit(f"{program} is not on the PATH; install it")


def start(
    name: str, command: Sequence[object], log: Path, is_ready: Callable[[], bool], limit_s: float
) -> subprocess.Popen[bytes]:
    """A server that is ready. One that fails to get there is stopped."""
    with log.open("w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + limit_s
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{name} did not start:\n{log.read_text()}")
            time.sleep(0.1)
    except BaseException:
        stop(process)
        raise
    return process


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def command_to_run(script: str, description: str | None) -> list[str]:
    """The COMMAND of `script run COMMAND`."""
    parser = argparse.ArgumentParser(prog=script, description=description)
    parser.add_argument("action", choices=["run"])
    parser.add_argument("command", nargs=argparse.REMAINDER)
    command = parser.parse_args().command
    if not command:
        parser.error("give a command to run")
    require(command[0])
    return command


def exit_on_sigterm() -> None:
    """Exiting by exception stops the server on the way out."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
