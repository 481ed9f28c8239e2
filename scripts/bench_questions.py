"""Mark open answers to natural questions, on true graphs or on ingested footage.

    python scripts/bench_questions.py scripts/questions/scenes.jsonl
    python scripts/bench_questions.py scripts/questions/footage.jsonl --data DATA --db STORE

Each line of a set is a scene: a `graph`, or a `video` under DATA, and its `questions`. What a
question `expect`s is one of `says` (yes or no), `count`, `seconds`, `at` (a span of the clip),
`words` (one of each list, and none of `not`) and `unknown`.
"""

import json
import re
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import click

from sgraph import Corpus
from sgraph.evaluate.measures import rate
from sgraph.language.amounts import numbers, seconds


def named_time_s(text, clip):
    """The first time in an answer, in seconds from the clip's start."""
    stamp = re.search(r"\d+(?::\d\d)+(?:\.\d+)?", text)
    if stamp and clip.recorded_at and re.fullmatch(r"\d\d:\d\d:\d\d", stamp[0]):
        moment = datetime.strptime(stamp[0], "%H:%M:%S").time()
        since = (
            datetime.combine(clip.recorded_at, moment, clip.recorded_at.tzinfo) - clip.recorded_at
        )
        return since.total_seconds() % 86_400
    return next(iter(seconds(text)), None)


def is_right(text, expect, clip):
    def has(word):
        start = r"(?<![a-z])" if word[0].isalpha() else ""
        return re.search(start + re.escape(word.lower()), text) is not None

    match expect:
        case {"says": word}:
            return re.match(rf"{word}\b", text) is not None
        case {"count": count}:
            return numbers(text)[:1] == [count]
        case {"seconds": length_s}:
            return any(abs(s - length_s) <= max(1, length_s / 20) for s in seconds(text)[:1])
        case {"at": [start_s, end_s]}:
            time_s = named_time_s(text, clip)
            return time_s is not None and start_s - 1 <= time_s <= end_s + 1
        case {"words": groups}:
            return all(any(map(has, group)) for group in groups) and not any(
                map(has, expect.get("not", ()))
            )
    return False


def mark(answer, expect, clip):
    if answer is None:
        return "right" if "unknown" in expect else "declined"
    return "right" if is_right(answer.lower(), expect, clip) else "wrong"


def report(marks):
    for name in ("right", "declined", "wrong"):
        found = rate(each == name for each in marks.elements())
        interval = f"{found.low:.0%} to {found.high:.0%}"
        click.echo(f"{name}: {found.count} of {found.total}, {found.value:.1%} ({interval})")


def stored(corpus, scene, data, folder):
    if "video" in scene:
        return corpus.clip(data / scene["video"], ingest_with="auto")
    path = Path(folder, "graph.json")
    path.write_text(json.dumps(scene["graph"]), "utf-8")
    (outcome,) = corpus.import_graphs(path)
    return corpus.clip(outcome.clip)


@click.command(help=__doc__)
@click.argument("scenes", type=click.File(encoding="utf-8"))
@click.option("--data", type=click.Path(path_type=Path), default=".")
@click.option("--db", help="A store to keep ingested clips in. Default: a throwaway one.")
@click.option("--mode", help="Default: that of `sgraph ask`.")
@click.option("--failures", is_flag=True, help="List them. A set that is studied is spent.")
def main(scenes, data, db, mode, failures):
    marks = Counter()
    with tempfile.TemporaryDirectory() as folder, Corpus(db or Path(folder, "store")) as corpus:
        for scene in map(json.loads, scenes):
            clip = stored(corpus, scene, data, folder)
            for item in scene["questions"]:
                options = {key: item[key] for key in ("start_s", "end_s") if key in item}
                options |= {"mode": mode} if mode else {}
                answer = corpus.ask(clip.id, item["question"], **options)
                marks[result := mark(answer.answer, item["expect"], clip)] += 1
                if failures and result != "right":
                    click.echo(f"{result} {clip.name}: {item['question']} {item['expect']}")
                    click.echo(f"    {answer.read_as} -> {answer.answer or answer.reason}")
    report(marks)


if __name__ == "__main__":
    main()
