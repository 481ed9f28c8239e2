"""Questions in words, through the real planner."""

import re

import pytest
from graphs import ALONE, CRASH, HOME, NIGHT, STREET, WARD, ask
from hypothesis import given
from hypothesis import strategies as st
from scripted import SPILL, graph

from sgraph.corpus.rules import with_events
from sgraph.events.rules import load_rules

FALLER = "the person in the grey robe (person_1)"
HELPER = "the person in the green tunic (person_2)"


def cases(of, *rows):
    return [pytest.param(of, *row, id=row[0]) for row in rows]


@pytest.mark.parametrize(
    ("of", "text", "expected"),
    [
        *cases(
            HOME,
            ("What is she reading?", "the book"),
            ("Name whatever she reads.", "the book"),
            ("What is the most recent thing she held?", "the phone"),
            ("what's the lady lying on", "the couch"),
            ("Who is on the sofa?", "the person in the red shirt"),
            ("What is the cat doing?", "sleeping on the chair"),
            ("What is the person doing at the end?", "lying on the couch"),
            ("What did she do first?", "opening the door"),
            ("What was the last thing she held?", "the phone"),
            ("When she was done reading, what did she hold?", "the cup"),
            ("What did she do right after opening the door?", "holding the cup"),
            ("She read the book. What did she hold next?", "the cup"),
            ("Prior to sitting at the table, what did she drink from?", "the cup"),
            ("What did she carry just before she lay down?", "the phone"),
            ("What was she reading while she sat at the table?", "the book"),
            ("When she was drinking, what was she holding?", "the cup"),
            ("What did she hold for the longest?", "the cup"),
            ("What was she holding at 0:34?", "the phone"),
            ("What did she hold between 30 and 40 seconds?", "the phone"),
            ("What did she do in the last ten seconds?", "lying on the couch"),
            ("How many times did she hold the mug?", "2"),
            ("On how many separate occasions is the cup held?", "2"),
            ("How many objects did she hold?", "2"),
            ("How long did she read?", "12 s"),
            ("She read a book. Roughly how long did that last?", "12 s"),
            ("For how much time in total was the cup carried?", "7 s in all, over 2 times"),
            ("How long did she lie on the sofa?", "20 s, until the clip ends"),
            ("How long has she been lying there by the end?", "20 s, until the clip ends"),
            ("How long after opening the door did she sit at the table?", "7 s"),
            ("When did she read the book?", "from 0:12 to 0:24"),
            ("Can you tell me when she stopped reading?", "at 0:24"),
            ("When did she last hold the cup?", "at 0:26"),
            ("Which came first, reading the book or drinking?", "drinking"),
            ("What was on the table she sat at?", "the laptop"),
            ("What colour is the cup she drank from?", "blue"),
            ("What is she wearing?", "the red shirt"),
            ("What colour is her top?", "red"),
            ("Where is the cat?", "on the chair"),
            ("Which room is this?", "in the kitchen"),
        ),
        *cases(
            STREET,
            ("What is the person who opened the door holding?", "the bag"),
            ("What is the person in the yellow coat carrying?", "the umbrella"),
            ("Who is holding the umbrella?", "the person in the yellow coat (person_2)"),
            ("How many people are there?", "3"),
            ("How many people are holding something?", "2"),
            ("Which vehicle is parked?", "the red car"),
            ("Which vehicles are there?", "the truck, the bicycle and the red car"),
            ("What is the cyclist riding?", "the bicycle"),
            ("What colour is the car?", "red"),
        ),
        *cases(
            WARD,
            ("Tell me what Bob was reading.", "the book"),
            ("Who was reading?", "Bob"),
            ("How many people are in the video?", "3"),
            ("How many vehicles appear?", "2"),
            ("Which car turned left?", "the red car (car_1)"),
            ("What colour is the cardigan?", "blue"),
            ("What did the nurse take out of the fridge?", "the milk"),
            ("How long did the nurse use the computer?", "8 s"),
            ("What was following the nurse?", "the dog"),
            ("How long had the tea been on the floor before she fell?", "12 s"),
            ("How much time passed between the nurse typing and leaving?", "12 s"),
        ),
        *cases(
            NIGHT,
            ("Who fell?", FALLER),
            ("Who came in?", HELPER),
            ("How long was she on the floor?", "8 min 30 s"),
            ("How long after the fall did someone come in?", "5 min"),
            ("How long did she wait for help?", "5 min 10 s"),
            ("What was she doing at 3:10 am?", "lying on the floor"),
            ("Was she walking or sitting when she fell?", "walking"),
            ("How long was she alone?", "15 min 21 s in all, over 2 times, until the clip ends"),
            ("Where did she land?", "on the floor"),
            ("What was the one who fell wearing?", "the grey robe"),
        ),
        *cases(
            CRASH,
            ("Who hit whom?", "the red car (car_1) hit the white truck"),
            ("What did the red car hit?", "the white truck"),
            ("What colour is the car that hit the lorry?", "red"),
            ("How many vehicles were involved in the crash?", "2"),
        ),
    ],
)
def test_open_questions(of, text, expected):
    result = ask(of, text)
    assert result.answer == expected, result.read_as
    assert result.evidence and result.choice is None and result.basis == "graph"


