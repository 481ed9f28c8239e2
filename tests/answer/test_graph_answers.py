import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import SPILL, Scripted, graph

from sgraph.answer.modes import answer
from sgraph.answer.prompt import MOST_FACTS
from sgraph.answer.types import Question
from sgraph.corpus.rules import with_events
from sgraph.events.rules import load_rules
from sgraph.graph import Window

HOME = graph(
    ("person_1", "opening", "door_1", 1, 3),
    ("person_1", "holding", "cup_1", 4, 9),
    ("person_1", "drinking from", "cup_1", 5, 7),
    ("person_1", "sitting at", "table_2", 10, 30),
    ("person_1", "reading", "book_1", 12, 24),
    ("person_1", "holding", "cup_1", 26, 28),
    ("person_1", "holding", "phone_1", 33, 36),
    ("person_1", "lying on", "couch_1", 40, 60),
    ("vase_1", "on", "table_1", 0, 60),
    ("laptop_1", "on", "table_2", 0, 60),
    ("cat_1", "sleeping on", "chair_1", 0, 60),
    ("kitchen_1", "present", None, 0, 60),
    attributes={"person_1": {"clothing": "red shirt"}, "cup_1": {"colour": "blue"}},
)
STREET = graph(
    ("person_1", "opening", "door_1", 0, 2),
    ("person_1", "holding", "bag_1", 3, 9),
    ("person_2", "holding", "umbrella_1", 0, 9),
    ("person_3", "riding", "bicycle_1", 2, 9),
    ("car_1", "stopped", None, 4, 9),
    ("truck_1", "moving", None, 0, 9),
    attributes={"person_2": {"clothing": "yellow coat"}, "car_1": {"colour": "red"}},
    duration_s=9,
)


def ask(text, *choices, of=HOME, window=(0, math.inf), model=None):
    question = Question(text=text, choices=choices, window=Window(*window))
    return answer(question, "graph", model or Scripted(), graph=of)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What is she reading?", "book"),
        ("Name whatever she reads.", "book"),
        ("What place is this?", "kitchen"),
        ("What is the most recent thing she held?", "phone"),
        ("what's the lady lying on", "couch"),
        ("Who is on the sofa?", "person"),
        ("What is the cat doing?", "sleeping on the chair"),
        ("What is the person doing at the end?", "lying on the couch"),
        ("What did she do first?", "opening the door"),
        ("What was the last thing she held?", "phone"),
        ("She read the book and later held something. What was it?", "cup"),
        ("She lay down, but first she held something. Which item?", "phone"),
        ("When she was done reading, what did she hold?", "cup"),
        ("I saw her open a thing, but which one?", "door"),
        ("What did she do right after opening the door?", "holding the cup"),
        ("She read the book. What did she hold next?", "cup"),
        ("Prior to sitting at the table, what did she drink from?", "cup"),
        ("What did she carry just before she lay down?", "phone"),
        ("What was she reading while she sat at the table?", "book"),
        ("When she was drinking, what was she holding?", "cup"),
        ("Opening the door was followed by what?", "person holding the cup"),
        ("What did she hold for the longest?", "cup"),
        ("What was she holding at 0:34?", "phone"),
        ("What did she hold between 30 and 40 seconds?", "phone"),
        ("What did she do in the last ten seconds?", "lying on the couch"),
        ("How many times did she hold the mug?", "2"),
        ("On how many separate occasions is the cup held?", "2"),
        ("How many objects did she hold?", "2"),
        ("How long did she read?", "12 seconds"),
        ("For how much time in total was the cup carried?", "7 seconds"),
        ("How long after opening the door did she sit at the table?", "7 seconds"),
        ("When did she read the book?", "from 0:12.0 to 0:24.0"),
        ("Can you tell me when she stopped reading?", "at 0:24.0"),
        ("When did she last hold the cup?", "from 0:26.0 to 0:28.0"),
        ("Did she read before lying down?", "yes"),
        ("Did she open the door after reading?", "no"),
        ("Did she drink before or after reading?", "before"),
        ("Which came first, reading the book or drinking?", "drinking"),
        ("What was on the table she sat at?", "laptop"),
        ("What colour is the cup she drank from?", "blue"),
        ("What is she wearing?", "red shirt"),
        ("Where is the cat?", "on the chair"),
        ("Which room is this?", "kitchen"),
    ],
)
def test_open_questions(text, expected):
    result = ask(text)
    assert result.answer == expected
    assert result.evidence and result.choice is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What is the person who opened the door holding?", "bag"),
        ("What is the person in the yellow coat carrying?", "umbrella"),
        ("Who is holding the umbrella?", "person_2 (yellow coat)"),
        ("How many people are there?", "3"),
        ("How many people are holding something?", "2"),
        ("Which vehicle stopped?", "car"),
        ("What colour is the car?", "red"),
    ],
)
def test_several_entities(text, expected):
    assert ask(text, of=STREET).answer == expected


@pytest.mark.parametrize(
    "text",
    [
        "What is the dog doing?",
        "What is she eating?",
        "What colour is the book?",
        "When did she fall?",
        "Why did she fall?",
        "What did she do after washing the dishes?",
        "What did she do before opening the door?",
        "What is on the shelf?",
        "How long did she dance?",
        "Is there a giraffe?",
        "What was she holding at 5:00?",
        "What is the capital of France?",
    ],
)
def test_what_the_graph_does_not_hold_is_not_seen(text):
    model = Scripted()
    result = ask(text, model=model)
    assert (result.answer, result.evidence) == (None, ())
    assert len(model.prompts) == 1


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
    result = ask(text, *choices)
    assert (result.choice, result.answer) == (expected, choices[expected])


