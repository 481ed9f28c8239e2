"""Run a command against a throwaway Neo4j on loopback, built from its Maven jars.

The command gets SGRAPH_TEST_NEO4J (the address), NEO4J_USERNAME and NEO4J_PASSWORD.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import throwaway

VERSION = "5.26.30"
START_S = 180
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>sgraph</groupId><artifactId>neo4j-jars</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
</dependency></dependencies></project>"""
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")


def jars() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sgraph-neo4j"
    folder = cache / VERSION
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as work:
            Path(work, "pom.xml").write_text(POM)
            fetch = ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=lib"]
            subprocess.run(fetch, cwd=work, check=True, stdout=sys.stderr)
            if not folder.exists():
                Path(work, "lib").rename(folder)
    return folder


class Server:
    """Keeps its data and its port when it is killed and started again."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.password = secrets.token_hex(16)
        self._port = throwaway.free_port()
        self.url = f"neo4j://127.0.0.1:{self._port}"
        settings = {
            "server.default_listen_address": "127.0.0.1",
            "server.default_advertised_address": "127.0.0.1",
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": f":{self._port}",
            "server.bolt.advertised_address": f":{self._port}",
            "server.http.enabled": "false",
            "server.directories.import": "import",
            "server.memory.pagecache.size": "1g",
            "db.tx_log.preallocate": "false",
            "dbms.security.auth_enabled": "true",
            "dbms.usage_report.enabled": "false",
        }
        (home / "conf").mkdir(parents=True)
        (home / "conf/neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        admin = self._java("org.neo4j.cli.AdminTool", "dbms", "set-initial-password", self.password)
        places = {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
        subprocess.run(admin, env=os.environ | places, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        command = self._java(
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self._home}",
            f"--config-dir={self._home / 'conf'}",
            "--console-mode",
        )
        log = self._home / "console.log"
        self._process = throwaway.start(
            "Neo4j", command, log, lambda: "Started." in log.read_text(), START_S
        )

    def kill(self) -> None:
        throwaway.stop(self._process)

    def _java(self, *arguments: str) -> list[str]:
        opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED_PACKAGES]
        return ["java", "-Xmx2g", "-XX:+UseParallelGC", *opens, "-cp", f"{jars()}/*", *arguments]


def main() -> int:
    command = throwaway.command_to_run("neo4j.sh", __doc__)
    throwaway.require("java", "mvn")
    throwaway.exit_on_sigterm()
    with tempfile.TemporaryDirectory(prefix="sgraph-neo4j-") as home:
        server = Server(Path(home))
        server.start()
        try:
            access = {
                "SGRAPH_TEST_NEO4J": server.url,
                "NEO4J_USERNAME": "neo4j",
                "NEO4J_PASSWORD": server.password,
                "NEO4J_DATABASE": "neo4j",
            }
            return subprocess.call(command, env=os.environ | access)
        finally:
            server.kill()


if __name__ == "__main__":
    sys.exit(main())
