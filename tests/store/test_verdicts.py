from collections import Counter
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from store.samples import event, fact, graph

from sgraph.graph import Box, Entity
from sgraph.store.verdicts import carry_verdicts

WALKING = fact("person_1", "walking", None, 0, 9)


def walking(events):
    return graph(1, [WALKING], events)


def carried(stored, events):
    return [(e.id, e.verdict) for e in carry_verdicts(walking(stored), walking(events)).events]


def test_the_closest_event_of_the_same_kind_inherits():
    stored = [event("old", 10, 11, verdict="confirmed"), event("unjudged", 30, 31)]
    new = [event("far", 11.9, 13), event("near", 10.2, 11), event("other", 10, 11, "collision")]
    assert carried(stored, new) == [("far", None), ("near", "confirmed"), ("other", None)]


def test_a_verdict_that_comes_with_the_graph_wins_only_if_it_is_later():
    stored, given = [event("a", 1, 2, verdict="confirmed")], event("a", 1, 2, verdict="dismissed")
    timed = given.model_copy(update={"judged_at": datetime(2026, 3, 1, tzinfo=UTC)})
    assert carried(stored, [given]) == [("a", "confirmed")]
    assert carried(stored, [timed]) == [("a", "dismissed")]


def test_a_verdict_follows_the_person_when_ids_are_swapped():
    def scene(left, right, verdict=None):
        entities = [
            Entity(id=id, label="person", boxes=[Box(1, x, 0, x + 0.3, 1)])
            for id, x in ((left, 0), (right, 0.6))
        ]
        falls = [
            event("left", 1, 2, participants=(left,), verdict=verdict),
            event("right", 1, 2, participants=(right,)),
        ]
        return walking(falls).model_copy(update={"entities": entities})

    new = carry_verdicts(scene("person_1", "person_2", "dismissed"), scene("person_2", "person_1"))
    assert [(e.participants, e.verdict) for e in new.events] == [
        (("person_2",), "dismissed"),
        (("person_1",), None),
    ]


def test_an_event_without_a_successor_is_kept_less_what_is_gone():
    holding = fact("person_1", "holding", "cup_1", 0, 9)
    old = event("a", 1, 2, "fall", ("cup_1", "person_1"), (holding, WALKING), "dismissed")
    new = event("a", 3.1, 4)
    kept = event("a-kept", 1, 2, "fall", ("person_1",), (WALKING,), "dismissed")
    assert carry_verdicts(graph(1, [holding], [old]), walking([new])).events == (new, kept)


def events(verdicts):
    parts = st.tuples(st.integers(0, 8), st.sampled_from(["fall", "collision"]), verdicts)
    return st.lists(parts, max_size=5).map(
        lambda all: [event(str(i), t, t + 1, k, verdict=v) for i, (t, k, v) in enumerate(all)]
    )


@given(events(st.sampled_from(["confirmed", "dismissed", None])), events(st.none()))
def test_no_verdict_is_lost_or_doubled(stored, new):
    def verdicts(among):
        return Counter((e.kind, e.verdict) for e in among if e.verdict)

    once = carry_verdicts(walking(stored), walking(new)).events
    assert verdicts(once) == verdicts(stored)
    assert len({e.id for e in once}) == len(once)
    assert verdicts(carry_verdicts(walking(once), walking(new)).events) == verdicts(stored)