WARD = with_events(
    graph(
        ("woman_1", "walking", None, 0, 20),
        ("woman_1", "lying_on", "floor_1", 20.5, 60),
        ("tea_1", "on", "floor_1", 8, 60),
        ("nurse_1", "opened", "fridge_1", 2, 4),
        ("nurse_1", "took_out", "milk_1", 5, 6),
        ("nurse_1", "typed_on", "laptop_1", 10, 18),
        ("nurse_1", "left", None, 30, 31),
        ("man_1", "read", "book_1", 0, 60),
        ("dog_1", "following", "nurse_1", 28, 31),
        ("car_1", "turning_left", None, 1, 2),
        ("car_2", "stopped_at", "bus stop_1", 1, 9),
        attributes={
            "woman_1": {"clothing": "blue cardigan"},
            "man_1": {"name": "Bob"},
            "car_1": {"colour": "red"},
        },
    ),
    load_rules(),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Did the woman fall?", "yes"),
        ("Did the nurse fall?", "no"),
        ("What is the nurse reading?", None),
        ("Tell me what Bob was reading.", "book"),
        ("Who was reading?", "Bob"),
        ("How many people are in the video?", "3"),
        ("How many vehicles appear?", "2"),
        ("Which car turned left?", "red car"),
        ("Did the red car turn right?", None),
        ("What colour is the cardigan?", "blue"),
        ("What did the nurse take out of the fridge?", "milk"),
        ("How long did the nurse use the computer?", "8 seconds"),
        ("What was following the nurse?", "dog"),
        ("How long had the tea been on the floor before she fell?", "12 seconds"),
        ("How much time passed between the nurse typing and leaving?", "12 seconds"),
        ("What happened at 0:05?", "nurse took out the milk"),
    ],
)
def test_a_graph_in_someone_elses_words(text, expected):
    assert ask(text, of=WARD).answer == expected


def test_choices_that_are_sequences():
    orders = ["typed, opened the fridge, left", "opened the fridge, then typed, then left"]
    assert ask("In what order did the nurse act?", *orders, of=WARD).choice == 1


def test_an_empty_graph_still_gives_a_choice():
    assert ask("What?", "a", "b", of=graph()).choice in (0, 1)
    assert ask("What happens?", of=graph()).answer is None


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("What is she reading?", ()),
        ("What did she hold last?", ("cup", "phone")),
        ("How long did she read?", ()),
    ],
)
def test_without_its_evidence_the_answer_changes(text, choices):
    first = ask(text, *choices)
    rest = HOME.model_copy(update={"facts": tuple(set(HOME.facts) - set(first.evidence))})
    assert ask(text, *choices, of=rest).answer != first.answer


def test_the_model_reads_the_evidence_in_time_order():
    model = Scripted()
    result = ask("What did she do right before she lay down?", model=model)
    assert result.prompt == str(model.prompts[0])
    assert result.prompt.index("33-36s person holding phone") < result.prompt.index("40-60s")


def test_the_model_settles_what_the_graph_leaves_open():
    class PrefersB(Scripted):
        def score(self, prompt, options):
            return [0.01, 0.99]

    tied = graph(("person_1", "holding", "cup_1", 0, 9), ("person_1", "holding", "cup_2", 0, 9))
    assert ask("What is held?", "a cup", "the cup", of=tied, model=PrefersB()).choice == 1


def test_nothing_after_the_window_shows():
    assert ask("What is she lying on?", window=(0, 39)).answer is None
    assert ask("How long did she read?", window=(0, 15)).answer == "3 seconds"
    assert max(f.end_s for f in ask("What is she reading?", window=(0, 15)).evidence) == 15


def test_a_fact_in_the_middle_of_ten_hours_is_found_within_the_budget():
    routine = [("person_1", "holding", f"cup_{i % 7}", i * 6, i * 6 + 5) for i in range(6000)]
    day = graph(*routine, ("person_1", "feeding", "parrot_1", 18000, 18004), duration_s=36000)
    assert ask("Which bird did he feed?", "a parrot", "a pigeon", of=day).choice == 0
    assert ask("When was the parrot fed?", of=day).answer == "from 5:00:00.0 to 5:00:04.0"
    counted = ask("How many times did he hold a cup?", of=day)
    assert counted.answer == "6000"
    assert counted.prompt.count("\n") <= MOST_FACTS + 2


def test_events_and_what_led_to_them():
    fall = with_events(graph(*SPILL), load_rules())
    assert ask("When did she fall?", of=fall).answer == "from 0:42.0 to 0:42.5"
    why = ask("Why did she fall?", of=fall)
    assert "preceded by: liquid on floor from 0:31.0" in why.answer
    assert ask("Why did she fall?", "a ball", "a spill", "a cup", of=fall).choice == 1


@given(st.permutations(["reading", "drinking", "dancing", "cooking"]), st.floats(0.5, 500))
def test_order_is_computed_for_any_arrangement(actions, step_s):
    facts = [("person_1", a, None, i * step_s, (i + 0.8) * step_s) for i, a in enumerate(actions)]
    day, choices = graph(*facts, duration_s=4 * step_s), sorted(actions)
    assert ask("What does she do first?", *choices, of=day).answer == actions[0]
    assert ask("What does she do last?", *choices, of=day).answer == actions[-1]
    assert ask(f"What does she do right after {actions[1]}?", of=day).answer == actions[2]
    assert ask(f"What does she do before {actions[1]}?", *choices, of=day).answer == actions[0]


_WORDS = (
    "what when how long many before after while or and she cup first , ? 3 s at between why is did"
)


@given(st.lists(st.sampled_from(_WORDS.split()) | st.text(max_size=5), min_size=1, max_size=9))
def test_any_words_get_an_answer(words):
    text = " ".join(words)
    assert 0 <= ask(text).confidence <= 1
    assert ask(text, words[0], "2").choice in (0, 1)
