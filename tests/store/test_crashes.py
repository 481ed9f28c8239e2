"""Real processes, killed and starved for real."""

import os
import random
import runpy
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from store.samples import kitchen, versioned

from sgraph.errors import StoreError
from sgraph.store import open_store

HERE = Path(__file__).parent
KILLS = int(os.environ.get("SGRAPH_TEST_KILLS", "5"))


@contextmanager
def writer(db, first, count, *more, **options):
    command = [sys.executable, HERE / "writer.py", db, str(first), str(count), *more]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def versions(store):
    """The version of each of the writers' clips, every one of which must be whole."""
    found = {}
    for clip in store.clips():
        number, read = int(clip.id, 16), store.read(clip.id)
        if number == 9:
            assert read == kitchen(9)
        else:
            found[number] = int(read.clip.camera)
            assert read == versioned(number, found[number])
    return found


def test_processes_and_threads_share_a_store_from_its_creation(db, store):
    def read_while(*processes):
        while any(process.poll() is None for process in processes):
            versions(store)
            store.events()
            store.facts_like(store.statements(), clip_ids=None, limit=5)

    with writer(db, 100, 12) as one, writer(db, 200, 12) as two, ThreadPoolExecutor() as threads:
        jobs = [threads.submit(read_while, one, two) for _ in range(2)]
        jobs += [threads.submit(store.write, [kitchen(9)]) for _ in range(3)]
        for job in jobs:
            job.result()
        assert (one.returncode, two.returncode) == (0, 0), one.stderr.read() + two.stderr.read()
    assert list(versions(store).values()) in ([111] * 3, [211] * 3)
    assert len(store.clips()) == len(store.events()) == 4
    assert store.query("MATCH ()-[f:FACT]->() RETURN count(f) AS n").rows == [{"n": 125}]


def test_a_killed_writer_loses_no_finished_write(db, store):
    store.write([kitchen(9)])
    rng = random.Random(0)
    for trial in range(1, KILLS + 1):
        with writer(db, trial * 1000, 999, *["remove"] * (trial % 2)) as process:
            first = process.stdout.readline()
            time.sleep(rng.uniform(0, 0.4))
            process.kill()
            finished = int([first, *process.stdout][-1])
        assert versions(store)[1] in (finished, finished + 1)
        assert len(store.clips(name="clip9")) == 1


@pytest.mark.parametrize("room", [0, 0.01, 0.5, 1, 1.05])
def test_a_full_disk_loses_no_finished_write(ladybug_db, room):
    """A limit on file size makes writes fail as they do on a full disk."""
    resource = pytest.importorskip("resource")
    with closing(open_store(ladybug_db)) as store:
        store.write([kitchen(9), versioned(1, 0)])
        size = int(Path(ladybug_db, "graph.lbdb").stat().st_size * room)

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        with writer(ladybug_db, 1, 50, preexec_fn=limit) as process:
            finished, error = process.communicate()
        assert process.returncode == 1
        assert "free space" in error
        last = int(["0", *finished.split()][-1])
        assert versions(store)[1] in (last, last + 1)
        store.write([versioned(1, 99)])
        assert versions(store)[1] == 99
        assert len(store.clips(name="clip9")) == 1


@pytest.mark.usefixtures("neo4j_db")
def test_a_killed_neo4j_loses_no_finished_write(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(HERE.parents[1] / "scripts")
    server = runpy.run_path(HERE.parents[1] / "scripts/neo4j_server.py")["Server"](tmp_path)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    monkeypatch.setattr("sgraph.store.neo4j.RETRY_S", 0)
    server.start()
    try:
        with closing(open_store(server.url)) as store:
            store.write([kitchen(9)])
            with writer(server.url, 1, 999) as process:
                first = process.stdout.readline()
                time.sleep(0.5)
                server.kill()
                process.kill()
                finished = int([first, *process.stdout][-1])
            with pytest.raises(StoreError, match="cannot reach"):
                store.clips()
            server.start()
            assert list(versions(store).values()) in ([finished] * 3, [finished + 1] * 3)
            assert len(store.clips(name="clip9")) == 1
    finally:
        server.kill()
