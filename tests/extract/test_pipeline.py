"""Unusable replies, the cache of model output, and progress."""

import json

import numpy as np
import pytest
from footage import numbered, write_video
from scripted_server import completion, scripted

from sgraph.cluster import driver
from sgraph.errors import ModelError
from sgraph.extract import pipeline, settings
from sgraph.extract.cache import OutputCache
from sgraph.extract.observations import Look
from sgraph.extract.progress import Meter
from sgraph.extract.settings import Settings
from sgraph.graph import WHOLE, Window
from sgraph.video import Sampling, content_id, open_video

TRIPLES = json.dumps({"triples": [{"subject": "man", "predicate": "holding", "object": "cup"}]})
GOOD, CUT_OFF, PROSE = completion(TRIPLES), completion(TRIPLES, finish="length"), completion("Hi")


@pytest.fixture
def server():
    with scripted() as started:
        started.script = [GOOD]
        yield started


def listing(*replies):
    """A script that gives these lists of triples in turn, and the last for ever."""
    left = list(replies)
    return [
        lambda body: (left.pop(0) if left[1:] else left[0]) if "response_format" in body else PROSE
    ]


def extract(path, server, sampling="uniform:4", **more):
    chosen = Settings(model=server.url, extractor="frame", sampling=sampling)
    return pipeline.extract(open_video(path), content_id(path), chosen, **more)


@pytest.fixture
def path(tmp_path):
    return write_video(tmp_path / "hall.mp4", numbered(40))


@pytest.mark.parametrize(
    ("replies", "unusable", "cause"),
    [([CUT_OFF], 4, "cut off"), ([PROSE], 4, "did not fit"), ([GOOD, CUT_OFF], 3, "cut off")],
)
def test_too_few_usable_replies_fail_and_are_asked_for_again(
    server, path, replies, unusable, cause
):
    server.script = listing(*replies)
    with pytest.raises(ModelError, match=f"{unusable} of 4 frames of hall.mp4.*{cause}.*again"):
        extract(path, server)
    server.script, server.bodies = listing(GOOD), []
    graph = extract(path, server)
    assert graph.facts and not graph.clip.notes
    assert len(server.bodies) == 2 * unusable


def test_a_few_unusable_replies_are_noted(server, path):
    server.script = listing(CUT_OFF, GOOD)
    graph = extract(path, server)
    (note,) = graph.clip.notes
    assert graph.facts and "cut off" in note


def test_a_hopeless_long_video_fails_early(server, path):
    server.script = listing(CUT_OFF)
    with pytest.raises(ModelError, match="20 of 20 frames"):
        extract(path, server, "fps:10")


def test_a_cluster_keeps_no_part_with_an_unusable_reply(server):
    plan = driver._plan(Settings(model=server.url))
    results = driver._Results(plan)
    watched = driver.Watched([Look(0), Look(1, fault="were cut off")], [])
    results.put("clip", WHOLE, watched)
    assert results.get("clip", WHOLE) == watched
    assert driver._Results(plan).get("clip", WHOLE) is None


def test_a_clip_says_when_its_confidences_are_not_measured(server, path):
    server.script = [{"choices": [{"message": {"content": TRIPLES}, "finish_reason": "stop"}]}]
    graph = extract(path, server)
    (note,) = graph.clip.notes
    assert graph.facts and "not measured" in note


def test_another_version_reuses_no_output(monkeypatch):
    def detected(output):
        return OutputCache("clip").through(["frame"], str, lambda _: [output])

    assert detected("old") == detected("new") == ["old"]
    monkeypatch.setattr(settings, "VERSION", settings.VERSION + 1)
    assert detected("new") == ["new"]


@pytest.mark.parametrize(
    ("still_s", "sampling"), [(0, "fps:1"), (0, "uniform:8"), (90, "adaptive")]
)
def test_progress_is_never_far_ahead_of_the_models_work(server, tmp_path, still_s, sampling):
    pictures = np.random.default_rng(0).integers(0, 255, (12, 6, 8), np.uint8)
    pictures = [*[pictures[0]] * still_s, *pictures]
    path = write_video(tmp_path / "a.mp4", [np.kron(p, np.ones((8, 8), "u1")) for p in pictures], 1)
    seen = []
    extract(path, server, sampling, on_progress=lambda s: seen.append((s, len(server.bodies))))
    shares = [(time_s / len(pictures), asked / len(server.bodies)) for time_s, asked in seen]
    assert shares == sorted(shares) and shares[-1][0] > 0.85
    assert all(shown <= done + 0.1 for shown, done in shares)


def test_progress_leaves_room_for_closer_looks():
    seen = []
    meter = Meter(Window(300, 310), Sampling(), seen.append)
    meter.expect_closer_looks()
    list(meter.counted(Look(time_s) for time_s in range(300, 311)))
    assert 305 < seen[-1] < 307
    meter.expect_closer_looks(20)
    list(meter.counted(Look(305 + step / 10, is_keyframe=False) for step in range(20)))
    assert seen == sorted(set(seen)) and 309.5 < seen[-1] < 310
