"""With the models cached, no command tries the network or leaves a file for someone else."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import httpx2
import psutil
import pytest
from huggingface_hub import constants

from sgraph.cli.demo import sample_video
from sgraph.extract.settings import DETECTOR
from sgraph.graph import Window
from sgraph.models.embedder import embedder
from sgraph.models.hub import fetch
from sgraph.models.loading import model_name
from sgraph.models.vision.texts import SIGLIP
from sgraph.video import Sampling, open_video, sample

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")

SGRAPH = (sys.executable, "-m", "sgraph")
# strace sees native code too. It makes each connection fail, so even a faulty run sends nothing.
STRACE = (
    "strace --follow-forks --seccomp-bpf --output-append-mode --signal=none "
    "--trace=connect,sendto,sendmsg,sendmmsg --inject=connect:error=ENETUNREACH"
).split()


class Traced:
    """Runs commands in an empty home folder, and logs where they try to connect or send."""

    def __init__(self, folder):
        self.home, self._log = folder / "home", folder / "calls.log"
        self.home.mkdir()
        # Libraries keep quiet where CI or an opt-out is set, so little is passed on.
        passed = ("PATH", "PYTHONPATH", "SGRAPH_DB", "SGRAPH_CACHE")
        self._environment = {key: os.environ[key] for key in passed if key in os.environ} | {
            "HOME": str(self.home),
            "HF_HUB_CACHE": constants.HF_HUB_CACHE,
        }

    def start(self, *command):
        return subprocess.Popen(
            [*STRACE, f"--output={self._log}", *command],
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *command):
        with self.start(*command) as process:
            output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def attempts(self):
        return [line for line in self._log.read_text().splitlines() if "sa_family=AF_INET" in line]


def test_the_trace_sees_a_connection(tmp_path):
    traced = Traced(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.socket().connect_ex({server.getsockname()})"
        traced.run(sys.executable, "-c", code)
    assert len(traced.attempts()) == 1


@pytest.mark.model
def test_no_command_tries_the_network_or_writes_telemetry(tmp_path):
    embedder()
    for name in (model_name("auto"), DETECTOR, SIGLIP):
        fetch(name)
    video = open_video(sample_video().with_name("carphone_pristine.mp4"))
    (frame,) = sample(video, Sampling.parse("uniform:1"), Window(1, 1))
    frame.image.save(tmp_path / "car.png")

    traced = Traced(tmp_path)
    assert "ingested" in traced.run(*SGRAPH, "ingest", tmp_path / "car.png")
    traced.run(*SGRAPH, "ask", "car", "What is the person doing?")
    assert "person" in traced.run(*SGRAPH, "search", "a man")
    with traced.start(*SGRAPH, "serve", "--port", "0") as tracer:
        try:
            link = next(
                found[0] for line in tracer.stdout if (found := re.search(r"http\S+", line))
            )
            with httpx2.Client(trust_env=False, timeout=120, follow_redirects=True) as client:
                page = client.get(link).raise_for_status()
                found = client.get(page.url.join("/api/search"), params={"text": "a man"})
                assert "person" in found.raise_for_status().text
        finally:
            for server in psutil.Process(tracer.pid).children():
                server.send_signal(signal.SIGINT)

    assert traced.attempts() == []
    assert [path for path in traced.home.rglob("*") if path.is_file()] == []
