import json

import footage
import pytest
from scripted import Scripted, graph

from sgraph.answer.examples import read_examples
from sgraph.answer.modes import answer
from sgraph.answer.modes.reader import Reader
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


@pytest.mark.parametrize("choices", [(), HELD.choices])
def test_hybrid_sees_nothing_at_a_time_past_the_end(video, choices, caplog):
    question = Question(text="What is held at 5:00?", choices=choices)
    result = answer(question, "hybrid", Scripted(), graph=CUP, video=video)
    assert not result.frames_s and not result.evidence
    assert result.confidence == 0.5 if choices else result.answer is None
    assert "outside the clip" in caplog.text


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
    result = answer(HELD, "prompt", model, graph=CUP, style=Style(reason=True))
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
        HELD, "prompt", Scripted(), graph=CUP, style=Style(examples=read_examples(path))
    ).prompt
    assert text.index("Who sits?") < text.index("the cat") < text.index("What is held?")
    path.write_text('{"question": "Who?", "answer": "a"}\n{"question": "Who?"}')
    with pytest.raises(FormatError, match="line 2: answer"):
        read_examples(path)


def test_prompt_mode_leaves_the_answer_to_a_model_that_reads_the_window():
    seen = graph(
        *(
            ("person_1", "holding", f"{x}_1", t, t + 2)
            for x, t in (("cup", 6), ("hat", 1), ("pen", 20))
        )
    )
    question = Question(text="What is held?", window=Window(0, 10))
    result = answer(question, "prompt", Scripted("A banana"), graph=seen)
    assert (result.answer, result.basis, result.plan) == ("A banana", "model", None)
    assert result.prompt.startswith("1-3s person holding hat\n6-8s person holding cup\nQuestion")


def unopened():
    raise AssertionError("the video was opened")


@pytest.mark.parametrize("text", ["What is held?", "When did she dance?", "Is she crying?"])
def test_auto_loads_and_opens_nothing_that_cannot_change_the_answer(text):
    result = answer(Question(text=text), "auto", "no such model", graph=CUP, video=unopened)
    assert result.basis == "graph" and not result.prompt


def test_graph_mode_keeps_the_video_shut():
    question = Question(text="What colour is the cup?")
    assert answer(question, "graph", Scripted(), graph=CUP, video=unopened).answer is None


def test_auto_looks_at_the_frames_that_the_graph_points_to(video):
    model = Scripted("Green")
    result = answer(Question(text="What colour is the cup?"), "auto", model, graph=CUP, video=video)
    assert (result.answer, result.basis) == ("Green", "frames")
    assert 70 in shown(model.prompts[0])


def test_a_model_that_cannot_load_leaves_the_graphs_reason(video):
    question = Question(text="What colour is the cup?")
    result = answer(question, "auto", "no such model", graph=CUP, video=video)
    assert (result.answer, result.reason) == (None, "the graph does not hold the colour of the cup")


@pytest.fixture
def capable(monkeypatch):
    monkeypatch.setattr(Reader, "is_capable", True)


def test_a_capable_model_may_write_a_better_plan(capable):
    written = {"asks": "when", "pattern": {"predicate": "holding", "object": {"name": "cup"}}}
    model = Scripted(json.dumps(written))
    result = answer(Question(text="When is it teatime?"), "auto", model, graph=CUP)
    assert (result.answer, result.basis, result.evidence) == ("at 0:06", "model", CUP.facts)
    assert result.plan.pattern.predicate == "holding"


def quoting(text, *lines):
    return json.dumps({"lines": lines, "answer": text})


HOLDS = "6-8s person holding cup"


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([quoting("Yes, probably", HOLDS)], ("Yes, probably", "model")),
        ([quoting("unknown"), "Yes"], ("Yes", "frames")),
        ([quoting("No.", HOLDS), "No, she is not."], (None, "graph")),
    ],
)
def test_a_capable_model_reads_and_then_looks_but_cannot_prove_a_no(
    capable, video, replies, expected
):
    model = Scripted("no plan", *replies)
    result = answer(Question(text="Is she crying?"), "auto", model, graph=CUP, video=video)
    assert (result.answer and result.answer.capitalize(), result.basis) == expected


@pytest.mark.parametrize(
    ("lines", "is_taken"),
    [
        ([HOLDS.upper()], True),
        ([], False),
        (["6-8s person drinking tea"], False),
        ([HOLDS, "6-8s person drinking tea"], False),
        (["1-2s dog eating bone"], False),
    ],
)
def test_a_models_answer_must_quote_true_facts_about_whoever_is_meant(capable, lines, is_taken):
    seen = graph(("person_1", "holding", "cup_1", 6, 8), ("dog_1", "eating", "bone_1", 1, 2))
    model = Scripted("no plan", quoting("Yes", *lines))
    result = answer(Question(text="Is she crying?"), "auto", model, graph=seen)
    assert (result.answer, result.evidence) == (("Yes", seen.facts[:1]) if is_taken else (None, ()))
