"""Search narrows first, and only then keeps the best."""

from datetime import UTC, datetime

from sgraph import Scope

START = "2026-03-01T08:00:00Z"


def between(first, last):
    return Scope(None, *(datetime(2026, 3, 1, 8, minute, tzinfo=UTC) for minute in (first, last)))


def test_a_time_range_finds_what_surer_facts_outside_it_would_crowd_out(corpus, add):
    sure = [("person_1", "holding", "knife_1", 2 * i, 2 * i + 1, 0.9) for i in range(150)]
    late = ("person_1", "holding", "knife_1", 2700, 2701, 0.5)
    add(*sure, late, duration_s=3600, recorded_at=START)
    found = corpus.search("person holding a knife", limit=1, scope=between(40, 50))
    assert [moment.start_s for moment in found] == [2700]
    assert corpus.search("person holding a knife", scope=between(20, 30)) == []


def test_a_camera_finds_what_closer_wordings_elsewhere_would_crowd_out(corpus, add):
    add(*[(f"person {i}_1", "holding", "knife_1", 0, 1) for i in range(40)], camera="kitchen")
    add(("woman_1", "carrying", "knife_1", 0, 1), name="door", camera="door")
    found = corpus.search("person holding a knife", scope=Scope("door"))
    assert [moment.clip for moment in found] == ["door"]


def test_repeats_of_one_moment_do_not_use_up_the_results(corpus, add):
    crowd = [(f"person_{i}", "running", None, 0, 9, 0.9) for i in range(30)]
    add(*crowd, ("person_1", "running", None, 30, 31, 0.6))
    assert [moment.start_s for moment in corpus.search("someone running", limit=2)] == [0, 30]


def test_a_guess_is_no_result(corpus, add):
    guess = ("person_1", "holding", "knife_1", 0, 1, 0.08)
    add(guess, recorded_at=START, camera="door", duration_s=600)
    for scope in (Scope(), Scope("door"), between(0, 1)):
        assert corpus.search("person holding a knife", scope=scope) == []
    add(guess, ("person_1", "holding", "knife_1", 5, 6, 0.8), name="both")
    assert [moment.start_s for moment in corpus.search("person holding a knife")] == [5]


def test_the_ends_of_the_calendar_mean_no_limit(corpus, add):
    add(("person_1", "running", None, 0, 1), recorded_at=START)
    assert len(corpus.search("running", scope=Scope(None, datetime.min, datetime.max))) == 1


def test_a_colour_must_be_that_of_the_thing(corpus, add):
    cars = [(f"car_{i}", "moving", None, 10 * i, 10 * i + 1) for i in (1, 2, 3)]
    add(*cars, attributes={"car_1": {"colour": "black"}, "car_2": {"colour": "red"}})
    assert [moment.start_s for moment in corpus.search("a red car")] == [20]
    assert [moment.start_s for moment in corpus.search("a red car moving")] == [20, 30]


def test_a_distant_likeness_is_no_result(corpus, add):
    add(("person_1", "using", "tool_1", 0, 1), ("person_1", "holding", "rope_1", 5, 6))
    assert corpus.search("a person with a knife") == corpus.search("someone bending down") == []
