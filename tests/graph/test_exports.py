import csv
import html
import io
from pathlib import Path

import networkx
import webvtt
from click.testing import CliRunner
from hallway import ENTITIES, FACTS, HOSTILE, add_hallway, fact
from hypothesis import example, given
from hypothesis import strategies as st

from sgraph import Corpus, Entity, Graph
from sgraph.cli import main
from sgraph.graph.exports import export_graph
from sgraph.graph.wording import display_names

HALLWAY = Graph(clip={"name": "hallway", "duration_s": 6}, entities=ENTITIES, facts=FACTS)


def test_csv_has_a_row_for_each_fact():
    rows = list(csv.DictReader(io.StringIO(export_graph(HALLWAY, "csv"))))
    assert [(row["predicate"], float(row["end_s"])) for row in rows] == [
        (f["predicate"], f["end_s"]) for f in FACTS
    ]
    assert [row["object_label"] for row in rows[:3]] == ["", "floor", HOSTILE]


def test_graphml_is_read_back_by_networkx():
    graph = networkx.parse_graphml(export_graph(HALLWAY, "graphml"))
    assert dict(graph.nodes(data="label")) == HALLWAY.labels()
    assert graph.number_of_edges() == len(FACTS)
    assert graph["w"]["f"][0] == {
        "predicate": "on",
        "start_s": 1.5,
        "end_s": 6,
        "confidence": 0.9,
        "has_object": True,
    }


def test_subtitles_show_events_and_sure_facts(tmp_path):
    with Corpus() as corpus:
        add_hallway(corpus, tmp_path)
        cues = {
            c.text: (c.start, c.end) for c in webvtt.from_string(corpus.export("hallway", "vtt"))
        }
    assert cues["water on floor"] == ("00:00:01.500", "00:00:06.000")
    assert "[FALL] person" in cues and "person singing" not in cues


@given(st.text(min_size=1), st.floats(0, 90_000))
@example("=1+1", 59.9996)
@example("a\n\n00:00.000 --> 00:01.000\n<b>\x00\x0b\uffff", 3600)
def test_any_text_stays_text_in_every_format(text, time_s):
    graph = Graph(
        clip={"name": text, "duration_s": time_s},
        entities=[{"id": text, "label": text}],
        facts=[fact(text, f"{text} x", None, time_s, time_s)],
    )
    _, row = csv.reader(io.StringIO(export_graph(graph, "csv"), newline=""))
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in row)
    parsed = networkx.parse_graphml(export_graph(graph, "graphml"))
    assert (len(parsed), parsed.number_of_edges()) == (1, 1)
    subtitles = export_graph(graph, "vtt")
    (cue,) = webvtt.from_string(subtitles)
    assert cue.start < cue.end and "\0" not in subtitles
    shown = f"{text} {text} x".replace("_", " ").replace("\0", "\N{REPLACEMENT CHARACTER}")
    assert html.unescape(cue.text).split() == shown.split()


def test_names_tell_two_of_a_kind_apart():
    pairs = (("car_1", "car"), ("7", "car"), ("cup_1", "cup"))
    names = display_names([Entity(id=id, label=label) for id, label in pairs])
    assert list(names.values()) == ["car 1", "car 7", "cup"]


def test_a_report_holds_its_frames_and_no_path(tmp_path):
    with Corpus() as corpus:
        clip = add_hallway(corpus, tmp_path)
        (fall,) = corpus.events("fall")
    out = tmp_path / "fall.html"
    assert CliRunner().invoke(main, ["report", fall.id, "--out", str(out)]).exit_code == 0
    page = out.read_text(encoding="utf-8")
    assert page.count("data:image/jpeg") == 4 and "<b>water</b>" in page
    assert HOSTILE not in page and str(tmp_path) not in page
    Path(clip.path).unlink()
    bare = CliRunner().invoke(main, ["report", fall.id]).stdout
    assert "no frames" in bare and "<b>water</b>" in bare and str(tmp_path) not in bare
