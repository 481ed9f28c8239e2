"""The run's bookkeeping, with scripted answering and ingest."""

import json
import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from PIL import Image

from sgraph.answer import modes
from sgraph.answer.types import Answer, Style
from sgraph.cli.evaluate import evaluate as command
from sgraph.errors import ModelError, SgraphError, UsageError
from sgraph.evaluate import asking, evaluate, warming
from sgraph.extract import pipeline
from sgraph.folders import clip_cache
from sgraph.graph import Clip, Entity, Graph
from sgraph.video import content_id

MODEL = "scripted/model"


def showing(label):
    entities = [Entity(id="e", label=label)]
    return Graph(clip=Clip(name="clip", duration_s=9), entities=entities, facts=[])


def question(id_, video, answer="cup", **more):
    row = {"id": id_, "video": video, "question": f"{id_}?", "choices": ["pan", "cup"]}
    return row | {"answer": answer} | more


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Graph mode names the graph's entity, ingest sees a cup, and other modes say pan."""
    lab = SimpleNamespace(asked=[], ingested=[], trouble={}, file=tmp_path / "q.jsonl")
    lab.videos, lab.graphs = tmp_path / "videos", tmp_path / "graphs"
    (lab.videos / "0001").mkdir(parents=True)
    lab.graphs.mkdir()
    Image.new("RGB", (32, 32), "red").save(lab.videos / "0001" / "kitchen.png")
    (lab.graphs / "kitchen.json").write_text(showing("cup").model_dump_json())

    def answer(question, mode, model, *, graph, video, style):
        if question.text in lab.trouble:
            raise lab.trouble[question.text]
        lab.asked.append((question.text, mode, graph is not None, video is not None))
        text = graph.entities[0].label if graph else "pan"
        choice = question.choices.index(text) if question.choices else None
        text = None if "absent" in question.text else text
        return Answer(answer=text, choice=choice, confidence=0.75, mode=mode)

    def extract(video, clip_id, settings, window):
        lab.ingested.append((settings.sampling, window))
        return showing("cup")

    def run(*rows, **options):
        lab.file.write_text("\n".join(map(json.dumps, rows)))
        return evaluate(lab.file, **{"model": MODEL} | options)

    monkeypatch.setattr(modes, "answer", answer)
    monkeypatch.setattr(pipeline, "extract", extract)
    for name in ("warm_answering", "warm_ingest"):
        monkeypatch.setattr(asking, name, lambda *_: None)
    lab.run = run
    return lab


def test_each_mode_gets_only_its_own_inputs(lab):
    lab.run(
        question("q", "kitchen"), videos=lab.videos, modes=["graph", "direct", "hybrid", "blind"]
    )
    assert [call[1:] for call in lab.asked] == [
        ("graph", True, False),
        ("direct", False, True),
        ("hybrid", True, True),
        ("blind", False, False),
    ]


def test_a_faulty_graph_file_fails_only_its_own_question(lab):
    (lab.graphs / "hall.json").write_text("{")
    rows = question("q1", "hall"), question("q2", "kitchen")
    faulty, usual = lab.run(*rows, graphs=lab.graphs, modes=["graph"]).predictions
    assert "hall.json is not a JSON graph file" in faulty.error
    assert usual.correct


def test_the_report_compares_the_default_modes(lab):
    rows = [question(f"q{n}", "kitchen", "cup" if n else "pan", type="ab"[n % 2]) for n in range(4)]
    report = lab.run(*rows, videos=lab.videos)
    assert {arm.name: arm.accuracy.count for arm in report.arms} == {
        "graph": 3,
        "direct": 1,
        "blind": 1,
    }
    assert {name: rate.count for name, rate in report.arms[0].by_type.items()} == {"a": 1, "b": 2}
    assert (report.comparisons[0].only_first, report.comparisons[0].only_second) == (3, 1)
    assert (report.language_bias.blind.value, report.language_bias.chance) == (0.25, 0.5)


