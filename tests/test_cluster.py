"""Ingest on a real Ray cluster of two nodes, on loopback."""

import json
import socket
import sys
import threading
import zlib

import psutil
import pytest
import ray
import tiny
from footage import numbered, write_video
from ray.cluster_utils import Cluster as Nodes
from scripted_server import completion, scripted

from sgraph import Corpus, SgraphError
from sgraph.cli.demo import sample_video
from sgraph.cluster.connection import confined
from sgraph.cluster.driver import Cluster
from sgraph.errors import VideoError
from sgraph.extract.pipeline import PART_S, extract
from sgraph.extract.settings import Settings
from sgraph.folders import cache_folder
from sgraph.video import content_id, frames_at, open_video

# One frame in each part.
SAMPLING = f"fps:{1 / PART_S}"
THINGS = ("cup", "book", "phone", "towel", "broom")


def triples(body):
    """They depend on the frame, so that parts in the wrong place would show."""
    image = body["messages"][0]["content"][0]["image_url"]["url"]
    thing = THINGS[zlib.crc32(image.encode()) % len(THINGS)]
    triple = {"subject": "person", "predicate": "holding", "object": thing}
    return completion(json.dumps({"triples": [triple]}))


def long_video(path, images):
    images = list(images)
    times = [PART_S * index for index in range(len(images))]
    return write_video(path, [*images, images[-1]], times=[*times, times[-1] + 2])


def graphs(folder, paths, extractor="frame", **settings):
    with Corpus(folder) as corpus:
        outcomes = corpus.ingest(paths, sampling=SAMPLING, extractor=extractor, **settings)
        return [corpus.show(o.clip) if o.clip else o.error for o in outcomes]


def descendants(title=""):
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            if title in " ".join(process.cmdline()):
                found.append(process)
        except psutil.NoSuchProcess:
            continue
    return found


@pytest.fixture
def server():
    with scripted() as started:
        started.script = [triples]
        yield started


