"""Labels into examples, and examples into weights."""

import json

import numpy as np
import pytest
from scipy.special import expit
from scripted import graph

from sgraph.errors import FormatError
from sgraph.fit import labels
from sgraph.fit.regression import Example, fitted
from sgraph.fit.truth import Corrected
from sgraph.graph import Box, Statement, Window
from sgraph.models.profiles import FOLDER, Candidate, Profile, read_profile

LEFT, RIGHT = (0.1, 0.1, 0.3, 0.9), (0.7, 0.1, 0.9, 0.9)


def candidate(kind, words, time_s, box=None, **evidence):
    subject, predicate, target = (*words.split("|"), None)[:3]
    return Candidate(
        kind, evidence, Statement(subject, predicate, target), Window(time_s, time_s), box
    )


def drawn(count):
    rng = np.random.default_rng(0)
    for number in range(count):
        model, picture = rng.normal(0, 2, 2)
        one = candidate("holding", "person|holding|cup", 0, model=model, picture=picture)
        yield Example(number, one, rng.random() < expit(0.4 * model + picture - 1))


def test_many_examples_give_the_true_weights_and_confidences_that_hold():
    weights, report = fitted(list(drawn(4000)), {"model": 1, "picture": 0})
    assert weights == pytest.approx({"model": 0.4, "picture": 1, "bias": -1}, abs=0.1)
    assert report.share_true == pytest.approx(report.mean_confidence, abs=0.03)


def test_few_examples_leave_the_weights_near_their_start():
    weights, _ = fitted(list(drawn(3)), {"model": 1, "picture": 0})
    assert weights["model"] == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (candidate("holding", "person|holding|cup", 3, LEFT), True),
        (candidate("holding", "person|holding|cup", 8, LEFT), False),
        (candidate("holding", "person|holding|cup", 3, RIGHT), None),
        (candidate("on seat", "person|sitting on|bed", 3, LEFT), False),
        (candidate("on floor", "person|lying on|floor", 3, LEFT), None),
        (candidate("scenery", "cup|present", 3), True),
        (candidate("detected", "bag|present", 3, LEFT), False),
        (candidate("falling", "person|falling", 3), False),
    ],
)
def test_what_a_corrected_graph_says(asked, expected):
    true = graph(("person_1", "holding", "cup_1", 2, 5), ("person_1", "sitting", None, 0, 9))
    boxed = true.entities[0].model_copy(update={"boxes": [Box(t, *LEFT) for t in range(9)]})
    true = true.model_copy(update={"entities": (boxed, *true.entities[1:])})
    assert Corrected(true).of(asked) is expected


def test_a_table_of_falls_as_a_spreadsheet_saves_it(tmp_path):
    rows = "Ward 3\r\nFile;Event;Start (s);End (s)\r\na.mp4;Fall;1,5;2,5\r\n\r\nb.mp4;none;;\r\n"
    (tmp_path / "falls.csv").write_text(rows, "utf-8-sig")
    fell, quiet = labels.read([tmp_path], None)
    assert (fell.video, quiet.video) == (tmp_path / "a.mp4", tmp_path / "b.mp4")
    early, late = (candidate("falling", "person|falling", time_s) for time_s in (2, 9))
    assert [fell.truth.of(early), fell.truth.of(late), quiet.truth.of(early)] == [
        True,
        False,
        False,
    ]
    assert fell.truth.of(candidate("holding", "person|holding|cup", 2)) is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "file,event,start_s\na.mp4,fall,soon", "line 2: start_s is 'soon'"),
        ("a.csv", "file,note\na.mp4,fall", "needs a file and an event"),
        ("a.csv", "name,event\na.mp4,fall", "no column named file"),
        (
            "a.json",
            json.dumps({"clip": {"name": "a", "duration_s": 1}, "entities": [], "facts": []}),
            "names no video",
        ),
    ],
)
def test_bad_labels_name_their_fault(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FormatError, match=message):
        list(labels.read([tmp_path / name], None))


def test_a_profile_reads_back_as_written_and_a_misspelt_one_is_refused(tmp_path):
    path = tmp_path / "mine.toml"
    profile = Profile(models=('C:\\my "model"',), weights={"on floor": {"model": 1e-5, "bias": -2}})
    path.write_text(profile.text())
    assert read_profile(path) == profile
    for wrong, right in (("on flor", "on floor"), ("modle =", "model =")):
        path.write_text(profile.text().replace(right, wrong))
        with pytest.raises(FormatError, match=wrong.strip(" =")):
            read_profile(path)


def test_shipped_profiles_use_known_names():
    assert all(read_profile(path).weights for path in FOLDER.glob("*.toml"))