def test_a_window_is_ingested_and_charged_once_for_each_sampling(lab):
    rows = [question(f"q{n}", "kitchen", start=1, end=end) for n, end in enumerate([2, 2, 3])]
    report = lab.run(*rows, videos=lab.videos, modes=["graph"], samplings=["fps:1", "uniform:2"])
    assert [arm.name for arm in report.arms] == ["graph fps:1", "graph uniform:2"]
    assert sorted(lab.ingested) == [(s, (1, end)) for s in ("fps:1", "uniform:2") for end in (2, 3)]
    assert [p.ingest_s > 0 for p in report.predictions[::2]] == [True, False, True]


def test_a_stopped_run_resumes_and_keeps_its_times(lab):
    rows, options = [question("q1", "kitchen"), question("q2", "kitchen")], {"videos": lab.videos}
    lab.trouble["q2?"] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        lab.run(*rows, **options)
    lab.trouble.clear()
    resumed, again = lab.run(*rows, **options), lab.run(*rows, **options)
    assert (len(lab.asked), len(lab.ingested)) == (6, 1)
    assert [(a.asking, a.ingest_s) for a in resumed.arms] == [
        (a.asking, a.ingest_s) for a in again.arms
    ]
    lab.run(*rows, **options, fresh=True)
    assert (len(lab.asked), len(lab.ingested)) == (12, 2)


def test_whatever_shapes_an_answer_is_in_its_cache_key(lab, monkeypatch):
    def is_cached(row=None, **options):
        report = lab.run(row or question("q", "kitchen"), graphs=lab.graphs, **options)
        return report.predictions[0].cached

    assert [is_cached(), is_cached()] == [False, True]
    assert not is_cached(question("q", "kitchen", end=4))
    assert not is_cached(style=Style(reason=True))
    assert not is_cached(model="other/model")
    (lab.graphs / "kitchen.json").write_text(showing("pan").model_dump_json())
    assert not is_cached()
    monkeypatch.setattr(modes, "VERSION", "next")
    assert not is_cached()


def test_what_was_seen_is_cached_with_its_clip_and_damage_is_redone(lab):
    folder = clip_cache(content_id(lab.videos / "0001" / "kitchen.png"))
    lab.run(question("q", "kitchen"), videos=lab.videos)
    for path in folder.rglob("*.json"):
        path.write_text("{")
    for _ in range(2):
        report = lab.run(question("q", "kitchen"), videos=lab.videos)
        assert [p.cached for p in report.predictions] == [False, False, True]
        shutil.rmtree(folder)


def test_failures_are_named_and_stay_in_the_denominator(lab):
    (lab.videos / "torn.mp4").write_bytes(b"not a video")
    lab.trouble["q4?"] = MemoryError("no room")
    videos = ["kitchen", "attic", "attic", "torn", "kitchen"]
    report = lab.run(*(question(f"q{n}", v) for n, v in enumerate(videos)), videos=lab.videos)
    graph, _, blind = report.arms
    assert (report.failed, graph.failed, blind.failed) == (4, 4, 1)
    assert (graph.accuracy.count, graph.accuracy.total) == (1, 5)
    causes = {failure.question_ids: failure.error for failure in report.failures}
    assert "no video named attic" in causes["q1", "q2"]
    assert "torn.mp4" in causes["q3",]
    assert causes["q4",] == "MemoryError: no room"
    assert report.comparisons[1].neither == 0


def test_a_model_that_cannot_load_stops_the_run(lab, monkeypatch):
    def refuse(name):
        raise ModelError("no such model")

    monkeypatch.setattr(asking, "warm_answering", warming.warm_answering)
    monkeypatch.setattr(modes, "load_model", refuse)
    with pytest.raises(ModelError, match="no such model"):
        lab.run(question("q", "kitchen"))


def test_a_questions_own_graph_comes_before_its_videos(lab):
    (lab.graphs / "q2.json").write_text(showing("pan").model_dump_json())
    rows = question("q1", "kitchen.mp4"), question("q2", "kitchen"), question("q3", "attic")
    report = lab.run(*rows, graphs=lab.graphs, videos=lab.videos, modes=["graph"])
    assert [p.answer for p in report.predictions] == ["cup", "pan", None]
    assert "no graph file named attic" in report.predictions[2].error
    assert not lab.ingested


