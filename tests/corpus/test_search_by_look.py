"""Search by real keyframes, in both stores."""

import subprocess
import sys

import pytest
from pictured import keyframe, pictured

from sgraph import Corpus, Scope
from sgraph.errors import NotFoundError, UsageError
from sgraph.graph import Event, Keyframe

pytestmark = pytest.mark.model

MAN = "a man in a suit and a bow tie"


@pytest.fixture
def trips(load):
    first = pictured(keyframe("bike", 0, 10), keyframe("car", 10, 20), name="one", camera="a")
    second = pictured(
        keyframe("car again", 0, 5, caption="A passenger."),
        keyframe("bike", 5, 20),
        keyframe("car", 12, 14, entity="person_1"),
        Keyframe(time_s=19, end_s=20, embedding=bytes(768)),
        Keyframe(time_s=19, end_s=20, embedding=b"odd"),
        name="two",
        recorded_at="2026-03-01T08:00:00Z",
    )
    for graph in (first, second):
        assert load(graph.model_dump_json()).error is None


def places(moments):
    return sorted((moment.clip, moment.start_s, moment.end_s) for moment in moments)


def test_words_find_what_no_fact_says(corpus, trips):
    found = corpus.search(MAN)
    assert places(found) == [("one", 10, 20), ("two", 0, 5), ("two", 12, 14)]
    assert all(moment.keyframes and not moment.evidence for moment in found)
    assert places(corpus.search(MAN, scope=Scope("a"))) == [("one", 10, 20)]
    start = corpus.clip("two").recorded_at
    assert places(corpus.search(MAN, scope=Scope(None, start, start))) == [("two", 0, 5)]


@pytest.mark.parametrize("text", ["an elephant", "a kitchen", "fireworks over a lake"])
def test_a_poor_best_match_is_no_result(corpus, trips, text):
    assert corpus.search(text) == []


def test_keyframes_in_a_row_are_one_moment(corpus, load):
    load(pictured(*(keyframe("car", t, t + 2) for t in range(0, 20, 2))).model_dump_json())
    assert len(corpus.search(MAN)) == 1


def test_a_dismissed_event_is_not_found_by_its_picture(corpus, load):
    ride = {"id": "1", "kind": "riding a bicycle", "start_s": 2, "end_s": 4, "confidence": 1}
    event = Event(**ride, participants=("person_1",), evidence=())
    graph = pictured(keyframe("bike", 0, 10), keyframe("car", 3, 4, entity="person_1"))
    load(graph.model_copy(update={"events": (event,)}).model_dump_json())
    assert corpus.search("someone riding a bicycle")[0].keyframes
    corpus.judge(corpus.events()[0].id, "dismissed")
    assert corpus.search("someone riding a bicycle") == []
    assert corpus.search(MAN)


def test_a_moment_finds_others_like_it(corpus, trips):
    assert places(corpus.similar("one", 10)) == [("two", 0, 5)]
    assert places(corpus.similar("one", 3)) == [("two", 5, 20)]
    assert corpus.similar("one", 3, scope=Scope("a")) == []
    assert corpus.similar("two", 13, entity="person_1") == []


def test_a_moment_without_a_keyframe_is_named(corpus, trips, add):
    with pytest.raises(NotFoundError, match="no keyframe of 'dog_1' at 0:03"):
        corpus.similar("one", 3, entity="dog_1")
    with pytest.raises(UsageError, match="20 s long"):
        corpus.similar("one", 21)
    with pytest.raises(NotFoundError, match="no keyframe at 0:03"):
        corpus.similar(add(("person_1", "running", None, 0, 9), name="bare"), 3)


def test_commands_use_keyframes_without_torch(tmp_path):
    graph = pictured(keyframe("bike", 0, 10), keyframe("car", 10, 15), keyframe("bike", 15, 20))
    (tmp_path / "clip.json").write_text(graph.model_dump_json())
    with Corpus() as corpus:
        corpus.import_graphs(tmp_path / "clip.json")
    program = f"""
import sys
from sgraph.cli import main
for arguments in (
    ["ask", "clip", "What does he do?", "--choice=Swimming", "--choice=Travelling in a car"],
    ["search", "{MAN}"],
    ["search", "--like", "clip", "--at", "0:03"],
):
    main(arguments, standalone_mode=False)
assert "torch" not in sys.modules
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    cited = [line.split() for line in printed.splitlines() if "keyframe" in line]
    assert cited[0] == ["0:10.0-0:15.0", "keyframe"]
    assert [row[1] for row in cited[1:]] == ["0:10.0-0:15.0", "0:15.0-0:20.0"]
