import logging

import footage
import pytest
from scripted import Scripted, graph

from sgraph.answer import clock
from sgraph.answer.examples import read_examples
from sgraph.answer.modes import answer
from sgraph.answer.types import Question, Style
from sgraph.errors import FormatError, ModelError
from sgraph.graph import Window
from sgraph.models.protocol import Reply
from sgraph.video import open_video

CUP = graph(("person_1", "holding", "cup_1", 6, 8), duration_s=10)
HELD = Question(text="What is held?", choices=("a cup", "a hat"))


@pytest.fixture
def video(tmp_path):
    footage.write_video(tmp_path / "clip.mp4", footage.numbered(100))
    return open_video(tmp_path / "clip.mp4")


def shown(prompt):
    return [footage.number_of(part) for part in prompt.parts if not isinstance(part, str)]


def test_direct_shows_frames_of_the_window_and_no_facts(video):
    model = Scripted()
    result = answer(
        HELD.model_copy(update={"window": Window(2, 5)}), "direct", model, graph=CUP, video=video
    )
    numbers = shown(model.prompts[0])
    assert len(numbers) == 5 and min(numbers) >= 20 and max(numbers) <= 50
    assert "holding" not in result.prompt and not result.evidence


def test_hybrid_shows_the_facts_and_frames_from_their_time(video):
    model = Scripted()
    result = answer(HELD, "hybrid", model, graph=CUP, video=video)
    numbers = shown(model.prompts[0])
    assert 70 in numbers and len(numbers) == 5 and numbers == sorted(numbers)
    assert "person holding cup" in result.prompt
    assert result.evidence == CUP.facts


@pytest.mark.parametrize("frames", [1, 2, 8])
def test_hybrid_keeps_to_the_window_and_the_number_of_frames(video, frames):
    model, question = Scripted(), HELD.model_copy(update={"window": Window(3, 7)})
    answer(question, "hybrid", model, graph=CUP, video=video, style=Style(frames=frames))
    numbers = shown(model.prompts[0])
    assert 65 in numbers and len(numbers) <= frames and all(30 <= n <= 70 for n in numbers)


def choose(seen, text, *choices):
    return answer(Question(text=text, choices=choices), "graph", Scripted(), graph=seen)


def test_a_thing_surely_held_beats_a_faint_guess_with_the_right_verb():
    seen = graph(
        ("person_1", "holding", "towel_1", 0, 9, 0.7), ("person_1", "took", "book_1", 3, 4, 0.08)
    )
    assert choose(seen, "What did she take?", "a book", "a towel").choice == 1


def test_the_right_verb_on_another_thing_does_not_beat_the_right_thing():
    seen = graph(
        ("person_1", "holding", "towel_1", 0, 9, 0.2), ("person_1", "opening", "door_1", 3, 4, 0.9)
    )
    assert choose(seen, "What happens?", "Opening a box", "Folding a towel").choice == 1


def test_a_faint_guess_does_not_decide_what_came_first():
    seen = graph(
        ("person_1", "holding", "cup_1", 0, 1, 0.08),
        ("person_1", "holding", "book_1", 5, 9, 0.8),
        ("person_1", "holding", "cup_1", 20, 30, 0.8),
    )
    assert choose(seen, "What did she hold first?", "a cup", "a book").choice == 1


def test_choices_that_the_graph_lacks_leave_the_answer_unsure():
    seen = graph(("person_1", "holding", "cup_1", 0, 9, 0.8))
    assert choose(seen, "What is held?", "a pillow", "a broom", "a shoe").confidence < 0.45


@pytest.mark.parametrize("nothing", ["Nothing", "He holds nothing."])
@pytest.mark.parametrize(("confidence", "choice"), [(0.12, 1), (0.6, 0), (1, 0)])
def test_nothing_beats_a_guess_but_not_a_fact(nothing, confidence, choice):
    seen = graph(("person_1", "holding", "cup_1", 0, 9, confidence))
    assert choose(seen, "What is he holding?", "a cup", nothing).choice == choice
    assert choose(seen, "What is he holding?", "a broom", nothing).choice == 1


@pytest.mark.parametrize("none", ["None of the above", "neither"])
@pytest.mark.parametrize("confidence", [0.15, 0.6, 1])
def test_none_of_these_loses_to_a_guess_but_not_to_what_is_absent(none, confidence):
    seen = graph(("person_1", "holding", "cup_1", 0, 9, confidence))
    assert choose(seen, "What is he holding?", "a cup", none).choice == 0
    assert choose(seen, "What is he holding?", "a broom", none).choice == 1
    assert choose(seen, "Which of these happens?", "Opening a door", none).choice == 1


