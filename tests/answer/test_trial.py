"""A served model has to earn its part in `auto` mode."""

import json
import os

import pytest
from scripted import graph
from scripted_server import completion, scripted

from sgraph.answer.modes import answer
from sgraph.answer.types import Question
from sgraph.folders import cache_folder

CUP = graph(("person_1", "holding", "cup_1", 6, 8), duration_s=10)
ASKED = {"name": "what", "asked": True}


def plan(asks, subject, predicate, target):
    named = [{"name": thing} if isinstance(thing, str) else thing for thing in (subject, target)]
    pattern = {"subject": named[0], "predicate": predicate, "object": named[1]}
    return {"asks": asks, "pattern": pattern}


RIGHT = [
    plan("when", "man", "watering", "plant"),
    plan("duration", "woman", "reading", "book"),
    plan("thing", "dog", "eating", ASKED),
    plan("thing", ASKED | {"name": "who"}, "holding", "umbrella"),
    {"lines": ["5-14s man holding umbrella"], "answer": "An umbrella."},
    {"lines": [], "answer": "unknown"},
    {"lines": [], "answer": "unknown"},
]
TEATIME = plan("when", "person", "holding", "cup")
INVENTED = {"lines": ["10-50s woman sitting on sofa"], "answer": "Tea"}


@pytest.fixture
def server():
    with scripted() as server:
        yield server


def ask(server, *replies):
    server.script = [completion(json.dumps(reply), prompt_tokens=500) for reply in replies]
    return answer(Question(text="When is it teatime?"), "auto", server.url, graph=CUP).answer


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        (RIGHT, "at 0:06"),
        ([TEATIME, *RIGHT[1:]], "at 0:06"),
        ([TEATIME, TEATIME], None),
        ([*RIGHT[:5], INVENTED, INVENTED], None),
    ],
)
def test_only_a_model_that_knows_the_answers_is_believed(server, replies, expected):
    assert ask(server, *replies, TEATIME) == expected


def test_the_result_is_remembered_for_a_while(server):
    assert ask(server, TEATIME) is None
    server.bodies.clear()
    assert ask(server, *RIGHT, TEATIME) is None and not server.bodies
    (remembered,) = (cache_folder() / "trials").iterdir()
    os.utime(remembered, (0, 0))
    assert ask(server, *RIGHT, TEATIME) == ask(server, TEATIME) == "at 0:06"


def test_a_server_in_trouble_is_not_held_to_have_failed(server):
    server.script = [(400, {"error": "no model is loaded"}, {})]
    assert answer(Question(text="When is it teatime?"), "auto", server.url, graph=CUP).reason
    assert ask(server, *RIGHT, TEATIME) == "at 0:06"
