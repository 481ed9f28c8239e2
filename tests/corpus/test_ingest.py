"""The logic of ingest, with a scripted model behind the `frame` and `batch` extractors."""

import json
import shutil
from datetime import UTC, datetime

import footage
import pytest
from scripted import Scripted
from stores import db  # noqa: F401

from sgraph import Corpus
from sgraph.errors import ModelError, VideoError
from sgraph.extract import pipeline
from sgraph.extract.settings import Settings
from sgraph.graph import Window
from sgraph.models.protocol import Reply
from sgraph.video import content_id, open_video

SETTINGS = {"model": "scripted/model", "extractor": "frame", "sampling": "fps:1"}


class Watcher(Scripted):
    """Sees a woman standing in frames numbered below 20, and lying on the floor after that."""

    fail_from = None
    cut_off = False

    def __init__(self):
        super().__init__()
        self.seen = []

    def generate(self, prompts, max_tokens, schema=None):
        if schema is None:
            return [Reply("A woman is here.", 0.9, False) for _ in prompts]
        numbers = [footage.number_of(prompt.parts[0]) for prompt in prompts]
        if self.fail_from is not None and max(numbers) >= self.fail_from:
            raise KeyboardInterrupt
        self.seen += numbers
        poses = [("standing", "") if n < 20 else ("is lying on", "the ground") for n in numbers]
        triples = [[{"subject": "woman", "predicate": p, "object": o}] for p, o in poses]
        return [Reply(json.dumps({"triples": t}), 0.9, self.cut_off) for t in triples]


@pytest.fixture
def model(monkeypatch):
    watcher = Watcher()
    monkeypatch.setattr(pipeline, "load_model", lambda name: watcher)
    return watcher


@pytest.fixture
def corpus(model):
    with Corpus() as opened:
        yield opened


def film(path, frames=40):
    path.parent.mkdir(parents=True, exist_ok=True)
    footage.write_video(path, footage.numbered(frames))
    return path


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_a_video_becomes_timed_facts_and_again_costs_nothing(db, model, tmp_path):  # noqa: F811
    path = film(tmp_path / "hall.mp4")
    with Corpus(db) as corpus:
        assert statuses(corpus.ingest(path, **SETTINGS)) == ["ingested"]
        graph = corpus.show("hall")
        assert (graph.clip.width, graph.clip.duration_s, graph.clip.model) == (
            128,
            4,
            "scripted/model",
        )
        assert [(f.predicate, f.object, f.start_s, f.end_s) for f in graph.facts] == [
            ("standing", None, 0, 1.5),
            ("lying", None, 1.5, 4),
            ("lying on", "floor_1", 1.5, 4),
        ]
        assert [event.kind for event in graph.events] == ["fall", "person_on_floor"]
        assert corpus.ask(path, "What is she lying on?").answer == "the floor"
        model.seen.clear()
        assert statuses(corpus.ingest(path, **SETTINGS)) == ["unchanged"]
        assert (corpus.show("hall"), model.seen) == (graph, [])


def test_bad_files_get_a_line_each_and_the_rest_go_in(corpus, tmp_path):
    folder = film(tmp_path / "in" / "good.mp4").parent
    (folder / "empty.mp4").touch()
    (folder / "labels.csv").write_text("a,b")
    (folder / "text.mp4").write_text("not a video " * 100)
    footage.write_sound(folder / "voice.mp4")
    footage.truncate(film(folder / "cut.mp4"))
    footage.truncate(film(folder / "partial.mkv", 200), 0.6)
    outcomes = {o.path.rpartition("/")[2]: o for o in corpus.ingest(folder, **SETTINGS)}
    for name in ("empty.mp4", "text.mp4", "voice.mp4", "cut.mp4"):
        assert name in outcomes.pop(name).error
    assert statuses(outcomes.values()) == ["ingested", "ingested"]
    assert "could be read" in outcomes["partial.mkv"].notes[0]