@pytest.mark.parametrize(
    ("of", "text", "expected"),
    [
        *cases(
            ALONE,
            ("Did the resident have a fall?", "yes"),
            ("Did he take a tumble?", "yes"),
            ("Did anyone come?", "no"),
            ("Was there a nurse with him?", "no"),
            ("Was anyone else there?", "no"),
            ("Was he alone?", "yes"),
            ("Did he fall out of bed?", "no"),
            ("Is he in bed at the end?", "no"),
            ("Is he still on the floor at the end?", "yes"),
            ("Did he get back up?", "no"),
            ("Did nobody fall?", "no"),
            ("Is there an animal?", "yes"),
            ("Did the nurse fall?", None),
            ("Was a child on the floor?", None),
            ("Did he hit his head?", None),
            ("Was he crying?", None),
            ("Is there a giraffe?", None),
        ),
        *cases(
            NIGHT,
            ("Did anyone come to help her?", "yes"),
            ("Was she alone when she fell?", "yes"),
            ("Did she get back up?", "yes"),
            ("Did she go back to bed?", "yes"),
            ("Did the person in the green tunic fall?", "no"),
            ("Was the person in the green tunic on the floor?", "no"),
            ("Was she down for more than ten minutes?", "no"),
            ("Did she get up without help?", "no"),
            ("Did she fall without anyone there?", "yes"),
            ("Did she fall while walking?", "yes"),
            ("Did she fall at 3:05 am?", "yes"),
            ("Did someone come within ten minutes of the fall?", "yes"),
            ("Did someone come within a minute of the fall?", "no"),
            ("Did the second person come in?", "yes"),
            ("Did she get up by herself?", "no"),
            ("Was the fall witnessed?", None),
            ("Did anyone see her fall?", None),
            ("Did a nurse come?", None),
        ),
        *cases(
            CRASH,
            ("Did the red car hit the lorry?", "yes"),
            ("Did the lorry hit the red car?", "no"),
            ("Was the lorry involved in the crash?", "yes"),
            ("Was the blue car involved in the collision?", "no"),
            ("Was the red car moving when it crashed?", "yes"),
            ("Did the red car and the blue car collide?", "no"),
            ("Did every vehicle stop?", None),
            ("Did the cars collide with each other?", None),
        ),
        *cases(
            HOME,
            ("Did she read before lying down?", "yes"),
            ("Did she open the door after reading?", "no"),
            ("Did she drink before or after reading?", "before"),
        ),
        *cases(WARD, ("Did the woman fall?", "yes"), ("Did the nurse fall?", "no")),
    ],
)
def test_yes_no_and_cannot_tell(of, text, expected):
    result = ask(of, text)
    assert (result.answer and result.answer.replace(":", ",").split(",")[0]) == expected, result
    assert bool(result.reason) == (expected is None)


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
        "What was she holding at 5:00?",
        "What is the capital of France?",
    ],
)
def test_what_the_graph_does_not_hold_gets_a_reason(text):
    result = ask(HOME, text)
    assert result.answer is None and result.reason


