"""Choices weighed by real keyframes, and accounts from captions, with the video shut."""

import json

import pytest
from pictured import keyframe, pictured
from scripted import SPILL, Scripted, graph

from sgraph.answer.modes import answer, keyframes
from sgraph.answer.modes.reader import Reader
from sgraph.answer.types import CitedKeyframe, Question
from sgraph.errors import ModelError
from sgraph.graph import WHOLE, Keyframe, Window

CHOICES = ("Cooking a meal.", "Travelling in a car.", "Riding a bike.", "Swimming.")


def unopened():
    raise AssertionError("the video was opened")


def ask(seen, text, choices=(), window=WHOLE, mode="graph", model="no such model"):
    question = Question(text=text, choices=choices, window=window)
    return answer(question, mode, model, graph=seen, video=unopened)


@pytest.fixture
def trip():
    return pictured(keyframe("car", 0, 10), keyframe("bike", 10, 20))


@pytest.mark.model
@pytest.mark.parametrize("mode", ["graph", "auto"])
@pytest.mark.parametrize(
    ("text", "window", "choice", "cited"),
    [
        ("What does he do?", Window(0, 9), 1, (0, 9)),
        ("What does he do?", Window(10, 19), 2, (10, 19)),
        ("What does he do between 1 and 8 seconds?", WHOLE, 1, (1, 8)),
    ],
)
def test_a_keyframe_of_the_time_asked_decides_and_is_cited(trip, mode, text, window, choice, cited):
    result = ask(trip, text, CHOICES, window, mode)
    assert (result.choice, result.basis, result.evidence) == (choice, "graph", ())
    assert result.keyframes == (CitedKeyframe(start_s=cited[0], end_s=cited[1]),)


@pytest.mark.model
def test_what_is_seen_counts_against_a_negated_choice(trip):
    result = ask(trip, "Which of these does not happen?", CHOICES[1:])
    assert (result.answer, result.keyframes) == ("Swimming.", ())


@pytest.mark.model
def test_none_of_these_wins_only_if_no_keyframe_shows_a_choice(trip):
    for choice, expected in ((CHOICES[2], 0), (CHOICES[0], 1)):
        assert ask(trip, "What does he do?", (choice, "None of these")).choice == expected


@pytest.mark.model
def test_only_the_crops_of_whoever_is_meant_count():
    seen = pictured(
        keyframe("car", 0, 20, entity="man_1"),
        keyframe("bike", 0, 20, entity="woman_1"),
        facts=[(who, "present", None, 0, 20, 0.9) for who in ("man_1", "woman_1")],
    )
    for who, choice in (("man", 1), ("woman", 2)):
        result = ask(seen, f"What is the {who} doing?", CHOICES)
        assert (result.choice, result.keyframes[0].entity) == (choice, f"{who}_1")


@pytest.mark.model
def test_a_fact_that_fits_a_part_of_a_choice_does_not_settle_it():
    seen = pictured(keyframe("car", 0, 20), facts=[("man_1", "sitting", None, 0, 20, 0.9)])
    choices = ("a man is sitting in a classroom and learning", "a man in a bow tie talks in a car")
    assert ask(seen, "Which caption fits the video?", choices).choice == 1


@pytest.fixture
def no_encoder(monkeypatch):
    def fail():
        raise ModelError("cannot get the encoder")

    monkeypatch.setattr(keyframes, "text_encoder", fail)


def captioned(*captions, embedding=b"\1" * 768, facts=(("person_1", "cooking", "meal_1", 0, 20),)):
    made = (Keyframe(time_s=a, end_s=b, embedding=embedding, caption=c) for a, b, c in captions)
    return pictured(*made, facts=facts)


@pytest.mark.parametrize(
    ("text", "choices", "embedding"),
    [
        ("Is he in a car?", ("yes", "no"), b"\1" * 768),
        ("What does he do?", CHOICES[1:], b"\1" * 512),
        ("What does he do?", CHOICES[1:], bytes(768)),
    ],
)
def test_nothing_loads_that_cannot_change_the_answer(no_encoder, caplog, text, choices, embedding):
    ask(captioned((0, 20, None), embedding=embedding), text, choices)
    assert not caplog.text


def test_without_the_encoder_the_facts_answer(no_encoder, caplog):
    result = ask(captioned((0, 20, None)), "What does he do?", ("Swimming.", "Baking food."))
    assert result.choice == 1 and "cannot get the encoder" in caplog.text


SHOTS = ((0, 4, "a chef stirs a pot."), (4, 9, "A chef stirs a pot"), (9, 20, "A laid table."))


@pytest.mark.parametrize("text", ["What is this video about?", "Describe the scene"])
def test_an_account_begins_with_the_captions(text):
    result = ask(captioned(*SHOTS), text)
    assert result.answer.startswith("A chef stirs a pot (0:00). A laid table (0:09). In order:")
    assert [cited.start_s for cited in result.keyframes] == [0, 9]


def test_captions_alone_give_an_account_of_the_window():
    result = ask(captioned(*SHOTS, facts=()), "Describe the scene", window=Window(10, 15))
    assert (result.answer, result.reason) == ("A laid table (0:10).", None)


def test_events_come_before_captions():
    fall = ("person_1", "falling", None, 42, 43)
    seen = graph(*SPILL, fall).model_copy(update={"keyframes": captioned(*SHOTS).keyframes})
    told = ask(seen, "What happened?").answer
    assert told.startswith("At 0:42") and told.endswith("A laid table (0:09).")


@pytest.mark.parametrize("text", ["What is the person doing?", "What is the giraffe doing?"])
def test_captions_do_not_answer_for_someone_in_particular(text):
    assert not ask(captioned(*SHOTS), text).keyframes


def test_a_capable_model_may_quote_a_caption(monkeypatch):
    monkeypatch.setattr(Reader, "is_capable", True)
    reply = json.dumps({"lines": ["0-4s a chef stirs a pot."], "answer": "A cooking show"})
    model = Scripted("no plan", reply)
    result = ask(captioned(*SHOTS), "What is the genre?", mode="auto", model=model)
    assert (result.answer, result.keyframes[0].start_s) == ("A cooking show", 0)
