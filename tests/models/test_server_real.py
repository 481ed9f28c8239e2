"""A real llama.cpp server with SmolVLM2: `scripts/llama_server.sh run pytest THIS_FILE`."""

import json
import os

import pytest
from graphs import HOME
from PIL import Image

import sgraph
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes import answer
from sgraph.answer.modes.reader import Reader
from sgraph.answer.types import Question, Style
from sgraph.cli.demo import sample_video
from sgraph.errors import ModelError
from sgraph.models.loading import load_model
from sgraph.models.protocol import Prompt

SERVER = os.environ.get("SGRAPH_TEST_SERVER")
pytestmark = pytest.mark.skipif(
    not SERVER, reason="SGRAPH_TEST_SERVER is not set; run under scripts/llama_server.sh"
)


@pytest.fixture
def model():
    return load_model(SERVER)


def test_a_server_writes_a_plan_under_its_schema(model):
    reader = Reader(model, Question(text="What is she reading?"), Style())
    assert reader.plan(Scene.of(HOME)) is not None


def test_a_tiny_model_is_not_trusted_with_plans_or_facts(model):
    question = Question(text="Which city is she from?")
    assert not Reader(model, question).is_capable
    assert answer(question, "auto", model, graph=HOME).answer is None


def test_a_reply_fits_its_schema_or_is_marked_as_cut_off(model):
    schema = {
        "type": "object",
        "properties": {"colour": {"enum": ["green", "red"]}},
        "required": ["colour"],
        "additionalProperties": False,
    }
    prompt = Prompt(("What colour is grass? Answer in JSON.",))
    for reply in model.generate([prompt, prompt], 40, schema):
        assert json.loads(reply.text)["colour"] in ("green", "red")
        assert 0 < reply.confidence <= 1
        assert not reply.cut_off
    assert model.generate([prompt], 2, schema)[0].cut_off


@pytest.mark.parametrize("colour", ["red", "blue"])
def test_phrases_are_scored_by_what_the_image_shows(model, colour):
    prompt = Prompt((Image.new("RGB", (64, 64), colour), "What colour is the image?"), "Answer:")
    red, blue = model.score(prompt, ["bright red", "deep blue"])
    assert red + blue == pytest.approx(1)
    assert (red > blue) == (colour == "red")


def test_a_prompt_longer_than_the_context_is_refused(model):
    with pytest.raises(ModelError, match="context"):
        model.generate([Prompt(("word " * 20_000,))], 5)


def test_ingest_events_and_every_mode_work_through_it(model):
    with sgraph.Corpus() as corpus:
        (outcome,) = corpus.ingest(sample_video(), model=SERVER, sampling="uniform:1")
        assert outcome.status == "ingested"
        graph = corpus.show("bikes")
        assert (graph.clip.model, graph.clip.settings["extractor"]) == (model.name, "probe")
        assert any(entity.boxes for entity in graph.entities)
        assert not corpus.events("fall")

        asking = {"model": SERVER, "style": sgraph.Style(frames=1), "end_s": 9}
        for mode in ("graph", "direct", "hybrid", "blind"):
            answer = corpus.ask(
                "bikes", "Where is this?", ["a street", "a bed"], mode=mode, **asking
            )
            assert answer.choice in (0, 1)
            assert 0.5 <= answer.confidence <= 1
        assert corpus.ask("bikes", "What colour is grass?", mode="blind", **asking).answer
        assert corpus.ask("bikes", "What is the giraffe eating?", **asking).answer is None