def test_a_detail_that_cannot_be_checked_is_listed_and_one_that_is_false_rules_out():
    result = ask(STREET, "What is the tall person with the umbrella holding in the park?")
    assert (result.answer, result.unchecked) == ("the umbrella", ("tall", "in park"))
    assert ask(STREET, "When did the green car stop?").answer is None
    assert ask(NIGHT, "When did the nurse arrive?").unchecked == ("nurse",)


def test_a_rider_is_hit_with_the_bicycle():
    seen = graph(("person_1", "riding", "bicycle_1", 0, 5), ("van_1", "hitting", "bicycle_1", 5, 6))
    assert ask(seen, "Was the cyclist hit?").answer.startswith("yes, the van hit the person")
    assert ask(seen, "How many collisions were there?").answer == "1"


def test_the_time_of_day_is_that_of_the_place():
    assert ask(NIGHT, "What time did she fall?").answer.startswith("at 03:05:20")


def test_an_account_begins_with_the_events_and_invents_nothing():
    told = ask(NIGHT, "What happened?")
    assert told.answer.startswith(
        f"At 5:20 {FALLER} fell to the floor, and was down for 8 min 30 s."
    )
    assert told.answer.index("entered") < told.answer.index("left")
    assert set(told.evidence) <= set(NIGHT.facts)
    assert "animal" not in ask(ALONE, "Summarise this clip.").answer


def test_why_tells_what_came_before():
    fall = with_events(graph(*SPILL), load_rules())
    assert "the liquid was on the floor from 0:31" in ask(fall, "Why did she fall?").answer
    assert ask(fall, "Why did she fall?", "a ball", "a spill", "a cup").choice == 1


def test_a_dismissed_fall_did_not_happen():
    events = tuple(
        e.model_copy(update={"verdict": "dismissed"}) for e in NIGHT.events if e.kind == "fall"
    )
    dismissed = NIGHT.model_copy(update={"events": events})
    assert ask(dismissed, "Did anyone fall?").answer.startswith("no")
    assert "fell" not in ask(dismissed, "What happened?").answer


def test_a_thing_is_never_the_answer_to_who():
    seen = graph(("person_1", "holding", "jar_1", 0, 9), ("person_1", "near", "chair_1", 0, 9))
    assert ask(seen, "Who did she hand the jar to?").answer is None


@pytest.mark.parametrize(("last", "expected"), [("standing", "yes"), ("lying", "no")])
def test_being_up_at_the_end_is_about_the_last_posture(last, expected):
    postures = ["lying", "standing", last]
    seen = graph(
        *(("person_1", p, None, i * 20, i * 20 + 20) for i, p in enumerate(postures)), duration_s=60
    )
    assert ask(seen, "Is he back on his feet at the end?").answer.startswith(expected)


def test_motion_that_lasts_through_something_goes_on_after_it():
    seen = graph(("car_1", "moving", None, 0, 9), ("dog_1", "barking", None, 2, 3), duration_s=9)
    assert ask(seen, "Does the car keep moving after the dog barks?").answer.startswith("yes")


SHOP = graph(
    ("cashier_1", "present", None, 0, 300),
    ("cashier_1", "standing", None, 0, 300),
    ("cashier_1", "turning on", "fan_1", 10, 12),
    ("cashier_1", "turning off", "fan_1", 70, 72),
    ("cashier_1", "opening", "till_1", 100, 101),
    ("cashier_1", "closing", "till_1", 130, 131),
    ("cashier_1", "talking on", "phone_1", 200, 240),
    ("cashier_1", "talking to", "woman_1", 90, 99),
    ("woman_1", "enters", None, 20, 20),
    ("woman_1", "present", None, 20, 140),
    ("woman_1", "holding", "key_1", 20, 60),
    ("key_1", "in", "drawer_1", 60, 300),
    ("woman_1", "leaves", None, 140, 140),
    ("woman_1", "enters", None, 260, 260),
    ("woman_1", "present", None, 260, 300),
    ("boy_1", "enters", None, 110, 110),
    ("boy_1", "present", None, 110, 150),
    ("boy_1", "pushing", "trolley_1", 110, 120),
    ("boy_1", "took", "apple_1", 145, 146),
    ("boy_1", "leaves", None, 150, 150),
    duration_s=300,
)
GYM = graph(
    ("man_1", "standing", None, 0, 40),
    ("man_1", "lifting", "barbell_1", 5, 15),
    ("man_1", "drinking from", "bottle_1", 20, 25),
    ("man_1", "lifting", "barbell_1", 30, 40),
    ("man_1", "sitting", None, 40, 60),
    ("man_1", "sitting on", "bench_1", 40, 60),
    ("man_1", "eating", "banana_1", 45, 55),
    duration_s=60,
)