def test_a_moved_video_takes_its_clip_along_and_a_copy_does_not(corpus, tmp_path):
    path = film(tmp_path / "a.mp4")
    corpus.ingest(path, camera="hall", **SETTINGS)
    moved = path.rename(tmp_path / "b.mp4")
    with pytest.raises(VideoError, match="is gone"):
        corpus.ask("a", "What?", mode="direct")
    copy = shutil.copy(moved, tmp_path / "c.mp4")
    assert statuses(corpus.ingest([moved, copy], **SETTINGS)) == ["unchanged"] * 2
    assert [(c.name, c.path, c.camera) for c in corpus.clips()] == [("b", str(moved), "hall")]


def test_a_changed_video_goes_in_again_and_the_old_graph_is_kept(corpus, tmp_path):
    path = film(tmp_path / "cam.mp4")
    corpus.ingest(path, **SETTINGS)
    film(path, 15)
    with pytest.raises(VideoError, match="has changed"):
        corpus.ask("cam", "What?", mode="direct")
    assert statuses(corpus.ingest(path, **SETTINGS)) == ["ingested"]
    assert corpus.show("cam").clip.duration_s == 1.5
    assert [(c.duration_s, c.path) for c in corpus.clips()] == [(1.5, str(path)), (4, None)]


def test_two_files_with_one_stem(corpus, tmp_path):
    paths = [film(tmp_path / "x" / "cam.mp4"), film(tmp_path / "y" / "cam.mp4", 15)]
    outcomes = corpus.ingest(paths, **SETTINGS)
    assert [corpus.show(o.clip).clip.path for o in outcomes] == list(map(str, paths))
    assert corpus.show(paths[1]).clip.duration_s == 1.5


def test_other_settings_keep_the_old_graph_until_done_and_then_the_verdict(corpus, model, tmp_path):
    path, when = film(tmp_path / "a.mp4"), datetime(2026, 3, 1, tzinfo=UTC)
    corpus.ingest(path, recorded_at=when, **SETTINGS)
    corpus.judge(corpus.events("fall")[0].id, "confirmed")
    before, denser = corpus.show("a"), SETTINGS | {"sampling": "fps:5"}
    model.fail_from = 30
    with pytest.raises(KeyboardInterrupt):
        corpus.ingest(path, **denser)
    assert corpus.show("a") == before
    model.fail_from = None
    assert statuses(corpus.ingest(path, **denser)) == ["ingested"]
    assert sorted(model.seen) == [*range(0, 40, 2), 39]  # It resumed: no frame was done twice.
    (fall,) = corpus.events("fall")
    assert (fall.start_s, fall.verdict, corpus.show("a").clip.recorded_at) == (
        1.9,
        "confirmed",
        when,
    )


def test_cut_off_replies_leave_the_old_graph(corpus, model, tmp_path):
    path, denser = film(tmp_path / "a.mp4"), SETTINGS | {"sampling": "fps:3"}
    corpus.ingest(path, **SETTINGS)
    before, model.cut_off = corpus.show("a"), True
    with pytest.raises(ModelError, match="cut off"):
        corpus.ingest(path, **denser)
    assert corpus.show("a") == before
    model.cut_off = False
    assert statuses(corpus.ingest(path, **denser)) == ["ingested"]


def test_batch_shows_frames_together(corpus, model, tmp_path):
    corpus.ingest(film(tmp_path / "a.mp4", 100), **SETTINGS | {"extractor": "batch"})
    assert model.seen == [0, 50, 99]
    assert [(f.start_s, f.end_s) for f in corpus.show("a").facts if f.predicate == "lying"] == [
        (4.5, 10)
    ]


def test_a_picture_is_a_clip_of_one_frame(corpus, tmp_path):
    next(footage.numbered(1)).save(tmp_path / "still.png")
    corpus.ingest(tmp_path / "still.png", **SETTINGS)
    assert corpus.ask("still", "What is she doing?").answer == "standing"


def test_a_window_sees_no_later_frame_and_parts_join_seamlessly(model, tmp_path, monkeypatch):
    path = film(tmp_path / "a.mp4", 100)
    arguments = open_video(path), content_id(path), Settings(**SETTINGS)
    early = pipeline.extract(*arguments, Window(0.5, 1.9))
    assert max(model.seen) < 20
    assert [(f.predicate, f.start_s, f.end_s) for f in early.facts] == [("standing", 0.5, 1.9)]
    whole = pipeline.extract(*arguments)
    monkeypatch.setattr(pipeline, "PART_S", 3)
    assert pipeline.extract(*arguments) == whole
