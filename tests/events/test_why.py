from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from scripted import SPILL, graph

from sgraph.corpus.rules import with_events
from sgraph.events.rules import load_rules
from sgraph.events.why import explain

ENTITIES = st.sampled_from(["person_1", "floor_1", "a_1", "b_1", "c_1"])


def chains(*facts):
    found = with_events(graph(*facts), load_rules())
    return explain(found, next(e for e in found.events if e.kind == "fall")).chains


def test_the_new_thing_that_still_holds_comes_first():
    roots = [chain.facts[0].subject for chain in chains(*SPILL)]
    assert roots[0] == "liquid_1"
    assert "cup_1" not in roots  # It is new, but nothing joins it to the person.


def test_any_hazard_will_do():
    facts = [tuple("zorb_1" if part == "liquid_1" else part for part in fact) for fact in SPILL]
    busy = ("person_1", "holding", "phone_1", 39, 42)
    assert chains(*facts, busy)[0].facts[0].subject == "zorb_1"


def test_a_state_can_start_a_chain():
    facts = [fact for fact in SPILL if fact[0] != "liquid_1"]
    assert chains(*facts, ("floor_1", "wet", None, 20, 60))[0].facts[0].predicate == "wet"


@given(st.lists(st.tuples(ENTITIES, ENTITIES, st.integers(0, 59), st.integers(0, 60)), max_size=25))
def test_chains_are_connected_reach_a_participant_and_begin_before(extra):
    facts = [(a, "by", b, start, start + length) for a, b, start, length in extra]
    found = chains(*SPILL, *facts)
    assert [c.score for c in found] == sorted((c.score for c in found), reverse=True)
    for chain in found:
        ends = [{fact.subject, fact.object} - {None} for fact in chain.facts]
        assert "person_1" in ends[-1]
        assert all(one & other for one, other in pairwise(ends))
        assert chain.facts[0].start_s < 42 and all(fact.start_s <= 42 for fact in chain.facts)
