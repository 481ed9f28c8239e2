"""A fact's source, in the store and in graph files."""

import json

import pytest
from store.samples import event, fact, graph, kitchen

from sgraph import Corpus
from sgraph.events.dismissed import without_dismissed
from sgraph.graph import Statement
from sgraph.graph.file import parse_graph

SOURCES = (None, "probe", "speech")
HOLDING = tuple(fact("person_1", "holding", "cup_1", 2, 6, source=name) for name in SOURCES)


def fall_file(**more):
    said = (("walking", 0, 3), ("falling", 3, 4), ("lying", 4, 9))
    facts = [{"subject": "p", "predicate": p, "start_s": a, "end_s": b} | more for p, a, b in said]
    entities = [{"id": "p", "label": "person"}]
    return json.dumps(
        {"clip": {"name": "hall", "duration_s": 9}, "entities": entities, "facts": facts}
    )


def test_every_query_returns_it_after_another_clip_is_erased(store):
    written, words = graph(2, HOLDING), [Statement("person", "holding", "cup")]
    clip_id = written.clip.id
    store.write([kitchen(), written])
    store.remove(kitchen().clip.id)
    assert store.read(clip_id) == written
    assert store.subgraph(clip_id, words).facts == HOLDING
    assert tuple(found for *_, found in store.facts_like(words, limit=5)) == HOLDING
    assert store.paths(clip_id, ["person_1"], ["cup_1"], without=HOLDING[:2]) == [HOLDING[2:]]
    rows = store.query("MATCH ()-[f:FACT]->() RETURN f.source AS source").rows
    assert {row["source"] for row in rows} == set(SOURCES)


@pytest.mark.parametrize(
    ("stored", "cited", "left"),
    [([1], [0], []), ([0], [1], []), ([1, 2], [0], []), ([1, 2], [1], [2])],
)
def test_a_dismissal_holds_when_its_facts_come_back_with_another_source(store, stored, cited, left):
    evidence = [HOLDING[i] for i in cited]
    store.write([graph(1, evidence, [event("e", 2, 6, "theft", evidence=evidence)])])
    store.judge("e", "dismissed")
    store.write([again := graph(1, [HOLDING[i] for i in stored])])
    assert without_dismissed(store.read(again.clip.id)).facts == tuple(HOLDING[i] for i in left)


@pytest.mark.parametrize("more", [{}, {"source": "pose"}])
def test_it_survives_export_and_import_and_changes_no_id(db, tmp_path, more):
    (path := tmp_path / "hall.json").write_text(fall_file(**more))
    with Corpus(db) as corpus:
        corpus.import_graphs(path)
        before = corpus.show("hall")
        path.write_text(corpus.export("hall"))
        corpus.remove("hall")
        corpus.import_graphs(path)
        assert corpus.show("hall") == before
    (fall,) = before.events
    assert {f.source for f in (*before.facts, *fall.evidence)} == {more.get("source")}
    # As 0.2.0 gave them.
    assert (before.clip.id, fall.id) == ("62d7b2e6adc0e1646c0c57e2e98e6225", "0c0951c0551a")


@pytest.mark.parametrize("more", [{"source": {"frame": 3}}, {"source": ""}, {"source_id": "a"}])
def test_another_tools_field_of_a_like_name_is_ignored_with_a_notice(more, caplog):
    read = parse_graph(fall_file(**more).encode(), "hall.json")
    assert read == parse_graph(fall_file().encode(), "hall.json")
    assert f"unknown fields are ignored: {next(iter(more))}" in caplog.text
