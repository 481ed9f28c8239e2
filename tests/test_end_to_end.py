"""The main job as a user runs it, with the real models on real footage."""

import json
import random
import re
import signal
import subprocess
import sys
import time

import footage
import pytest
import tiny
from click.testing import CliRunner
from graphs import HOME
from stores import db  # noqa: F401

from sgraph import Corpus
from sgraph.answer import modes
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes.reader import Reader
from sgraph.answer.types import Question, Style
from sgraph.cli import main
from sgraph.cli.demo import sample_video
from sgraph.folders import cache_folder
from sgraph.graph import POSTURES, Window
from sgraph.models.loading import SMOL
from sgraph.video import Sampling, open_video, sample

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def passenger(tmp_path_factory):
    """Two seconds of a man who sits in a car and talks."""
    video = open_video(sample_video().with_name("carphone_pristine.mp4"))
    frames = sample(video, Sampling.parse("fps:10"), Window(0, 1.9))
    path = tmp_path_factory.mktemp("footage") / "passenger.mp4"
    footage.write_video(path, [frame.image.resize((384, 288)) for frame in frames])
    return path


def test_ingest_and_ask(db, passenger):  # noqa: F811
    with Corpus(db) as corpus:
        answer = corpus.ask(passenger, "Is the person sitting or lying?", model=SMOL)
        assert answer.answer == "sitting"
        assert answer.evidence[0].subject == "person_1"
        graph = corpus.show("passenger")
        assert graph.clip.model == SMOL and not graph.events
        assert {f.predicate for f in graph.facts if f.predicate in POSTURES} == {"sitting"}
        assert corpus.ask("passenger", "What is the dog doing?", model=SMOL).answer is None
        looked = corpus.ask("passenger", "What colour is his tie?", model=SMOL)
        assert looked.basis == "frames" and "red" in looked.answer.lower()
        assert [o.status for o in corpus.ingest(passenger, model=SMOL)] == ["unchanged"]


def test_a_profile_fitted_on_a_corrected_graph_changes_the_next_ingest(passenger, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        return result.exit_code, result.output

    def sitting():
        exported = json.loads(run("export", "passenger")[1])
        return exported, next(f for f in exported["facts"] if f["predicate"] == "sitting")

    profile, labels = tmp_path / "mine.toml", tmp_path / "corrected.json"
    assert "nothing to fit on" in run("fit", "--model", SMOL, "--out", profile)[1]
    run("ingest", passenger, "--model", SMOL)
    exported, before = sitting()
    assert any("car" in (keyframe["caption"] or "") for keyframe in exported["keyframes"])
    exported["facts"].remove(before)
    labels.write_text(json.dumps(exported))
    assert run("fit", labels, "--model", SMOL, "--out", profile)[0] == 0
    assert "ingested" in run("ingest", passenger, "--model", SMOL, "--profile", profile)[1]
    assert sitting()[1]["confidence"] < before["confidence"]
    code, said = run("ingest", passenger, "--model", "other/model", "--profile", profile)
    assert code == 2 and "was fitted for" in said


@pytest.mark.parametrize("mode", ["direct", "hybrid"])
def test_frames_answer_too(passenger, mode):
    with Corpus() as corpus:
        choices = ["On a beach", "In a car", "In a kitchen"]
        assert corpus.ask(passenger, "Where is he?", choices, mode=mode, model=SMOL).choice == 1


def test_a_real_model_reads_facts_and_writes_a_plan_that_fits_the_schema():
    question = Question(text="What is she reading?", choices=("a door", "a book"))
    assert modes.answer(question, "prompt", SMOL, graph=HOME).choice == 1
    assert Reader(SMOL, question, Style()).plan(Scene.of(HOME)) is not None


@pytest.mark.parametrize("extractor", ["frame", "batch"])
def test_the_papers_extractors(passenger, extractor):
    with Corpus() as corpus:
        corpus.ingest(passenger, model=SMOL, extractor=extractor, sampling="uniform:1")
        assert "person" in corpus.show("passenger").labels().values()


def test_no_people_no_facts_about_people_and_a_vocabulary_adds_its_own(tmp_path):
    video = open_video(sample_video().with_name("bigbuckbunny.mp4"))
    (frame,) = sample(video, Sampling.parse("uniform:1"), Window(3, 3))
    frame.image.crop((600, 0, 1024, 300)).save(tmp_path / "woods.png")
    (tmp_path / "words.toml").write_text('objects = ["greenery, tree, forest", "submarine"]')
    with Corpus() as corpus:
        corpus.ingest(tmp_path / "woods.png", model=SMOL, vocabulary=tmp_path / "words.toml")
        labels = set(corpus.show("woods").labels().values())
        assert corpus.clip("woods").vocabulary["greenery"] == ("greenery", "tree", "forest")
    assert "greenery" in labels and not labels & {"person", "submarine"}


def test_gemma_3_runs_the_whole_job(passenger, tmp_path):
    model = tiny.gemma3(tmp_path / "gemma")
    with Corpus() as corpus:
        corpus.ingest(passenger, model=model, sampling="uniform:2")
        assert any(fact.predicate in POSTURES for fact in corpus.show("passenger").facts)
        for mode in ("graph", "direct"):
            assert corpus.ask("passenger", "Who?", ["a", "b"], mode=mode, model=model).choice in (
                0,
                1,
            )


def test_demo():
    result = CliRunner().invoke(main, ["demo", "--model", SMOL], catch_exceptions=False)
    assert result.exit_code == 0
    answers = dict(re.findall(r'ask \S+ "(.+)"\n(.+)', result.stdout))
    assert re.match(r"\d+ cars, \d+ bicycles", answers["Which vehicles are there?"])
    assert re.search(r"\d:\d\d", answers["When is there a bicycle?"])
    assert answers["What is the dog doing?"] == "Cannot tell: the graph holds no dog."
    assert "made up" in result.stdout and "tea_1 on floor_1" in result.stdout.partition("why")[2]
    assert answers["What happened?"].startswith("At 0:48 the person in the blue dressing gown")
    assert answers["How long after the fall did someone come in?"] == "2 min 30 s"
    assert answers["Was she alone when she fell?"].startswith("yes")
    assert answers["Did a nurse come?"].endswith('nothing confirms "nurse".')
    assert not list(cache_folder().rglob("*.sqlite"))


def test_killed_and_concurrent_ingests_end_in_the_same_graphs(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for count in (20, 30, 40):
        footage.write_video(folder / f"clip{count}.mp4", footage.numbered(count))
    settings = {"model": tiny.smolvlm(tmp_path / "model"), "sampling": "fps:5"}
    options = [f"--{key}={value}" for key, value in settings.items()]
    command = [sys.executable, "-m", "sgraph", "ingest", str(folder), *options]

    rng = random.Random(0)
    for stop in (signal.SIGKILL, signal.SIGINT):
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            next((line for line in process.stdout if line.startswith("ingested")), None)
            time.sleep(rng.uniform(0, 0.8))
            process.send_signal(stop)
    with Corpus() as corpus:
        survivors = {clip.name: corpus.show(clip.name) for clip in corpus.clips()}
        assert len(survivors) >= 2
        corpus.remove("clip20")

        both = [subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) for _ in range(2)]
        while any(process.poll() is None for process in both):
            assert corpus.show("clip30") == survivors["clip30"]
            time.sleep(0.2)
        for process in both:
            assert not any(outcome["error"] for outcome in json.loads(process.communicate()[0]))
        assert [clip.name for clip in corpus.clips()] == ["clip20", "clip30", "clip40"]
        assert all(corpus.show(name) == graph for name, graph in survivors.items())
