import pytest
from graphs import HOME, WARD, ask
from scripted import graph


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        ("Where does she rest?", ["the bed", "the sofa", "the floor"], 1),
        (
            "What happened before she read?",
            ["lay on the sofa", "opened the door", "held a phone"],
            1,
        ),
        ("What happened after she read?", ["drank", "opened the door", "held a phone"], 2),
        ("What is she doing at the end?", ["reading", "drinking", "holding a phone"], 2),
        ("What comes earliest?", ["reading", "drinking", "lying down"], 1),
        ("What takes the most time?", ["reading", "drinking", "opening the door"], 0),
        ("Which of these does not happen?", ["reading", "dancing", "drinking"], 1),
        ("How often is the cup held?", ["once", "twice", "three times", "never"], 1),
        ("How often does she dance?", ["once", "twice", "never"], 2),
        ("How long does the reading last?", ["5 s", "12 seconds", "one minute"], 1),
        ("When does she lie down?", ["0:10", "0:25", "0:40"], 2),
        ("Does she drink while holding the cup?", ["No", "Yes"], 1),
    ],
)
def test_choices(text, choices, expected):
    result = ask(HOME, text, *choices)
    assert (result.choice, result.answer) == (expected, choices[expected])


def test_choices_that_are_sequences():
    orders = ["typed, opened the fridge, left", "opened the fridge, then typed, then left"]
    assert ask(WARD, "In what order did the nurse act?", *orders).choice == 1


def test_an_empty_graph_still_gives_a_choice():
    assert ask(graph(), "What?", "a", "b").choice in (0, 1)
    assert ask(graph(), "What happens?").answer is None


def test_a_thing_surely_held_beats_a_faint_guess_with_the_right_verb():
    seen = graph(
        ("person_1", "holding", "towel_1", 0, 9, 0.7), ("person_1", "took", "book_1", 3, 4, 0.08)
    )
    assert ask(seen, "What did she take?", "a book", "a towel").choice == 1


def test_the_right_verb_on_another_thing_does_not_beat_the_right_thing():
    seen = graph(
        ("person_1", "holding", "towel_1", 0, 9, 0.2), ("person_1", "opening", "door_1", 3, 4, 0.9)
    )
    assert ask(seen, "What happens?", "Opening a box", "Folding a towel").choice == 1


def test_a_faint_guess_does_not_decide_what_came_first():
    seen = graph(
        ("person_1", "holding", "cup_1", 0, 1, 0.08),
        ("person_1", "holding", "book_1", 5, 9, 0.8),
        ("person_1", "holding", "cup_1", 20, 30, 0.8),
    )
    assert ask(seen, "What did she hold first?", "a cup", "a book").choice == 1


def test_choices_that_the_graph_lacks_leave_the_answer_unsure():
    seen = graph(("person_1", "holding", "cup_1", 0, 9, 0.8))
    assert ask(seen, "What is held?", "a pillow", "a broom", "a shoe").confidence < 0.45


@pytest.mark.parametrize("nothing", ["Nothing", "He holds nothing."])
@pytest.mark.parametrize(("confidence", "choice"), [(0.12, 1), (0.6, 0), (1, 0)])
def test_nothing_beats_a_guess_but_not_a_fact(nothing, confidence, choice):
    seen = graph(("person_1", "holding", "cup_1", 0, 9, confidence))
    assert ask(seen, "What is he holding?", "a cup", nothing).choice == choice
    assert ask(seen, "What is he holding?", "a broom", nothing).choice == 1


@pytest.mark.parametrize("none", ["None of the above", "neither"])
@pytest.mark.parametrize("confidence", [0.15, 0.6, 1])
def test_none_of_these_loses_to_a_guess_but_not_to_what_is_absent(none, confidence):
    seen = graph(("person_1", "holding", "cup_1", 0, 9, confidence))
    assert ask(seen, "What is he holding?", "a cup", none).choice == 0
    assert ask(seen, "What is he holding?", "a broom", none).choice == 1
    assert ask(seen, "Which of these happens?", "Opening a door", none).choice == 1


@pytest.mark.parametrize("confidence", [0.6, 1])
@pytest.mark.parametrize("none", ["none of these", "nothing"])
def test_a_choice_does_not_beat_none_on_the_questions_own_words(none, confidence):
    seen = graph(("cup_1", "on", "table_1", 0, 9, confidence), ("dog_1", "lying", None, 0, 9))
    text = "What is on the table?"
    assert ask(seen, text, "a piano", "a dog", none).answer == none
    assert ask(seen, text, "a piano", "a mug", none).answer == "a mug"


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
    assert ask(seen, "Who is holding the book?", wrong, right).answer == right


def test_nobody_does_not_win_a_question_that_names_only_people():
    seen = graph(("nurse_1", "approaching", "woman_1", 3, 9))
    assert ask(seen, "Who came to her?", "the man", "the nurse", "nobody").choice != 2


def test_what_is_in_a_hand_is_held():
    seen = graph(
        ("person_1", "holding", "bottle_1", 0, 9, 0.35), ("person_1", "near", "box_1", 0, 9, 0.8)
    )
    assert ask(seen, "What is in his hands?", "a box", "a bottle").choice == 1
