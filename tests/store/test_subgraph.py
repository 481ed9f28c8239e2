"""Fetching only what a question needs."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from store.samples import event, fact, graph, kitchen

from sgraph.errors import NotFoundError
from sgraph.graph import WHOLE, Box, Entity, Statement, Window, outline_of, statement

IDS = st.sampled_from(["a_1", "a_2", "b_1", "c_1"])
TIMES = st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted)
FACTS = st.builds(
    lambda s, p, o, times, sure: fact(s, p, o, *times, confidence=sure),
    IDS,
    st.sampled_from(["on", "near"]),
    st.none() | IDS,
    TIMES,
    st.floats(0, 1),
)
STRANGERS = {f"nobody_{number}" for number in range(50)}


def test_an_outline_counts_labels_and_keeps_the_highest_confidence(store):
    holds = [fact(f"person_{i}", "holding", "cup_1", i, 9, confidence=i / 4) for i in (1, 3, 2)]
    written = graph(1, [*holds, fact("cup_1", "hot", None, 0, 1)], [event("e", 1, 2)])
    store.write([kitchen(1), kitchen(2)])
    store.write([written])
    store.update(moved := written.clip.model_copy(update={"name": "moved"}))
    store.judge("e", "dismissed")
    outline = store.outline(moved.id)
    assert outline == outline_of(store.read(moved.id))
    assert (outline.clip, outline.labels) == (moved, {"person": 3, "cup": 1})
    assert outline.statements == {("person", "holding", "cup"): 0.75, ("cup", "hot", None): 1}
    assert [e.verdict for e in outline.events] == ["dismissed"]


def test_a_subgraph_has_every_event_and_the_entities_that_it_names(store):
    written = kitchen()
    boxed = Entity(id="dog_1", label="dog", boxes=[Box(0, 0, 0, 1, 1)])
    store.write([written.model_copy(update={"entities": (boxed, *written.entities)}), kitchen(2)])
    found = store.subgraph(
        written.clip.id, [Statement("liquid", "on", "floor")], ["dog"], Window(0, 35)
    )
    assert [e.id for e in found.entities] == ["dog_1", "person_1", "liquid_1", "floor_1"]
    assert (found.facts, found.events) == (written.facts[2:3], written.events)
    assert found.entities[0].boxes == ()


def test_a_subgraph_is_the_whole_graph_filtered(store):
    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    @given(st.lists(FACTS, min_size=6, max_size=20), st.sets(IDS), TIMES)
    def check(facts, ids, times):
        written = graph(1, facts)
        store.write([written, graph(2, facts[::-1])])
        assert store.outline(written.clip.id) == outline_of(written)
        wanted = list(outline_of(written).statements)[::2]
        for window in (WHOLE, Window(*times)):
            for about in (None, ids, ids | STRANGERS):
                found = store.subgraph(written.clip.id, wanted * 2, ["a"], window, about=about)
                assert list(found.facts) == [
                    f
                    for f in facts
                    if statement(f, written.labels()) in wanted
                    and max(f.start_s, window.start_s) <= min(f.end_s, window.end_s)
                    and (about is None or {f.subject, f.object} & about)
                ]
                named = {end for f in found.facts for end in (f.subject, f.object)}
                assert list(found.entities) == [
                    e for e in written.entities if e.id in named or e.label == "a"
                ]

    check()


def test_an_unknown_clip_has_neither(store):
    with pytest.raises(NotFoundError):
        store.outline("0" * 32)
    with pytest.raises(NotFoundError):
        store.subgraph("0" * 32, [])
