"""Plans as values: given directly, and assembled from every labelled question."""

import importlib.util
from pathlib import Path

import pytest
from graphs import ALONE, CRASH, HOME, NIGHT, ask
from hypothesis import given
from hypothesis import strategies as st
from scripted import graph

from sgraph import Plan
from sgraph.answer.planner import tagger
from sgraph.answer.planner.assembly import assemble
from sgraph.errors import UsageError
from sgraph.graph import Window
from sgraph.graph.occurrences import Occurrence, gaps, join, length_s
from sgraph.language.amounts import stretches

TRAINING = Path(__file__).parents[2] / "scripts/planner"


def plan(asks, subject="", predicate="", thing=None, **more):
    slots = {"subject": {"name": subject}, "predicate": predicate}
    return {"asks": asks, "pattern": slots | ({"object": {"name": thing}} if thing else {}), **more}


def test_a_plan_gives_what_its_question_gave():
    asked = ask(NIGHT, "How long after the fall did someone come in?")
    again = ask(NIGHT, Plan.model_validate_json(asked.plan.model_dump_json()))
    assert (again.answer, again.evidence) == ("5 min", asked.evidence)
    assert again.read_as == "Asks how long until: someone enter, after fall."


def test_a_faulty_plan_says_where():
    with pytest.raises(UsageError, match=r"pattern\.verb: no such field"):
        ask(HOME, {"asks": "whether", "pattern": {"verb": "read"}})
    nested = {"predicate": "reading"}
    for _ in range(20):
        nested = {"subject": {"that": [nested]}}
    with pytest.raises(UsageError, match="12 patterns"):
        ask(HOME, {"asks": "whether", "pattern": nested})


def test_who_does_what_to_whom_counts():
    seen = graph(("dog_1", "chasing", "cat_1", 0, 60), ("cat_1", "running", None, 0, 60))
    assert ask(seen, plan("whether", "dog", "chase", "cat")).answer.startswith("yes")
    assert ask(seen, plan("whether", "cat", "chase", "dog")).answer.startswith("no")


def test_being_gone_lasts_until_coming_back_but_getting_up_has_its_own_length():
    seen = graph(
        ("person_1", "present", None, 0, 10),
        ("person_1", "standing up", None, 2, 5),
        ("person_1", "leaves", None, 10, 10),
        ("person_1", "present", None, 30, 60),
    )
    assert ask(seen, plan("duration", "he", "left")).answer == "20 s"
    assert ask(seen, plan("duration", "he", "stand up")).answer == "3 s"


def test_a_lost_track_gives_no_no_and_says_where_a_length_ends():
    lost = graph(("person_1", "lying on", "floor_1", 5, 20), ("bed_1", "present", None, 0, 60))
    result = ask(lost, plan("whether", "he", "stand up"))
    assert (result.answer, result.reason) == (None, "the track of the person is lost at 0:20")
    assert ask(lost, plan("duration", "he", "lie")).answer == "15 s, until the track is lost"
    assert ask(lost, "Was he on the floor for more than 30 seconds?").answer is None
    assert ask(lost, "Was he on the floor for more than 10 seconds?").answer.startswith("yes")


def test_a_guess_is_neither_stated_nor_denied():
    seen = graph(("person_1", "standing", None, 0, 60), ("person_1", "holding", "cup_1", 0, 9, 0.2))
    assert ask(seen, plan("whether", "he", "hold", "cup")).answer is None
    assert ask(seen, plan("whether", "he", "hold", "knife")).answer.startswith("no")


def test_nothing_after_the_window_shows():
    assert ask(HOME, plan("when", "she", "lie"), window=(0, 39)).answer is None
    cut = ask(HOME, plan("duration", "she", "read"), window=(0, 15))
    assert cut.answer == "3 s, until the window ends"
    assert max(fact.end_s for fact in cut.evidence) == 15
    assert (
        ask(
            NIGHT,
            plan("count") | {"pattern": {"subject": {"name": "people", "asked": True}}},
            window=(0, 600),
        ).answer
        == "1"
    )


@pytest.mark.parametrize(
    "asked", [plan("when", "she", "read"), plan("times", "she", "hold", "cup")]
)
def test_without_its_evidence_the_answer_changes(asked):
    first = ask(HOME, asked)
    rest = HOME.model_copy(update={"facts": tuple(set(HOME.facts) - set(first.evidence))})
    assert ask(rest, asked).answer != first.answer


def test_a_fact_in_the_middle_of_ten_hours_is_found():
    routine = [("person_1", "holding", f"cup_{i % 7}", i * 6, i * 6 + 5) for i in range(6000)]
    day = graph(*routine, ("person_1", "feeding", "parrot_1", 18000, 18004), duration_s=36000)
    assert ask(day, plan("when", "", "fed", "bird")).answer == "from 5:00:00 to 5:00:04"
    assert ask(day, plan("times", "he", "hold", "cup")).answer == "6000"


def test_every_labelled_question_makes_a_plan_and_a_sample_of_them_runs():
    spec = importlib.util.spec_from_file_location("markup", TRAINING / "markup.py")
    spec.loader.exec_module(markup := importlib.util.module_from_spec(spec))
    files = sorted(TRAINING.glob("questions/*.txt"))
    plans = [assemble(*example) for path in files for example in markup.read(path)]
    assert len(plans) > 8000
    for each, of in zip(plans[::20], [NIGHT, CRASH, ALONE, HOME] * len(plans), strict=False):
        result = ask(of, each)
        assert bool(result.answer) != bool(result.reason), each
        assert set(result.evidence) <= set(of.facts)


def test_the_tagger_is_small():
    assert tagger.WEIGHTS.stat().st_size <= 25_000_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at 0:42", [("clip", 42, 42)]),
        ("at 2:15", [("day", 8100, 8100), ("day", 51300, 51300), ("clip", 135, 135)]),
        ("at 2:15 pm", [("day", 51300, 51300)]),
        ("between 2 and 3 am", [("day", 7200, 10800)]),
        ("after midnight", [("day", 0, None)]),
        ("between 2 and 3 minutes", [("clip", 120, 180)]),
        ("from 0:10 to 0:20", [("clip", 10, 20)]),
        ("in the first minute", [("clip", 0, 60)]),
        ("during the last 30 s", [("end", 30, 0)]),
        ("two minutes and 5 seconds in", [("clip", 125, 125)]),
        ("before the 90 second mark", [("clip", None, 90)]),
        ("halfway through", [("share", 0.5, 0.5)]),
        ("after lunch", []),
    ],
)
def test_times_in_words(text, expected):
    assert stretches(text) == expected


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 10)), max_size=12))
def test_stretches_and_their_gaps_fill_a_window(pairs):
    found = [Occurrence(HOME.entities[0], "x", None, a, a + n, 1, ()) for a, n in pairs]
    free = gaps(Window(0, 60), found)
    assert length_s(found) + sum(b - a for a, b in free) == 60
    assert length_s(found) == len({t for a, n in pairs for t in range(a, a + n)})
    assert join(join(found)) == join(found)
