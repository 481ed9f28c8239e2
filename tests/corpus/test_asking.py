"""A long clip is asked in parts, and must answer as its whole graph does."""

import json

from graphs import NIGHT, ask
from stores import db  # noqa: F401

from sgraph import Corpus

QUESTIONS = (
    "What happened?",
    "Why did she fall?",
    "Was she alone when she fell?",
    "Did she fall out of bed?",
    "Who helped her?",
    "Where was she at 3:10 am?",
    "How many people are there?",
    "What is the person in the green tunic wearing?",
)


def test_a_store_gives_the_answers_of_the_whole_graph(db, tmp_path):  # noqa: F811
    (tmp_path / "night.json").write_text(json.dumps(NIGHT.model_dump(mode="json")))
    with Corpus(db) as corpus:
        corpus.import_graphs(tmp_path / "night.json")
        for text in QUESTIONS:
            stored, whole = corpus.ask("clip", text), ask(NIGHT, text)
            assert stored.answer and (stored.answer, stored.evidence) == (
                whole.answer,
                whole.evidence,
            )
        (fall,) = corpus.events("fall")
        corpus.judge(fall.id, "dismissed")
        assert corpus.ask("clip", "Did anyone fall?").answer.startswith("no")