def test_a_question_number_is_not_taken_for_a_video_number(lab):
    for name, label in (("1", "cup"), ("2", "pan")):
        (lab.graphs / f"{name}.json").write_text(showing(label).model_dump_json())
    report = lab.run(question(1, 2), question(2, 1), graphs=lab.graphs, modes=["graph"])
    assert [p.answer for p in report.predictions] == ["pan", "cup"]


def test_videos_are_found_by_stem_path_or_coco_id(lab):
    for name in ("kitchen.jpg", "COCO_val2014_000000000042.jpg"):
        Image.new("RGB", (32, 32)).save(lab.videos / name)
    names = [42, "0001/kitchen", "kitchen.jpg", "kitchen"]
    report = lab.run(*map(question, "abcd", names), videos=lab.videos, modes=["direct"])
    assert [p.error for p in report.predictions[:3]] == [None] * 3
    assert "could be 0001/kitchen.png and kitchen.jpg" in report.predictions[3].error


def test_open_questions_and_not_seen(lab):
    answers = {"absent1": "Not seen", "x": "not seen", "absent2": "cup", "y": "a cup", "z": None}
    rows = [question(id_, "kitchen", answer, choices=None) for id_, answer in answers.items()]
    report = lab.run(*rows, graphs=lab.graphs)
    scores = report.arms[0].open
    assert (report.questions, report.scored) == (5, 4)
    assert scores.not_seen_when_absent.value == scores.answered_when_present.value == 0.5
    assert (scores.not_seen.value, scores.exact_match.value) == (0.4, 0.5)
    assert (report.predictions[-2].answer, report.predictions[-2].correct) == ("cup", None)


def test_a_larger_sample_holds_the_smaller_one(lab):
    def sample(**options):
        report = lab.run(*(question(f"q{n}", "kitchen") for n in range(30)), **options)
        return {prediction.question_id for prediction in report.predictions}

    assert len(sample(limit=5)) == 5
    assert sample(limit=5) < sample(limit=9) != sample(limit=9, seed=1)


def test_wrong_usage_is_refused_before_any_work(lab):
    for options, message in [
        ({"modes": ["direct"], "graphs": lab.graphs}, "needs --videos"),
        ({"modes": ["graph"]}, "--videos DIR or --graphs DIR"),
        ({"graphs": lab.graphs, "samplings": ["fps:1"]}, "place of ingest"),
        ({"videos": lab.videos, "samplings": ["often"]}, "not a sampling"),
        ({"videos": lab.file}, "not a folder"),
        ({"out": lab.file}, "is an input"),
    ]:
        with pytest.raises(UsageError, match=message):
            lab.run(question("q", "kitchen"), **options)
    with pytest.raises(SgraphError, match="cannot write"):
        lab.run(question("q", "kitchen"), out=lab.file / "out.jsonl")
    assert not lab.asked


@pytest.mark.parametrize("answer", ["cup", None])
def test_the_command_reports_in_full_and_then_fails(lab, tmp_path, answer):
    kind = "<b>|[red]$\\x$\x1b"
    lab.run(question("q1", "kitchen", answer, type=kind), question("q2", "attic", answer))
    arguments = [str(lab.file), "--graphs", str(lab.graphs), "--model", MODEL]
    files = ["--out", str(tmp_path / "out.jsonl"), "--report", str(tmp_path / "report")]
    result = CliRunner().invoke(command, [*arguments, *files, "--json"])
    assert result.exit_code == 1
    assert "no graph file named attic" in result.stderr
    assert json.loads(result.stdout) == json.loads((tmp_path / "report/report.json").read_text())
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(x["question_id"], x["mode"], x["choice"], x["answer"]) for x in lines] == [
        ("q1", "graph", 1, "cup"),
        ("q1", "blind", 0, "pan"),
        ("q2", "graph", None, None),
        ("q2", "blind", 0, "pan"),
    ]
    with Image.open(tmp_path / "report/report.png") as plot:
        assert plot.width > 1000
    markdown = (tmp_path / "report/report.md").read_text()
    shown = CliRunner().invoke(command, arguments).stdout
    assert "2 questions" in shown
    assert "q2" in markdown
    assert (r"\<b\>\|\[red\]" in markdown) == ("<b>|[red]" in shown) == bool(answer)