@pytest.mark.parametrize("confidence", [0.6, 1])
@pytest.mark.parametrize("none", ["none of these", "nothing"])
def test_a_choice_does_not_beat_none_on_the_questions_own_words(none, confidence):
    seen = graph(("cup_1", "on", "table_1", 0, 9, confidence), ("dog_1", "lying", None, 0, 9))
    text = "What is on the table?"
    assert choose(seen, text, "a piano", "a dog", none).answer == none
    assert choose(seen, text, "a piano", "a mug", none).answer == "a mug"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("a man in a striped shirt", "a child"),
        ("a man in a striped shirt", "a woman in a dress"),
        ("the one in stripes, a tall man in a striped top", "the man in the red coat"),
        ("a man in a hat", "the man in the red coat"),
        ("a man in a hat", "the dog"),
        ("a man in a hat", "nobody"),
    ],
)
def test_who_goes_by_the_details_that_the_graph_knows(right, wrong):
    seen = graph(
        ("person_1", "holding", "book_1", 0, 9, 0.6),
        ("person_2", "sitting", None, 0, 9, 0.9),
        attributes={
            "person_1": {"clothing": "striped sweater"},
            "person_2": {"clothing": "red coat"},
        },
    )
    assert choose(seen, "Who is holding the book?", wrong, right).answer == right


@pytest.mark.parametrize("choices", [(), HELD.choices])
def test_hybrid_sees_nothing_at_a_time_past_the_end(video, choices, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("sgraph"), "propagate", True)
    question = Question(text="What is held at 5:00?", choices=choices)
    result = answer(question, "hybrid", Scripted(), graph=CUP, video=video)
    assert not result.frames_s and not result.evidence
    assert result.confidence == 0.5 if choices else result.answer is None
    assert "outside the clip" in caplog.text


def test_nobody_does_not_win_a_question_that_names_only_people():
    seen = graph(("nurse_1", "approaching", "woman_1", 3, 9))
    assert choose(seen, "Who came to her?", "the man", "the nurse", "nobody").choice != 2


def test_what_is_in_a_hand_is_held():
    seen = graph(
        ("person_1", "holding", "bottle_1", 0, 9, 0.35), ("person_1", "near", "box_1", 0, 9, 0.8)
    )
    assert choose(seen, "What is in his hands?", "a box", "a bottle").choice == 1


def test_an_open_hybrid_prompt_holds_no_guess(video):
    seen = graph(("person_1", "took", "broom_1", 2, 3, 0.1), duration_s=10)
    result = answer(
        Question(text="What did he take?"), "hybrid", Scripted("A jar"), graph=seen, video=video
    )
    assert "broom" not in result.prompt and not result.evidence


def test_blind_shows_neither(video):
    model = Scripted()
    result = answer(HELD, "blind", model, graph=CUP, video=video)
    assert not shown(model.prompts[0]) and "holding" not in result.prompt


def test_reasoning_comes_first_and_goes_into_the_second_prompt():
    model = Scripted("The timeline has a cup.")
    result = answer(HELD, "graph", model, graph=CUP, style=Style(reason=True))
    assert "step by step" in str(model.prompts[0])
    assert "The timeline has a cup." in result.prompt


def test_a_cut_off_reply_says_so_and_an_empty_one_is_an_error():
    question = Question(text="What is it?")
    assert answer(question, "blind", Scripted(Reply("It is a", 0.5, True))).answer.endswith(
        "[cut off]"
    )
    with pytest.raises(ModelError, match="empty reply"):
        answer(question, "blind", Scripted(""))


def test_worked_examples_precede_the_question(tmp_path):
    path = tmp_path / "examples.jsonl"
    path.write_bytes(b'\xef\xbb\xbf{"question": "Who sits?", "answer": "the cat"}\r\n\r\n')
    text = answer(
        HELD, "graph", Scripted(), graph=CUP, style=Style(examples=read_examples(path))
    ).prompt
    assert text.index("Who sits?") < text.index("the cat") < text.index("What is held?")
    path.write_text('{"question": "Who?", "answer": "a"}\n{"question": "Who?"}')
    with pytest.raises(FormatError, match="line 2: answer"):
        read_examples(path)


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("at 1:02:03", (3723, 3723)),
        ("between 2 and 3 minutes", (120, 180)),
        ("from 0:10 to 0:20", (10, 20)),
        ("in the first minute", (0, 60)),
        ("during the last 30 s", (9970, 10000)),
        ("two minutes and 5 seconds in", (125, 125)),
        ("before the 90 second mark", (0, 90)),
        ("the second thing she did", None),
    ],
)
def test_times_in_words(text, window):
    assert clock.take_window(text, Window(0, 10000))[1] == window
