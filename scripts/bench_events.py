"""Falls, collisions and `why`, at default settings.

    python scripts/bench_events.py DATA --db STORE

DATA holds falls/gmdcsa, falls/urfall and collisions, each with a labels.csv, and charades/trimmed.
Clips are split into a tuning and a scoring half by a hash of the name.
"""

import argparse
import csv
import hashlib
import random
import statistics
from pathlib import Path

from scipy.stats import binomtest

from sgraph import Corpus, Graph
from sgraph.corpus.rules import with_events
from sgraph.events.rules import load_rules
from sgraph.events.why import explain

HALVES = ("tune", "test")
THINGS = "liquid cable toy box towel shoe ice marbles skateboard newspaper leash peel".split()


def half(path):
    return HALVES[hashlib.sha256(path.stem.encode()).digest()[0] % 2]


def rate(hits):
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)} ({statistics.fmean(hits):.0%}, {low:.0%} to {high:.0%})"


def labelled(folder):
    with (folder / "labels.csv").open(newline="") as file:
        return {folder / row["file"]: row for row in csv.DictReader(file)}


def events_of(corpus, paths, kind):
    outcomes = corpus.ingest(paths)
    if failed := [outcome.error for outcome in outcomes if outcome.error]:
        raise SystemExit("\n".join(failed))
    return {Path(o.path): corpus.events(kind, clip=o.clip) for o in outcomes}


def falls(corpus, data):
    labels = labelled(data / "falls/gmdcsa") | labelled(data / "falls/urfall")
    labels |= {
        path: {"event": "none"} for path in sorted((data / "charades/trimmed").glob("*.mp4"))
    }
    found = events_of(corpus, list(labels), "fall")
    for halves in (HALVES[:1], HALVES[1:], HALVES):
        paths = [path for path in labels if half(path) in halves]
        real = [path for path in paths if labels[path]["event"] == "fall"]
        errors_s = [
            abs(found[p][0].start_s - float(labels[p]["start_s"])) for p in real if found[p]
        ]
        print(
            f"falls, {'+'.join(halves)}: found {rate([bool(found[p]) for p in real])};",
            f"false alarms {rate([bool(found[p]) for p in paths if p not in real])};",
            f"median onset error {statistics.median(errors_s):.2f} s",
        )


def collisions(corpus, data):
    labels = labelled(data / "collisions")
    found = events_of(corpus, list(labels), "collision")
    for halves in (HALVES[:1], HALVES[1:], HALVES):
        paths = [path for path in labels if half(path) in halves]
        hits = [bool(found[p]) for p in paths if labels[p]["event"] == "collision"]
        quiet = [not found[p] for p in paths if labels[p]["event"] != "collision"]
        mean = (statistics.fmean(hits) + statistics.fmean(quiet)) / 2
        print(
            f"collisions, {'+'.join(halves)}: hits {rate(hits)};",
            f"rejections {rate(quiet)}; mean {mean:.1%}",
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
    parser.add_argument("--only", choices=["falls", "collisions", "why"])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with Corpus(arguments.db) as opened:
        if arguments.only in (None, "falls"):
            falls(opened, arguments.data)
        if arguments.only in (None, "collisions"):
            collisions(opened, arguments.data)
    if arguments.only in (None, "why"):
        why(1000, arguments.seed)
