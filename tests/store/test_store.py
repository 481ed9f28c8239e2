import math
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from store.samples import event, fact, graph, kitchen

from sgraph.errors import NotFoundError, StoreError, UsageError
from sgraph.graph.types import Box, Clip, Entity, Graph, Statement, Window

AWKWARD = [
    "it's \"x\" {a: 1} `b` $clip \\ '}) DETACH DELETE c //",
    '{"a":  1}',
    "[1, 2.50]",
    "猫 🐈 \u202e\n\r\t\0 end",
    "NULL",
    " ",
    "🐈" * 10_000,
]


def test_a_new_store_is_empty(store):
    assert store.clips() == store.events() == store.statements() == []
    assert store.facts_like([Statement("a", "b", None)], clip_ids=None, limit=3) == []


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_everything_comes_back_exactly(store, text):
    facts = (
        fact(text, text, "b", 5, 6, confidence=1 / 3, phrase=text, source=text),
        fact(text, "is", None, 0.1, 1e300, phrase=""),
        fact(text, "is", text, 0.1, 0.3),
        fact(text, "is", text, 0.1, 0.3),
    )
    clip = Clip(
        id="a" * 32,
        name=text,
        duration_s=0.1,
        path=text + "\udcff",
        size_bytes=2**70,
        modified_ns=1_700_000_000_123_456_789,
        width=4,
        height=3,
        model=text,
        settings={"z": text, text: ""},
        camera=text,
        recorded_at=datetime.fromisoformat("2024-03-01T02:03:04.000005+05:45"),
        notes=(text, ""),
    )
    written = Graph(
        clip=clip,
        entities=(
            Entity(id=text, label=text, attributes={text: text}, boxes=[Box(0.1, 0, 1 / 3, 1, 1)]),
            Entity(id="b", label="b"),
            Entity(id="alone", label="b"),
        ),
        facts=facts,
        events=(
            event(text, 9, 10, text, ("b", text, "b", "gone"), facts, "dismissed"),
            event("early", 1, 1, participants=()),
        ),
    )
    store.write([written, kitchen()])
    store.remove(kitchen().clip.id)
    read = store.read(clip.id)
    assert read == written
    assert read.clip.recorded_at.isoformat() == clip.recorded_at.isoformat()
    assert store.clips(name=text) == store.clips(path=clip.path) == [clip]
    assert store.events(kind=text) == store.events(event_id=text) == [(clip, written.events[0])]
    assert Statement(text, text, "b") in store.statements()


NAMES = st.sampled_from(["a_1", "a_2", "b_1"])
FACTS = st.builds(
    lambda subject, predicate, target, times, phrase: fact(
        subject, predicate, target, *sorted(times), phrase=phrase
    ),
    NAMES,
    st.text(min_size=1, max_size=20),
    st.none() | NAMES,
    st.tuples(st.floats(0, 1e9), st.floats(0, 1e9)),
    st.none() | st.text(max_size=20),
)


def test_a_run_of_rewrites_leaves_the_last_of_each(store):
    latest = {}

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.builds(graph, st.integers(1, 4), st.lists(FACTS, max_size=6)), max_size=3))
    def rewrite(graphs):
        store.write(graphs)
        latest.update({g.clip.id: g for g in graphs})
        assert {clip.id: store.read(clip.id) for clip in store.clips()} == latest

    rewrite()
    [row] = store.query("MATCH ()-[f:FACT]->() RETURN count(f) AS n").rows
    assert row["n"] == sum(len(g.facts) for g in latest.values())


def test_clips_are_filtered_and_ordered(store):
    graphs = [kitchen(3, name="a", path="/x"), kitchen(1, name="b"), kitchen(2, name="a")]
    store.write(graphs)
    third, first, second = (g.clip for g in graphs)
    assert store.clips() == [second, third, first]
    assert store.clips(name="a") == [second, third]
    assert store.clips(name="a", path="/x") == store.clips(id=third.id) == [third]
    assert store.clips(name="A") == store.clips(id=first.id, name="a") == []


@pytest.mark.parametrize(
    ("window", "facts", "events"),
    [
        (Window(6.5, 31), [0, 1, 2], 0),
        (Window(43, math.inf), [2, 3, 4], 1),
        (Window(70, 80), [], 0),
    ],
)
def test_a_window_keeps_what_overlaps_it(store, window, facts, events):
    written = kitchen()
    store.write([written])
    read = store.read(written.clip.id, window)
    assert read.entities == written.entities
    assert read.facts == tuple(written.facts[i] for i in facts)
    assert len(read.events) == events


def test_boxes_can_be_left_out(store):
    entity = Entity(id="a", label="a", boxes=[Box(0, 0, 0, 1, 1)])
    store.write([Graph(clip=kitchen().clip, entities=[entity], facts=[])])
    assert store.read(kitchen().clip.id, boxes=False).entities == (Entity(id="a", label="a"),)


def test_update_changes_the_clip_alone(store):
    store.write([kitchen(camera="hall", path="/old")])
    moved = kitchen(name="renamed", path="/new")
    store.update(moved.clip)
    assert store.read(moved.clip.id) == moved
    assert store.clips(path="/new") == store.clips(name="renamed") == [moved.clip]
    assert store.clips(path="/old") == []
    assert store.query("MATCH (c:Clip) RETURN c.camera AS camera").rows == [{"camera": None}]


