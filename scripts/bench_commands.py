"""Time each command from Python and the CLI as a corpus grows. Prints a Markdown table.

    python scripts/bench_commands.py --db EMPTY_STORE [--clips 1000 10000]

Clips are generated, with 100 facts each. A CLI time is a whole process, start-up included.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_store import generated

from sgraph import Corpus

QUESTION = "What did the person do first?"
COUNT = "MATCH (c:Clip) RETURN count(c) AS n"
COMMANDS = {
    "show": (lambda corpus, clip: corpus.show(clip), ["show", "clip7"]),
    "ask": (lambda corpus, clip: corpus.ask(clip, QUESTION), ["ask", "clip7", QUESTION]),
    "why": (lambda corpus, clip: corpus.why(clip), ["why", "clip7"]),
    "path": (lambda corpus, clip: corpus.path(clip, "e1", "e2"), ["path", "clip7", "e1", "e2"]),
    "export": (lambda corpus, clip: corpus.export(clip), ["export", "clip7"]),
    "clips": (lambda corpus, _: corpus.clips(), ["clips"]),
    "events": (lambda corpus, _: corpus.events(), ["events"]),
    "search": (lambda corpus, _: corpus.search("person by thing7"), ["search", "person by thing7"]),
    "cypher": (lambda corpus, _: corpus.cypher(COUNT), ["cypher", COUNT]),
}


def seconds(call, *arguments, **options):
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def grow(corpus, first, stop):
    with tempfile.TemporaryDirectory() as folder:
        for number in range(first, stop):
            Path(folder, f"{number}.json").write_text(generated(number).model_dump_json())
        return seconds(corpus.import_graphs, folder) / (stop - first)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", required=True)
    parser.add_argument("--clips", type=int, nargs="+", default=[1000, 10000])
    parser.add_argument("--no-cli", action="store_true")
    arguments = parser.parse_args()
    rows = {name: [] for name in ("import, a clip", *COMMANDS)}
    with Corpus(arguments.db) as corpus:
        for first, stop in zip([0, *arguments.clips], arguments.clips, strict=False):
            rows["import, a clip"] += [f"{grow(corpus, first, stop) * 1000:.1f}", ""]
            for name, (call, words) in COMMANDS.items():
                repeats = 15 if "clip7" in words else 2
                times = [seconds(call, corpus, f"clip{n}") for n in range(repeats + 1)][1:]
                command = [sys.executable, "-m", "sgraph", "--db", arguments.db, *words]
                cli_s = (
                    None
                    if arguments.no_cli
                    else seconds(subprocess.run, command, capture_output=True, check=True)
                )
                rows[name] += [
                    f"{statistics.median(times) * 1000:.0f}",
                    f"{cli_s * 1000:.0f}" if cli_s else "",
                ]
    heads = [f"{how}, {count:,}" for count in arguments.clips for how in ("Python", "CLI")]
    print("| ms |", " | ".join(heads), "|\n" + "|---" * (1 + len(heads)) + "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")
