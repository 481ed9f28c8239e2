import json
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from sgraph.evaluate.questions import read_questions
from sgraph.graph import Graph

SCRIPTS = Path(__file__).parents[2] / "scripts"
SCRIPT = runpy.run_path(str(SCRIPTS / "charades_questions.py"))
VERBS = ["Opening", "Holding", "Washing", "Throwing", "Fixing", "Holding", "Closing", "Eating"]
THINGS = ["jar", "kite", "pot", "ball", "bike", "hat", "gate", "pear"]


@pytest.mark.parametrize(
    ("label", "predicate", "thing"),
    [
        ("Taking some keys from somewhere", "taking", "keys"),
        ("Putting something on a rack", "putting_something_on", "rack"),
        ("Someone is holding a pen/pencil", "holding", "pen/pencil"),
        ("Washing a glass/es", "washing", "glass"),
        ("Someone is going from lying to sitting", "going_from_lying_to_sitting", None),
    ],
)
def test_labels_become_facts(label, predicate, thing):
    assert SCRIPT["parse_label"](label)[:2] == (predicate, thing)


def test_the_halves_share_no_wording():
    for table in ("questions", "choices"):
        for lists in SCRIPT["WORDINGS"][table].values():
            assert not set(lists["tune"]) & set(lists["test"])


def test_every_set_is_readable_and_right(tmp_path):
    labels = [f"c{n:03} {VERBS[n]} a {THINGS[n]}" for n in range(8)]
    actions = ";".join(f"c{n:03} {6 * n} {6 * n + 4}" for n in range(5))
    header = "id,script,objects,descriptions,actions,length\n"
    star = {"question_id": "Sequence_T3_1", "video_id": "V", "start": 2, "end": 9}
    star |= {
        "question": "What happened after the person opened the jar?",
        "answer": "Held the kite.",
    }
    star |= {"choices": [{"choice": "Ate the pear."}, {"choice": "Held the kite."}]}
    for name, text in {
        "charades/Charades_v1_classes.txt": "\n".join(labels),
        "charades/Charades_v1_train.csv": f"{header}V,,,,{actions},30\n",
        "charades/Charades_v1_test.csv": header,
        "charades/clips.csv": "file,video_id,start_s,end_s,duration_s\nV_1_11.mp4,V,1,11,10\n",
        "star/val_dev.json": json.dumps([star]),
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    out = tmp_path / "out"
    CliRunner().invoke(SCRIPT["main"], [str(tmp_path), str(out)], catch_exceptions=False)
    sets = {path.parent.name: read_questions(path) for path in out.glob("*/*.jsonl")}
    assert len(sets) == 7
    assert len(Graph.model_validate_json((out / "graphs/V.json").read_bytes()).facts) == 5
    assert sets["star_reworded"][0].choice == 1
    assert sets["local_star"][0].question.window == (1, 8)
    assert [item.question.window for item in sets["happens"]] == [(0, 3), (5, 9)]
    right = {item.type: item.answers[0] for item in sets["time"]}
    assert "jar" in right["first"] or "kite" in right["first"]
    assert "bike" in right["last"] or "ball" in right["last"]
    assert "longest" not in right


def test_footage_questions_follow_the_labels(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    script = runpy.run_path(str(SCRIPTS / "footage_questions.py"))
    said = [f"{verb} a {thing}" for verb in VERBS[:5] for thing in THINGS[:5]]
    header = "id,script,objects,descriptions,actions,length\n"
    for name, text in {
        "charades/Charades_v1_classes.txt": "\n".join(f"c{n:03} {s}" for n, s in enumerate(said)),
        "charades/Charades_v1_train.csv": f"{header}V,,,,c000 1 5;c011 7 11,30\n",
        "charades/Charades_v1_test.csv": header,
        "charades/clips.csv": "file,video_id,start_s,end_s,duration_s\nV_1_11.mp4,V,1,11,10\n",
        "falls/home/labels.csv": "file,event,start_s\na.mp4,fall,3\nb.mp4,none,\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    out = tmp_path / "out"
    CliRunner().invoke(script["main"], [str(tmp_path), str(out)], catch_exceptions=False)
    items = [item for path in out.glob("*/*.jsonl") for item in read_questions(path)]
    right = {(item.type, *item.question.window): item.answers[0] for item in items}
    assert "jar" in right["object", 0, 4] and "open" in right["verb", 0, 4]
    assert "kite" in right["after", 0, 10] and "jar" in right["before", 0, 10]
    assert right["whether", 0, 2.5] == "No"
    assert sorted(i.answers[0] for i in items if i.type == "whether") == ["No", "No", "Yes"]
    assert [i.answers[0] for i in items if i.type == "when"] == ["at 3.0 seconds"]
