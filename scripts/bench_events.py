"""Falls and `why`, at default settings.

    python scripts/bench_events.py DATA --db STORE [--scenes fit]

DATA holds folders under falls, each with a labels.csv, and charades/trimmed and ordinary, in which
nobody falls. Ingest was studied and fitted on the `fit` scenes, and not on the `held_out` ones.
"""

import argparse
import csv
import random
import statistics
from pathlib import Path

from scipy.stats import binomtest

from sgraph import Corpus, Graph
from sgraph.corpus.rules import with_events
from sgraph.events.rules import load_rules
from sgraph.events.why import explain

# Le2i's two sets are of one room from two places.
SCENES = {
    "fit": ("falls/gmdcsa/*.mp4", "falls/urfall/*.mp4", "falls/le2i/coffee_room_01_*.mp4"),
    "held_out": (
        "falls/le2i/coffee_room_02_*.mp4",
        "falls/mixed/*.mp4",
        "charades/trimmed/[EKN9]*.mp4",
        "charades/trimmed/3CLVI*.mp4",
        "charades/trimmed/L9ANI*.mp4",
        "charades/trimmed/M6ERH*.mp4",
        "ordinary/shop_*.mp4",
        "ordinary/intel_one*.mp4",
    ),
}
THINGS = "liquid cable toy box towel shoe ice marbles skateboard newspaper leash peel".split()


def rate(hits):
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)} ({statistics.fmean(hits):.0%}, {low:.0%} to {high:.0%})"


def falls(corpus, data, scenes):
    labels = {}
    for table in data.glob("falls/*/labels.csv"):
        with table.open(newline="") as file:
            labels |= {table.parent / row["file"]: row for row in csv.DictReader(file)}
    hits, alarms, errors_s = [], [], []
    for path in (path for pattern in SCENES[scenes] for path in sorted(data.glob(pattern))):
        (outcome,) = corpus.ingest(path)
        if outcome.error:
            raise SystemExit(outcome.error)
        found, label = corpus.events("fall", clip=outcome.clip), labels.get(path, {})
        is_real = label.get("event") == "fall"
        (hits if is_real else alarms).append(bool(found))
        if bool(found) != is_real:
            print("missed" if is_real else "false alarm", path.name, flush=True)
        elif found and label["start_s"]:
            errors_s.append(abs(found[0].start_s - float(label["start_s"])))
    print(
        f"falls found {rate(hits)}; false alarms {rate(alarms)};",
        f"median onset error {statistics.median(errors_s):.2f} s",
    )


def planted(rng):
    """A fall, a hazard that appeared before it, and facts that are old, gone, apart or later."""
    fall_s = rng.uniform(30, 600)
    end_s, since_s = fall_s + 20, rng.uniform(5, fall_s - 3)
    hazard, *others = rng.sample(THINGS, 7)
    facts = [
        ("person", "walking", None, 0, fall_s),
        ("person", "lying", None, fall_s + 0.5, end_s),
        (hazard, "on", "floor", since_s, end_s),
        ("person", "walking on", "floor", 0, fall_s),
        (others[0], "on", "floor", 0, end_s),
        (others[1], "on", "floor", 2, rng.uniform(3, fall_s - 10)),
        (others[2], "on", "table", rng.uniform(5, fall_s - 1), end_s),
        (others[3], "on", "floor", fall_s + 5, end_s),
        ("person", "holding", others[4], rng.uniform(0, fall_s - 1), fall_s),
        ("person", "near", "table", fall_s - rng.uniform(1, 20), fall_s - rng.uniform(0, 1)),
        ("person", "looking at", others[5], fall_s - 3, fall_s),
    ]
    if rng.random() < 0.5:
        facts.append(("person", "stepping on", hazard, fall_s - 1, fall_s))
    keys = ("subject", "predicate", "object", "start_s", "end_s")
    return hazard, Graph.model_validate(
        {
            "clip": {"name": "planted", "duration_s": end_s},
            "entities": [
                {"id": n, "label": n} for n in ("person", "floor", "table", hazard, *others)
            ],
            "facts": [
                dict(zip(keys, f, strict=True), confidence=rng.uniform(0.6, 1)) for f in facts
            ],
        }
    )


def why(count, seed):
    rng, rules, hits = random.Random(seed), load_rules(), []
    for _ in range(count):
        hazard, graph = planted(rng)
        graph = with_events(graph, rules)
        chain = explain(graph, next(e for e in graph.events if e.kind == "fall")).chains[0]
        hits.append(any(hazard in (fact.subject, fact.object) for fact in chain.facts))
    print(f"planted hazard in the first chain: {rate(hits)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--db", required=True, help="a store for this benchmark; reruns reuse it")
    parser.add_argument("--scenes", choices=SCENES, default="held_out")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with Corpus(arguments.db) as opened:
        falls(opened, arguments.data, arguments.scenes)
    why(1000, arguments.seed)
