from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from store.samples import fact, graph

from sgraph.graph.types import WHOLE, Window, in_time_order
from sgraph.store import paths
from sgraph.store.paths import shortest_paths

IDS = st.sampled_from("abcdef")
TIMES = st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted)
FACTS = st.lists(
    st.builds(lambda s, o, times: fact(s, "by", o, *times), IDS, IDS | st.none(), TIMES),
    min_size=8,
    max_size=24,
)
ENDS = st.sets(IDS, min_size=1, max_size=2)


def every_path(facts, sources, targets, max_hops, window=WHOLE):
    """The definition, by brute force."""
    facts = in_time_order(dict.fromkeys(facts))
    found = set()

    def extend(visited, now_s, ranks):
        if ranks and visited[-1] in targets:
            found.add(ranks)
        for rank, f in enumerate(facts if len(ranks) < max_hops else ()):
            instant_s = max(now_s, f.start_s)
            for here, there in ((f.subject, f.object), (f.object, f.subject)):
                is_step = here == visited[-1] and there not in (*visited, None)
                if is_step and instant_s <= min(f.end_s, window.end_s):
                    extend((*visited, there), instant_s, (*ranks, rank))

    for source in sources:
        extend((source,), window.start_s, ())
    return [tuple(facts[r] for r in ranks) for ranks in sorted(found, key=lambda r: (len(r), r))]


@settings(max_examples=200)
@given(FACTS, ENDS, ENDS, st.integers(1, 5), st.integers(1, 40))
def test_the_search_finds_what_brute_force_finds(facts, sources, targets, max_hops, limit):
    expected = every_path(facts, sources, targets, max_hops)[:limit]
    assert shortest_paths(facts, sources, targets, max_hops, limit) == expected


def test_a_store_finds_what_brute_force_finds(store):
    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(FACTS, ENDS, ENDS, TIMES)
    def check(facts, sources, targets, times):
        written = graph(1, facts)
        store.write([written])
        for hops, window in ((1, WHOLE), (2, WHOLE), (3, WHOLE), (5, WHOLE), (4, Window(*times))):
            found = store.paths(
                written.clip.id, [*sources], [*targets], max_hops=hops, limit=99, window=window
            )
            assert found == every_path(facts, sources, targets, hops, window)[:99]

    check()


def test_many_sources_share_one_search(monkeypatch):
    searches = []
    deadlines_s = paths._Search._deadlines_s
    monkeypatch.setattr(
        paths._Search, "_deadlines_s", lambda *given: searches.append(1) or deadlines_s(*given)
    )
    cars = {f"car_{i}" for i in range(500)}
    facts = [fact(who, "on", "road", 0, 9) for who in (*cars, "dog")]
    assert len(shortest_paths(facts, cars, {"dog"}, 4, 10)) == 10
    assert len(searches) < 50


def test_overlapping_in_pairs_is_not_enough():
    facts = [fact("a", "by", "b", 5, 6), fact("b", "by", "c", 0, 9), fact("c", "by", "d", 1, 2)]
    assert shortest_paths(facts, {"a"}, {"d"}, 4, 10) == []
    assert shortest_paths(facts, {"d"}, {"a"}, 4, 10) == [tuple(reversed(facts))]


def test_a_tangle_behind_a_hub_is_not_enumerated():
    things = [f"thing_{i}" for i in range(30)]
    tangle = [fact(a, "by", b, 0, 9) for a in [*things, "person"] for b in things]
    route = (fact("cup", "by", "person", 0, 9), fact("person", "by", "floor", 0, 9))
    assert shortest_paths([*tangle, *route], {"cup"}, {"floor"}, 12, 10) == [route]
