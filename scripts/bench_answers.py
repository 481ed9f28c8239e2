"""Time `ask`: the graph against frames on real clips, and a busy hour against six minutes.

    python scripts/bench_answers.py [--db STORE] VIDEO...

Each time is a median. "Loaded" is from Python, and "command" is a whole process. Text
encoders remember their vectors, so a loaded time is that of a question asked of many clips.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from sgraph import Clip, Corpus, Entity, Fact, Graph

QUESTIONS = (
    ("What is the person doing at the end?", []),
    ("Did anyone fall?", []),
    ("What is the person holding?", ["A cup.", "A book.", "A towel.", "A phone."]),
    # Facts seldom state any of these, so the keyframes are weighed.
    ("What is the weather like?", ["Snowy.", "Foggy.", "Stormy.", "Sunny."]),
)
STREET_QUESTIONS = (
    "When did the dog bark?",
    "Did anyone fall?",
    "What was the person in the yellow coat holding?",
    "What happened at 3:00?",
    "How many cars are there?",
    "What happened?",
)


def street(minutes):
    """A person or a car comes every second and stays for ten, among 33 facts a second."""
    rng, entities, facts = random.Random(0), [Entity(id="dog", label="dog")], []

    def add(subject, predicate, target, start_s, end_s):
        times = {"start_s": start_s, "end_s": end_s, "confidence": 0.8}
        facts.append(Fact(subject=subject, predicate=predicate, object=target, **times))

    for second in range(minutes * 60):
        label, own = rng.choice(["person", "car"]), f"e{second}"
        looks = {"clothing": "grey coat"} if label == "person" else {"colour": "grey"}
        entities.append(Entity(id=own, label=label, attributes=looks))
        for predicate in ("present", "moving", "walking" if label == "person" else "stopped"):
            add(own, predicate, None, second, second + 10)
        add(own, "enters", None, second, second)
        add(own, "leaves", None, second + 10, second + 10)
        for _ in range(28 if second > 10 else 0):
            start_s, other = second + rng.uniform(0, 8), f"e{second - rng.randint(1, 9)}"
            add(own, rng.choice(["near", "approaching"]), other, start_s, start_s + 0.2)
    entities.append(Entity(id="walker", label="person", attributes={"clothing": "yellow coat"}))
    entities.append(Entity(id="bag", label="bag"))
    add("walker", "holding", "bag", 100, 110)
    add("dog", "barking", None, 200, 203)
    clip = Clip(name=f"street{minutes}", duration_s=minutes * 60 + 10)
    return Graph(clip=clip, entities=entities, facts=facts)


def median_s(call, arguments):
    def timed(argument):
        started = time.perf_counter()
        call(argument)
        return time.perf_counter() - started

    return statistics.median(map(timed, arguments))


def both_s(corpus, db, clips, text, choices=(), mode="auto"):
    """Loaded, and as a command."""
    corpus.ask(clips[0], "Who is holding a ladder?", ["a man", "a dog"], mode=mode)
    options = [f"--mode={mode}", *(f"--choice={choice}" for choice in choices)]
    command = [sys.executable, "-m", "sgraph", "ask", "--db", db, *options]
    return (
        median_s(lambda clip: corpus.ask(clip, text, choices, mode=mode), clips),
        median_s(lambda clip: subprocess.check_output([*command, clip, text]), clips[:3]),
    )


@click.command(help=__doc__)
@click.argument("videos", nargs=-1, type=click.Path(exists=True))
@click.option("--db", help="A store to keep the ingested clips in. Default: a throwaway one.")
def main(videos, db):
    with tempfile.TemporaryDirectory() as folder:
        with Corpus(db := db or f"{folder}/clips") as corpus:
            clips = [corpus.clip(video, ingest_with="auto").id for video in videos]
            for text, choices in QUESTIONS if clips else ():
                graph, direct = (
                    both_s(corpus, db, clips, text, choices, m) for m in ("graph", "direct")
                )
                for how, ours_s, theirs_s in zip(("loaded", "command"), graph, direct, strict=True):
                    ratio = f"{theirs_s / ours_s:.0f} times"
                    click.echo(f"{text} {how}: {ours_s:.3f} s, direct {theirs_s:.2f} s, {ratio}")
        with Corpus(db := f"{folder}/streets") as corpus:
            for minutes in (6, 60):
                Path(folder, "street.json").write_text(street(minutes).model_dump_json())
                corpus.import_graphs(Path(folder, "street.json"))
            for text in STREET_QUESTIONS:
                short, long = (both_s(corpus, db, [f"street{m}"] * 3, text) for m in (6, 60))
                for how, short_s, long_s in zip(("loaded", "command"), short, long, strict=True):
                    ratio = f"{long_s / short_s:.1f} times"
                    click.echo(f"{text} {how}: {short_s:.3f} s, an hour {long_s:.3f} s, {ratio}")


if __name__ == "__main__":
    main()