def test_remove_leaves_the_other_clips(store):
    store.write([kitchen(1), kitchen(2)])
    store.remove(kitchen(1).clip.id)
    assert [store.read(clip.id) for clip in store.clips()] == [kitchen(2)]
    assert store.query("MATCH (e:Entity) RETURN count(e) AS n").rows == [{"n": 4}]
    assert store.query("MATCH (v:Event)-[:INVOLVES]->() RETURN v.id AS id").rows == [
        {"id": "fall-2"}
    ]
    store.remove(kitchen(2).clip.id)
    store.write([kitchen(1)])
    assert [store.read(clip.id) for clip in store.clips()] == [kitchen(1)]


def test_what_is_not_stored_is_not_found(store):
    clip = kitchen().clip
    for call in (
        lambda: store.read(clip.id),
        lambda: store.remove(clip.id),
        lambda: store.update(clip),
        lambda: store.paths(clip.id, ["a"], ["b"]),
        lambda: store.judge("fall-1", "confirmed"),
    ):
        with pytest.raises(NotFoundError):
            call()
    assert store.clips() == []


def test_a_failed_write_changes_nothing(store):
    store.write([kitchen(1), kitchen(2)])
    with pytest.raises(StoreError, match="two events have the id 'fall-2'"):
        store.write([graph(3, []), graph(1, [], [event("fall-2", 0, 1)])])
    with pytest.raises(UsageError, match="no id"):
        store.write([graph(3, [], id="")])
    assert [store.read(clip.id) for clip in store.clips()] == [kitchen(1), kitchen(2)]


def test_events_are_filtered_and_ordered(store):
    other = graph(2, [], [event("late", 9, 9), event("crash", 1, 2, "collision")])
    store.write([other, kitchen()])

    def ids(**filters):
        return [found.id for _, found in store.events(**filters)]

    assert ids() == ["fall-1", "crash", "late"]
    assert ids(kind="fall") == ["fall-1", "late"]
    assert ids(kind="fall", clip_id=other.clip.id) == ids(event_id="late") == ["late"]
    assert ids(event_id="late", clip_id=kitchen().clip.id) == []


def test_a_verdict_survives_rewrites_until_it_is_withdrawn(store):
    before = kitchen()
    store.write([before])
    store.judge("fall-1", "dismissed")
    store.write([graph(1, before.facts, [event("moved", 43.5, 44)])])
    assert [(e.id, e.verdict) for e in store.read(before.clip.id).events] == [
        ("moved", "dismissed")
    ]
    store.write([graph(1, [])])
    assert [(e.id, e.verdict) for _, e in store.events()] == [("moved", "dismissed")]
    store.judge("moved", None)
    store.write([graph(1, [])])
    assert store.events() == []


def test_statements_lead_to_their_most_confident_facts(store):
    holds = [fact("person_1", "holding", "cup_1", i, 9, confidence=i / 4) for i in (1, 3, 2)]
    alone, itself = fact("cat_1", "sees", None, 0, 1), fact("cat_1", "sees", "cat_1", 0, 1)
    one, two = graph(1, [*holds, alone]), graph(2, [holds[1], itself])
    store.write([two, one])
    sees, sees_cat, holding = store.statements()
    assert (sees, sees_cat) == (("cat", "sees", None), ("cat", "sees", "cat"))
    assert store.facts_like([holding, sees], clip_ids=None, limit=3) == [
        (one.clip.id, holding, holds[1]),
        (two.clip.id, holding, holds[1]),
        (one.clip.id, holding, holds[2]),
        (one.clip.id, sees, alone),
    ]
    assert store.facts_like([holding, sees], clip_ids=[two.clip.id], limit=1) == [
        (two.clip.id, holding, holds[1])
    ]
    assert store.facts_like([holding], clip_ids=[], limit=1) == []
    store.remove(one.clip.id)
    assert store.statements() == [sees_cat, holding]


def test_paths_respect_time_and_the_window(store):
    written = kitchen()
    store.write([written])
    holding, _, spill, step, _ = written.facts
    clip_id = written.clip.id
    assert store.paths(clip_id, ["cup_1"], ["liquid_1"]) == [(holding, step, spill)]
    assert store.paths(clip_id, ["liquid_1"], ["cup_1"]) == []
    assert store.paths(clip_id, ["cup_1"], ["liquid_1"], max_hops=2) == []
    assert store.paths(clip_id, ["cup_1"], ["liquid_1"], window=Window(7, 60)) == []
    assert store.paths(clip_id, [], []) == store.paths(clip_id, ["nobody"], ["cup_1"]) == []


def test_facts_that_tie_come_in_the_order_of_clip_and_position(store):
    facts = [fact("cat_1", "sees", None, 9 - i, 9, confidence=0.5) for i in range(2)]
    best = fact("cat_1", "sees", None, 0, 1)
    store.write([graph(5, [best]), *(graph(number, facts) for number in (4, 2, 3, 1))])
    found = store.facts_like(store.statements(), clip_ids=None, limit=4)
    expected = [(5, best), (1, facts[0]), (1, facts[1]), (2, facts[0])]
    assert [(int(clip_id, 16), f) for clip_id, _, f in found] == expected
