"""Ingest that writes step by step, and recordings in several files."""

import gc
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import footage
import pytest
from extract.test_collisions import rear_impact
from extract.test_streaming import Replay, until, visits
from scenes import watched

from sgraph import Corpus
from sgraph.events.matching import EventFinder, in_event_order
from sgraph.events.rules import load_rules
from sgraph.extract import pipeline
from sgraph.extract.observations import Sighting, Trait
from sgraph.extract.pipeline import Segment, steps
from sgraph.extract.settings import Settings
from sgraph.graph import Box, Fact, Keyframe, Window
from sgraph.graph.wording import account
from sgraph.store import cypher_store, open_store
from sgraph.video import content_id, open_video

OPTIONS = {"model": "none/needed", "extractor": "frame"}
SETTINGS = Settings(**OPTIONS)


def film(path, seconds):
    footage.write_video(path, footage.numbered(seconds), 1)
    return path


def pictured(looks):
    for look in looks:
        whole = [Sighting(None, (), embedding=b"\1" * 768)] * look.is_keyframe
        yield look._replace(sightings=(*look.sightings, *whole))


@pytest.fixture
def watch(monkeypatch):
    """Has every video show these looks."""

    def watch(looks):
        monkeypatch.setattr(pipeline, "source_for", lambda _: Replay("probe", looks))

    return watch


@pytest.mark.parametrize("many_facts", [0, 10**6])
def test_the_store_gets_the_graph_that_is_made_in_memory(
    db, corpus, watch, tmp_path, monkeypatch, many_facts
):
    monkeypatch.setattr(cypher_store, "MANY_FACTS", many_facts)
    path = film(tmp_path / "a.mp4", 200)
    watch(until(200, pictured(visits())))
    corpus.ingest(path, **OPTIONS)
    made = pipeline.extract(open_video(path), content_id(path), SETTINGS)
    with closing(open_store(db)) as store:
        stored = store.read(made.clip.id, keyframes=True)
    assert stored == made.model_copy(update={"clip": stored.clip})
    falls = corpus.events("fall")
    assert (len(made.keyframes), len(falls)) == (200, 5)

    # Everyone's id shifts, since the first visit is missed.
    corpus.judge(falls[3].id, "confirmed")
    watch(until(200, visits())[200:])
    corpus.ingest(path, sampling="fps:5", **OPTIONS)
    (judged,) = (event for event in corpus.events() if event.verdict)
    assert (falls[3].participants, judged.participants) == (("person_4",), ("person_3",))
    assert len(corpus.events("fall")) == 4


def test_an_attribute_that_is_decided_late_holds_from_the_start(corpus, watch, tmp_path):
    red = Sighting(0, (), (Trait(None, "colour", "red", 0.9),))
    stays = [look for look in until(30, visits()) if look.time_s < 25]
    later = (
        stays[-1]._replace(time_s=float(t), is_keyframe=True, sightings=(red,) * (t > 200))
        for t in range(25, 240)
    )
    watch([*stays, *later])
    (tmp_path / "own.rule").write_text("rule red_down\na: ?x red\nb: ?x lying\nb during a")
    corpus.ingest(film(tmp_path / "a.mp4", 240), rules=tmp_path / "own.rule", **OPTIONS)
    assert [event.participants for event in corpus.events("red_down")] == [("person_1",)]


