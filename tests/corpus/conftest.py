import json

import pytest
from scripted import content
from stores import db  # noqa: F401

from sgraph import Corpus


@pytest.fixture
def corpus(db):  # noqa: F811
    with Corpus(db) as opened:
        yield opened


@pytest.fixture
def load(corpus, tmp_path):
    """Import a graph file's content or text."""

    def load(graph, **options):
        path = tmp_path / "graph.json"
        path.write_text(graph if isinstance(graph, str) else json.dumps(graph))
        (outcome,) = corpus.import_graphs(path, **options)
        return outcome

    return load


@pytest.fixture
def add(load):
    def add(*facts, **details):
        outcome = load(content(*facts, **details))
        assert outcome.error is None
        return outcome.clip

    return add
