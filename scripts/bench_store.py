"""Time a store as its corpus grows, with generated clips of 100 facts. Prints a Markdown table.

python scripts/bench_store.py --db /tmp/bench
scripts/neo4j.sh run sh -c 'python scripts/bench_store.py --db "$SGRAPH_TEST_NEO4J"'
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from contextlib import closing

from sgraph.graph.types import Clip, Entity, Event, Fact, Graph, statement
from sgraph.store import Store, open_store

PREDICATES = [f"relation{number}" for number in range(20)]
LABELS = [f"thing{number}" for number in range(200)]
# Labels follow Zipf's law, as real ones do: a few statements are in most clips.
LABEL_WEIGHTS = [1 / rank for rank in range(1, len(LABELS) + 1)]
LONG_FACTS = 50_000


def generated(number: int, facts: int = 100, things: int = 11) -> Graph:
    """A clip in which one person touches everything, and one fact in ten links two things."""
    rng = random.Random(number)
    labels = ["person", *rng.choices(LABELS, LABEL_WEIGHTS, k=things)]
    ids = [f"e{index}" for index in range(len(labels))]
    made = [
        Fact(
            subject=ids[0] if rng.random() < 0.9 else rng.choice(ids[1:]),
            predicate=rng.choice(PREDICATES),
            object=rng.choice(ids[1:]),
            start_s=index / 2,
            end_s=index / 2 + rng.uniform(0, 10),
            confidence=rng.random(),
        )
        for index in range(facts)
    ]
    event = Event(
        id=f"event{number}",
        kind="rare" if number % 10 == 0 else "other",
        start_s=20,
        end_s=21,
        participants=(ids[0],),
        confidence=0.9,
        evidence=tuple(made[40:42]),
    )
    return Graph(
        clip=Clip(id=f"{number:032x}", name=f"clip{number}", duration_s=facts / 2 + 10),
        entities=tuple(Entity(id=i, label=label) for i, label in zip(ids, labels, strict=True)),
        facts=tuple(made),
        events=(event,),
    )


def median_ms(call: Callable[[int], object], clips: int = 1, repeats: int = 3) -> float:
    """`call` gets a different clip's number each time. The first call only warms up."""
    times_s = []
    for number in random.Random(0).choices(range(clips), k=repeats + 1):
        start_s = time.perf_counter()
        call(number)
        times_s.append(time.perf_counter() - start_s)
    return 1000 * statistics.median(times_s[1:])


def grow(store: Store, start: int, stop: int, batch: int) -> float:
    """Add clips, and return the milliseconds that the store took for each."""
    spent_s = 0.0
    for first in range(start, stop, batch):
        graphs = [generated(number) for number in range(first, min(first + batch, stop))]
        start_s = time.perf_counter()
        store.write(graphs)
        spent_s += time.perf_counter() - start_s
    return 1000 * spent_s / (stop - start)


def measure(store: Store, clips: int) -> dict[str, float]:
    common = [s for s in store.statements() if (s.subject, s.object) == ("person", LABELS[0])]
    return {
        "find by name and read": median_ms(
            lambda n: store.read(store.clips(name=f"clip{n}")[0].id), clips, 200
        ),
        "paths": median_ms(lambda n: store.paths(f"{n:032x}", ["e1"], ["e2"]), clips, 200),
        "statements": median_ms(lambda _: store.statements()),
        "facts like the 20 commonest statements": median_ms(
            lambda _: store.facts_like(common, clip_ids=None, limit=20)
        ),
        "events of one kind": median_ms(lambda _: store.events(kind="rare")),
        "all events": median_ms(lambda _: store.events()),
        "all clips": median_ms(lambda _: store.clips()),
        "rewrite one clip": median_ms(lambda n: store.write([generated(n)]), clips),
    }


def measure_long(store: Store, number: int) -> dict[str, float]:
    graph = generated(number, LONG_FACTS, things=2000)
    some = [statement(fact, graph.labels()) for fact in graph.facts[:3]]
    figures = {
        "write": median_ms(lambda _: store.write([graph]), repeats=1),
        "read": median_ms(lambda _: store.read(graph.clip.id)),
        "outline": median_ms(lambda _: store.outline(graph.clip.id)),
        "subgraph of 3 statements": median_ms(lambda _: store.subgraph(graph.clip.id, some)),
        "paths": median_ms(lambda _: store.paths(graph.clip.id, ["e1"], ["e2"])),
    }
    start_s = time.perf_counter()
    store.remove(graph.clip.id)
    return figures | {"remove": 1000 * (time.perf_counter() - start_s)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--db", required=True, help="an empty store, which this fills")
    parser.add_argument("--clips", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--batch", type=int, default=200, help="clips in one write")
    options = parser.parse_args()
    sizes = sorted(set(options.clips))
    with closing(open_store(options.db)) as store:
        if store.clips():
            parser.error("the store holds clips; give an empty one")
        columns = [
            {"import, per clip": grow(store, start, stop, options.batch)} | measure(store, stop)
            for start, stop in zip([0, *sizes], sizes, strict=False)
        ]
        long = measure_long(store, sizes[-1])
    print("| ms |", " | ".join(f"{size:,} clips" for size in sizes), "|")
    print("|---" * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.1f}" for column in columns), "|")
    for name, ms in long.items():
        print(f"| {name}, one clip of {LONG_FACTS:,} facts {'| ' * len(sizes)}{ms:.0f} |")


if __name__ == "__main__":
    main()
