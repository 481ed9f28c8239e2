import csv
import io
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgraph.errors import FormatError
from sgraph.evaluate.items import Arm, Prediction
from sgraph.evaluate.questions import read_questions
from sgraph.evaluate.report import summarise
from sgraph.evaluate.tables import tables

CLEAN = """id,video,question,a,b,c,answer,start,end,type
q1,kitchen,"What, if anything, is held?",cup,pan,phone,pan,1.5,75,what
q2,hall,Who comes in?,,,,a nurse,,,who
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="questions.csv", **options):
        if isinstance(content, list | dict):
            content, name = json.dumps(content, indent=1), name.replace(".csv", ".json")
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_questions(tmp_path / name, **options)

    return read


def test_a_plain_csv_mixes_choices_and_open_questions(read):
    held, who = read(CLEAN)
    assert (held.id, held.video, held.type, held.choice) == ("q1", "kitchen", "what", 1)
    assert held.question.choices == ("cup", "pan", "phone")
    assert held.question.window == (1.5, 75)
    assert (who.question.choices, who.answers, who.choice) == ((), ("a nurse",), None)
    assert who.question.window == (0, math.inf)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My questions\n\n" + CLEAN + ",,,,,,,,,\n\n",
        CLEAN.replace(",", ";")
        .replace("What; if anything;", "What, if anything,")
        .replace(".", ","),
        CLEAN.replace("a,b,c,answer,start", "Choice 1,Choice 2,Choice 3,Correct Answer,Start (s)"),
        CLEAN.replace("a,b,c", "Option A,Option B,Option C").replace(",pan,1.5", ",(B),1.5"),
        CLEAN.replace("a,b,c", "options")
        .replace("cup,pan,phone", "cup|pan|phone")
        .replace(",,,,", ",,"),
        CLEAN.replace(",1.5,75", ",1.5 s,1:15").replace("phone,pan", "phone,Pan."),
    ],
)
def test_files_as_people_save_them_read_alike(read, saved):
    assert read(saved) == read(CLEAN)


def test_json_lines_read_like_the_csv(read):
    rows = [
        {
            "id": "q1",
            "videoId": "kitchen",
            "question": "What, if anything, is held?",
            "type": "what",
        }
        | {
            "choices": {"A": "cup", "B": "pan", "C": "phone"},
            "answer": "B",
            "start": 1.5,
            "end": 75,
        },
        {
            "id": "q2",
            "video": "hall",
            "question": "Who comes in?",
            "answer": "a nurse",
            "type": "who",
        },
    ]
    assert read("\n\n".join(map(json.dumps, rows)), "q.jsonl") == read(CLEAN)


def numbered(*answers, choices=("x", "y", "z")):
    return [{"question": "Which?", "choices": choices, "answer": answer} for answer in answers]


@pytest.mark.parametrize(
    ("answers", "expected"), [((0, 1), [0, 1]), ((3, 1), [2, 0]), (("z", "a"), [2, 0])]
)
def test_the_whole_file_decides_how_answers_count(read, answers, expected):
    assert [item.choice for item in read(numbered(*answers))] == expected


def test_an_ambiguous_answer_is_refused_until_the_user_says(read):
    with pytest.raises(FormatError, match=r"entry 1.*'y' \(--answers-as index0\) or 'x'"):
        read(numbered(1, 2))
    with pytest.raises(FormatError, match="--answers-as text"):
        read(numbered(2, choices=(2, 3, 4)))
    assert read(numbered(1, 2), answers_as="index1")[0].choice == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column named question"),
        ("video,question\n", "holds no questions"),
        ("video,question\nv,Red, or blue?\n", "line 2 has more cells"),
        ('video,question\nv,"Red?\nv,Blue?\n', "line 2.*quotes"),
        ("video,question\nv,Red?\nw,\n", "line 3: there is no question"),
        ("question,Question\n", "two columns named question"),
        ("question,start,end\nRed?,5,2\n", "before start"),
        ("question,start\nRed?,-1\n", "start is '-1'"),
        ("question;end\nRed?;1,234\n", "end is '1,234'"),
        ("question,a,b,answer\nRed?,x,y,w\n", "'w' names none of the 2 choices"),
        ("question,a,b,c\nRed?,,y,z\n", "a choice is empty"),
        ("question,a,b,c\nRed?,x,,z\n", "a choice is empty"),
        ('question,choices\nRed?,"x, y"\n', "separate them with |"),
        ("id,video,question\n1,v,Red?\n1,v,Blue?\n", "2 questions have this id"),
        ("question\ncafé?".encode("latin-1"), "not UTF-8"),
        ([{"question": ["Red?"]}], "give a text"),
        (["Red?"], "entry 1 is not an object"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(FormatError, match=message.replace("|", r"\|")):
        read(content)


def test_faulty_json_names_its_line(read):
    with pytest.raises(FormatError, match="line 2: this is not JSON"):
        read('{"question": "Red?"}\n{question}\n', "q.jsonl")
    with pytest.raises(FormatError, match="nested too deeply"):
        read("[" * 1_000_000, "q.json")


def test_an_unknown_column_is_mentioned(read, caplog):
    read("question,anser\nRed?,yes\n")
    assert "ignoring anser" in caplog.text


def test_star(read):
    choices = [{"choice_id": i, "choice": text} for i, text in enumerate(["The box.", "The bag."])]
    record = {"question_id": "Sequence_T1_7", "question": "Which?", "video_id": "AB12C"}
    record |= {"start": 1.0, "end": 4.0, "choices": choices}
    scored, hidden = read([record | {"answer": "The bag."}, record | {"question_id": "x"}])
    assert (scored.id, scored.video, scored.type) == ("Sequence_T1_7", "AB12C", "Sequence")
    assert (scored.choice, hidden.choice, hidden.answers) == (1, None, ())


@pytest.mark.parametrize("answer", ["2", "wave"])
def test_next_qa(read, answer):
    header = "video,frame_count,width,height,question,answer,qid,type,a0,a1,a2,a3,a4"
    (item,) = read(f"{header}\n4010,369,640,480,what did he do,{answer},6,CH,sit,run,wave,1,hop\n")
    assert (item.id, item.video, item.type, item.choice) == ("4010_6", "4010", "CH", 2)


def test_next_qa_is_totalled_as_by_its_own_script(read):
    right = {"CW": 1, "CH": 0, "TN": 1, "TP": 0, "TC": 1, "DL": 1}
    rows = [f"7,99,why,0,{qid},{kind},sit,run" for qid, kind in enumerate(right)]
    items = read("\n".join(["video,frame_count,question,answer,qid,type,a0,a1", *rows]))
    predictions = [
        Prediction(question_id=item.id, mode="blind", arm="blind", type=item.type, correct=correct)
        for item, correct in zip(items, right.values(), strict=True)
    ]
    report = summarise("val.csv", "model", items, [Arm(name="blind", mode="blind")], predictions)
    assert {name: (n, rate.split()[0]) for name, n, rate in tables(report)[0].rows} == {
        "CH": ("1", "0.0"),
        "CW": ("1", "100.0"),
        "DL": ("1", "100.0"),
        "TC": ("1", "100.0"),
        "TN": ("2", "50.0"),
        "causal": ("2", "50.0"),
        "temporal": ("3", "66.7"),
        "descriptive": ("1", "100.0"),
        "all": ("6", "66.7"),
    }
    assert read("question,type\nWho?,TP")[0].type == "TP"


def test_vqa_finds_its_annotations(read, tmp_path):
    name = "v2_OpenEnded_mscoco_val2014_questions.json"
    questions = {
        "info": {},
        "questions": [{"image_id": 42, "question": "Hue?", "question_id": 420}],
    }
    assert read(questions, name)[0].answers == ()
    votes = [{"answer": "red" if i < 7 else "pink", "answer_id": i + 1} for i in range(10)]
    note = {"question_id": 420, "image_id": 42, "multiple_choice_answer": "red", "answers": votes}
    note |= {"question_type": "what color", "answer_type": "other"}
    beside = tmp_path / "v2_mscoco_val2014_annotations.json"
    beside.write_text(json.dumps({"annotations": [note]}))
    (item,) = read(questions, name)
    assert (item.id, item.video, item.type, item.answers) == ("420", "42", "other", ("red",))
    assert item.votes.count("pink") == 3


texts = st.text(st.characters(categories=["L", "N", "P"], include_characters=" \n"), min_size=1)


@given(
    st.lists(texts.map(lambda text: f"x{text}x"), min_size=3, max_size=6), st.sampled_from(",;\t")
)
def test_any_text_survives_a_csv(tmp_path_factory, cells, separator):
    question, *choices = cells
    header = ["question", "answer", *(f"choice_{n + 1}" for n in range(len(choices)))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, [question, choices[-1], *choices]])
    path = tmp_path_factory.mktemp("csv") / "q.csv"
    path.write_bytes(text.getvalue().encode())
    (item,) = read_questions(path)
    assert (item.question.text, *item.question.choices) == tuple(cells)
    assert item.answers == (choices[-1],)
