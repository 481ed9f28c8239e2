"""Hybrid mode on a graph with no keyframes: the real encoder, and a model that has no opinion."""

import pytest
from footage import write_video
from pictured import image
from scripted import Scripted, graph

from sgraph.answer.modes import answer
from sgraph.answer.types import Question, Style
from sgraph.graph import WHOLE, Window
from sgraph.models.loading import SMOL, load_model
from sgraph.video import open_video

pytestmark = pytest.mark.model

SOMEONE = graph(("person_1", "present", None, 0, 20, 0.9), duration_s=20)
CHOICES = ("Cooking a meal.", "Travelling in a car.", "Riding a bike.", "Swimming.")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Ten seconds of a man in a car, then ten of a cyclist."""
    car, bike = (image(name).resize((480, 270)) for name in ("car", "bike"))
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    return open_video(write_video(path, [car] * 10 + [bike] * 10, times=range(20)))


def ask(video, text, choices=CHOICES, window=WHOLE, seen=SOMEONE, mode="hybrid"):
    question = Question(text=text, choices=choices, window=window)
    return answer(question, mode, Scripted(), graph=seen, video=video)


@pytest.mark.parametrize(
    ("text", "window", "expected"),
    [
        ("What does he do?", Window(0, 9), "Travelling in a car."),
        ("What does he do?", Window(11, 19), "Riding a bike."),
        ("What does he do between 1 and 8 seconds?", WHOLE, "Travelling in a car."),
        ("What does he do at 0:15?", WHOLE, "Riding a bike."),
    ],
)
def test_it_finds_what_the_graph_missed_at_the_time_asked(video, text, window, expected):
    assert ask(video, text, window=window).answer == expected
    assert ask(video, text, window=window, mode="graph").confidence < 0.35


def test_what_is_seen_counts_against_a_negated_choice(video):
    assert ask(video, "Which of these does not happen?", CHOICES[1:]).answer == "Swimming."


def test_none_of_these_wins_only_if_no_frame_shows_a_choice(video):
    for choice, expected in ((CHOICES[2], 0), (CHOICES[0], 1)):
        question = Question(text="What does he do?", choices=(choice, "None of these"))
        result = answer(question, "hybrid", load_model(SMOL), graph=SOMEONE, video=video)
        assert result.choice == expected


def test_the_frame_that_shows_the_answer_is_named(video):
    question = Question(text="What does he do?", choices=CHOICES[:2])
    result = answer(
        question, "hybrid", Scripted(), graph=SOMEONE, video=video, style=Style(frames=1)
    )
    assert result.choice == 1 and result.keyframes[0].start_s < 10


def test_a_given_fact_outweighs_it(video):
    given = graph(("person_1", "cooking", "meal_1", 0, 20), duration_s=20)
    assert ask(video, "What does he do?", seen=given).answer == "Cooking a meal."


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("Is he in a car?", ("yes", "no")),
        ("How many people are there?", ("1", "2", "3")),
    ],
)
def test_it_leaves_alone_choices_that_no_frame_can_show(video, text, choices):
    hybrid, alone = (ask(video, text, choices, mode=mode) for mode in ("hybrid", "graph"))
    assert (hybrid.answer, hybrid.confidence) == (alone.answer, pytest.approx(alone.confidence))


def test_a_long_choice_is_cut_to_fit(video):
    long = "Travelling in a car " + "and so on " * 150
    assert ask(video, "What does he do?", ("Swimming.", long), Window(0, 9)).choice == 1
