import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgraph.errors import FormatError
from sgraph.evaluate.questions import read_questions
from sgraph.evaluate.situations import frame_times, read_classes
from sgraph.graph import Window

CLASSES = {
    "object_classes": "o000 person\no001 closet/cabinet\no002 light",
    "relationship_classes": "r000 in_front_of\n",
    "action_classes": "a000 open a closet/cabinet\na001 turn off a light\n",
    "action_mapping": "a000 v000 o001\na001 v001 o002\n",
}
NEAR = {"rel_pairs": [["o000", "o001"]], "rel_labels": ["r000"]}


@pytest.fixture
def graph_of(tmp_path):
    (tmp_path / "classes").mkdir()
    for name, text in CLASSES.items():
        (tmp_path / "classes" / f"{name}.txt").write_text(text)

    def graph_of(situations):
        path = tmp_path / "star.json"
        record = {"question": "Which?", "start": 10, "end": 20, "situations": situations}
        path.write_text(json.dumps([record]))
        return read_questions(path, classes=read_classes(path, None))[0].graph

    return graph_of


def test_runs_of_frames_become_facts(graph_of):
    graph = graph_of(
        {
            "000570": NEAR | {"actions": ["a001"]},
            "000330": NEAR | {"actions": ["a000"]},
            "000450": {"actions": ["a000"]},
        }
    )
    assert [(f.predicate, f.object, f.start_s, f.end_s) for f in graph.facts] == [
        ("in_front_of", "closet/cabinet", 11, 11),
        ("open", "closet/cabinet", 11, 15),
        ("in_front_of", "closet/cabinet", 19, 19),
        ("turn_off", "light", 19, 19),
    ]


@pytest.mark.parametrize(
    ("situations", "message"),
    [({}, "no situations"), ({"1": {"actions": ["a9"]}}, "'a9' is in no class"), ([1], "laid out")],
)
def test_faulty_situations(graph_of, situations, message):
    with pytest.raises(FormatError, match=message):
        graph_of(situations)


def test_missing_class_files(tmp_path):
    with pytest.raises(FormatError, match="--classes"):
        read_classes(tmp_path / "star.json", None)


@given(
    st.sets(st.integers(0, 2000), min_size=1), st.floats(5, 60), st.floats(0, 1), st.floats(0, 5)
)
def test_frames_inside_the_window_all_get_ordered_times_in_it(frames, fps, share, after_s):
    numbers = sorted(frames)
    window = Window(round(share * numbers[0] / fps, 1), round(numbers[-1] / fps + after_s, 1))
    times = list(frame_times(numbers, window).values())
    assert len(times) == len(numbers)
    assert times == sorted(times)
    assert window.start_s <= times[0] <= times[-1] <= window.end_s