@pytest.fixture
def fresh_cache(tmp_path_factory, monkeypatch):
    return lambda: monkeypatch.setenv("SGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))


def test_a_missing_ray_or_cluster_names_the_remedy(tmp_path, server, monkeypatch):
    video = long_video(tmp_path / "a.mp4", numbered(1))
    with socket.socket() as dead, pytest.raises(SgraphError, match="ray start --head"):
        dead.bind(("127.0.0.1", 0))
        graphs(tmp_path / "db", video, model=server.url, ray=f"127.0.0.1:{dead.getsockname()[1]}")
    with pytest.raises(SgraphError, match="HOST:PORT"):
        graphs(tmp_path / "db", video, model=server.url, ray="nowhere")
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(SgraphError, match=r"pip install"):
        graphs(tmp_path / "db", video, model=server.url, ray="local")


def test_local_starts_a_cluster_on_loopback_and_stops_it(tmp_path, server):
    hosts, commands = set(), []

    def look_around(body):
        for process in [psutil.Process(), *descendants()]:
            try:
                commands.extend(process.cmdline())
                hosts.update(c.laddr.ip for c in process.net_connections() if c.status == "LISTEN")
            except psutil.NoSuchProcess:
                continue
        return triples(body)

    server.script = [look_around]
    video = long_video(tmp_path / "a.mp4", numbered(1))
    (graph,) = graphs(tmp_path / "db", video, model=server.url, ray="local")
    assert graph.facts
    assert hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert any(word.endswith("raylet") for word in commands)
    assert not any(word.endswith("dashboard.py") for word in commands)
    assert not descendants("gcs_server")


@pytest.fixture(scope="class")
def worker_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("workers") / "cache"


@pytest.fixture(scope="class")
def nodes(worker_cache):
    with confined(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("SGRAPH_CACHE", str(worker_cache))
        nodes = Nodes()
        try:
            nodes.add_node(num_cpus=1)
            nodes.add_node(num_cpus=1)
            yield nodes
        finally:
            nodes.shutdown()


class TestTwoNodes:
    @pytest.mark.model
    def test_graphs_equal_those_of_one_machine(self, nodes, tmp_path, fresh_cache, worker_cache):
        street = [frame.image for frame in frames_at(open_video(sample_video()), [2.0, 6.0])]
        video = long_video(tmp_path / "street.mp4", street)
        tiny.smolvlm(tmp_path / "model")
        (tmp_path / "words.toml").write_text('objects = ["bike, bicycle"]')
        settings = {"model": str(tmp_path / "model"), "vocabulary": tmp_path / "words.toml"}
        settings["extractor"] = "probe"
        (spread,) = graphs(tmp_path / "spread", video, ray=nodes.address, **settings)
        fresh_cache()
        assert [spread] == graphs(tmp_path / "alone", video, **settings)
        assert spread.facts
        assert not (worker_cache / "clips").exists()

    def test_a_killed_worker_and_a_lost_node_lose_nothing(
        self, nodes, tmp_path, server, fresh_cache
    ):
        video = long_video(tmp_path / "a.mp4", numbered(4))
        alone = graphs(tmp_path / "alone", video, model=server.url)
        fresh_cache()
        both_at_work, killed = threading.Barrier(2, timeout=60), []

        def strike(_):
            if both_at_work.wait() == 0:
                killed.extend(descendants("ray::watch"))
                for worker in killed:
                    worker.kill()
                nodes.remove_node(next(iter(nodes.worker_nodes)))
            both_at_work.wait()
            return "hang up"

        server.script = [strike, strike, triples]
        try:
            assert graphs(tmp_path / "spread", video, model=server.url, ray=nodes.address) == alone
        finally:
            nodes.add_node(num_cpus=1)
        assert killed
        assert len({fact.object for fact in alone[0].facts}) > 2

    def test_a_part_that_kills_every_worker_fails_its_video(self, nodes, tmp_path, server):
        def strike(_):
            for worker in descendants("ray::watch"):
                worker.kill()
            return "hang up"

        server.script = [strike]
        video = long_video(tmp_path / "a.mp4", numbered(1))
        (error,) = graphs(tmp_path / "db", video, model=server.url, ray=nodes.address)
        assert "3 workers died on a.mp4" in error
        assert len(server.bodies) == 3

    def test_a_stopped_driver_resumes_and_remove_erases_its_parts(self, nodes, tmp_path, server):
        video = long_video(tmp_path / "a.mp4", numbered(3))
        settings = {"model": server.url, "ray": nodes.address, "extractor": "frame"}
        progress = []

        def stop_at_the_end(state):
            progress.append(state.done_s)
            if state.done_s == state.total_s:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            graphs(tmp_path / "db", video, on_progress=stop_at_the_end, **settings)
        assert progress == sorted(progress)
        assert len(set(progress)) > 2
        assert not ray.is_initialized()

        # Parts that were done before they are asked for count as progress too.
        server.bodies.clear()
        with pytest.raises(KeyboardInterrupt):
            graphs(tmp_path / "db", video, on_progress=stop_at_the_end, **settings)
        with Corpus(tmp_path / "db") as corpus:
            assert not corpus.clips()
            assert corpus.ingest(video, sampling=SAMPLING, **settings)[0].status == "ingested"
            assert not server.bodies
            corpus.remove("a")
        assert not list(cache_folder().rglob("*.sqlite"))

    def test_a_video_that_workers_cannot_see_fails_alone(self, nodes, tmp_path, server):
        paths = [write_video(tmp_path / f"{n}.mp4", numbered(n)) for n in (2, 3, 4)]
        gone, swapped, good = videos = [(open_video(path), content_id(path)) for path in paths]
        paths[0].replace(paths[1])
        settings = Settings(model=server.url, extractor="frame", sampling="uniform:1")
        with Cluster(nodes.address, videos, settings) as cluster:
            for bad, cause in ((gone, "cannot be read"), (swapped, "is not the video")):
                with pytest.raises(VideoError, match=f"{cause}.*same path on every machine"):
                    extract(*bad, settings, sources=[cluster])
            assert extract(*good, settings, sources=[cluster]).facts