@pytest.mark.parametrize("step", ["Draft.add", "cypher_store._add_events"])
def test_a_killed_ingest_keeps_the_earlier_version(db, corpus, watch, tmp_path, step):
    path = film(tmp_path / "a.mp4", 100)
    watch(until(30, visits()))
    corpus.ingest(path, **OPTIONS)
    before = corpus.show("a")
    program = (
        "import os, sys, sgraph; from extract.test_streaming import *\n"
        "from sgraph.store import Draft, cypher_store; cypher_store.MANY_FACTS = 0\n"
        "pipeline.source_for = lambda _: Replay('probe', until(100, visits()))\n"
        f"{step} = lambda *a, f={step}: (f(*a), os._exit(9))\n"
        f"sgraph.Corpus(sys.argv[1]).ingest(sys.argv[2], sampling='fps:5', **{OPTIONS})"
    )
    temporary = tempfile.mkdtemp(dir=tmp_path)
    paths = os.pathsep.join(map(str, Path(__file__).parents[1:3]))
    env = os.environ | {"PYTHONPATH": paths, "SQLITE_TMPDIR": temporary}
    killed = subprocess.run([sys.executable, "-c", program, db, path], env=env, check=False)
    assert killed.returncode == 9 and not list(Path(temporary).iterdir())
    assert corpus.show("a") == before
    assert corpus.cypher("MATCH ()-[f:FACT]->() RETURN count(f) AS n").rows[0]["n"] == len(
        before.facts
    )


def test_ingest_holds_no_more_late_than_early(tmp_path):
    path, alive = film(tmp_path / "a.mp4", 3), []

    class Long:
        name = "probe"

        def looks(self, footage):
            for look in islice(pictured(visits(fps=1)), 1900):
                if look.time_s % 600 == 50 and look.time_s > 600:
                    gc.collect()
                    alive.append(sum(type(o) in (Fact, Box, Keyframe) for o in gc.get_objects()))
                yield look

    with pytest.MonkeyPatch.context() as patch, Corpus() as corpus:
        patch.setattr(pipeline, "source_for", lambda _: Long())
        patch.setattr(pipeline, "_span", lambda *_: Window(0, 1900))
        corpus.ingest(path, **OPTIONS)
    assert alive[0] == alive[1] == alive[2]


class Files:
    """Shows the same visits, in whichever file they lie. A file is known by its offset."""

    name = "probe"

    def __init__(self, length_s):
        self._length_s = length_s

    def looks(self, footage):
        offset_s = float(footage.cache.clip_id)
        for look in islice(visits(), round(offset_s * 5), round((offset_s + self._length_s) * 5)):
            yield look._replace(time_s=look.time_s - offset_s)


def events_in(recording):
    finder = EventFinder("", load_rules())
    for step in recording:
        yield from finder.advance(step)
    yield from finder.finish(30)


@pytest.mark.parametrize("length_s", [16, 16.4, 17, 20])
def test_a_fall_across_a_cut_between_files_is_found_once(tmp_path, length_s):
    video = open_video(film(tmp_path / "a.mp4", 30))

    def found(length_s, *offsets_s):
        segments = [Segment(video, str(at), offset_s=at) for at in offsets_s]
        return in_event_order(
            events_in(steps(segments, SETTINGS, Window(0, 30), [Files(length_s)]))
        )

    cut = found(length_s, 0, length_s)
    assert [(e.kind, e.participants) for e in cut] == [
        ("fall", ("person_1",)),
        ("person_on_floor", ("person_1",)),
    ]
    assert cut == found(2 * length_s, 0)


def test_a_collision_in_a_later_file_is_timed_on_the_recordings_clock(tmp_path):
    video = replace(open_video(film(tmp_path / "a.mp4", 30)), width=100, height=100)
    looks = watched(rear_impact, 4)

    def found(offset_s):
        segments = [Segment(video, "0", offset_s=offset_s)]
        (event,) = events_in(steps(segments, SETTINGS, Window(offset_s), [Replay("a", looks)]))
        return event.kind, round(event.start_s - offset_s), account(event, {})

    assert found(600) == found(0) == ("collision", 2, "the car heading left struck the car")


def test_an_endless_series_of_files_gives_events_as_it_goes(tmp_path):
    video = open_video(film(tmp_path / "a.mp4", 30))
    segments = (Segment(video, str(at), offset_s=at) for at in count(0, 28))
    found = events_in(steps(segments, SETTINGS, sources=[Files(28)]))
    falls = islice((event for event in found if event.fall), 3)
    assert [(e.start_s // 40, e.fall.outcome) for e in falls] == [(n, "got_up") for n in range(3)]