@pytest.mark.parametrize(
    ("of", "text", "expected"),
    [
        *cases(
            SHOP,
            ("Who wheeled the shopping cart?", "the boy"),
            ("Did the cashier make a phone call?", "yes"),
            ("How long was the cashier on the phone?", "40 s"),
            ("Who swiped the apple?", "the boy"),
            ("Was the apple shoplifted?", None),
            ("How long was the cash register left open?", "30 s"),
            ("How long was the fan on?", "1 min"),
            ("Was the fan on when the boy came in?", "no"),
            ("Where did the woman put the key?", "in the drawer"),
            ("How long was the woman away?", "2 min"),
            ("Apart from the boy, who came in?", "the woman"),
            ("Did anyone besides the boy push the trolley?", "no"),
            ("How long were all three there together?", "30 s"),
            ("Who was there the whole time?", "the cashier"),
            ("How many customers were there?", "2"),
            ("Did anyone pull or push the trolley?", "yes"),
        ),
        *cases(
            GYM,
            ("Does he eat sitting down or standing up?", "sitting down"),
            ("What exercise is he doing?", "lifting the barbell"),
            ("What position is he in at the end?", "sitting on the bench"),
            ("How long between the two lifts?", "15 s"),
            ("What did he do between the two lifts?", "drinking from the bottle"),
        ),
        *cases(
            NIGHT,
            ("What exercise is she doing?", None),
            ("When did it happen?", "(at|from) 5:20"),
            ("Was she alone when it happened?", "yes"),
        ),
    ],
)
def test_what_the_graph_says_in_other_words_or_only_implies(of, text, expected):
    result = ask(of, text)
    if expected is None:
        assert result.answer is None, result.read_as
    else:
        assert re.match(rf"{expected}(,| to| the|$)", result.answer or ""), result


def test_the_users_own_words_count():
    seen = graph(
        ("person_1", "holding", "rollator_1", 0, 9), vocabulary={"rollator": ["rollator", "zimmer"]}
    )
    assert ask(seen, "When did she hold the zimmer?").answer == "from 0:00 to 0:09"


@given(st.permutations(["reading", "drinking", "dancing", "cooking"]), st.floats(2, 500))
def test_order_is_computed_for_any_arrangement(actions, step_s):
    facts = [("person_1", a, None, i * step_s, (i + 0.8) * step_s) for i, a in enumerate(actions)]
    day, choices = graph(*facts, duration_s=4 * step_s), sorted(actions)
    assert ask(day, "What does she do first?", *choices).answer == actions[0]
    assert ask(day, "What does she do last?", *choices).answer == actions[-1]
    assert ask(day, f"What does she do right after {actions[1]}?").answer == actions[2]
    assert ask(day, f"What does she do before {actions[1]}?", *choices).answer == actions[0]


_WORDS = """what when how long many before after while or and she cup first , ? 3 s at between why
    is did who that not else 25:99 am fell in the end twice 's"""


@given(st.lists(st.sampled_from(_WORDS.split()) | st.text(max_size=5), min_size=1, max_size=12))
def test_any_words_get_an_answer_or_a_reason(words):
    text = " ".join(words) + "?"
    result = ask(NIGHT, text)
    assert 0 <= result.confidence <= 1 and bool(result.answer) != bool(result.reason)
    assert ask(NIGHT, text, words[0] + ".", "2").choice in (0, 1)


@pytest.mark.parametrize("text", ["Was he holding a knife?", "Did he read a newspaper?"])
def test_a_generated_graph_is_too_sparse_to_deny_what_someone_held_or_did(text):
    facts = [
        ("person_1", "present", None, 0, 60),
        ("person_1", "sitting", None, 0, 60),
        ("person_1", "holding", "book_1", 0, 9),
        ("person_1", "reading", "book_1", 0, 9),
    ]
    assert ask(graph(*facts), text).answer.startswith("no")
    assert ask(graph(*facts, model="some/model"), text).answer is None
