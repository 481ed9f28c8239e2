"""Write VidSTG's questions, with graphs of its true relations, for bench_questions.py.

    python scripts/vidstg_questions.py DATA/questions/vidstg/val_annotations.json OUT

OUT gets tune.jsonl and test.jsonl, split by video. A video's graph holds every relation that the
file has for it, and a question is asked of the time for which its relation holds. An answer is
right if it names the thing asked for, and nothing that is in no such relation at that time.
VidSTG's authors wrote the questions, and VidOR's labelled the relations.
"""

import hashlib
import json
import sys
from collections import defaultdict
from pathlib import Path

CONVERSES = [{"above", "beneath"}, {"behind", "in_front_of"}]


def related(records, relation):
    """Whatever has a part in the same relation, or its converse, at the same time."""
    predicate = relation["predicate"]
    same = next((pair for pair in CONVERSES if predicate in pair), {predicate})
    return {
        other[end]
        for other in (record["used_relation"] for record in records)
        for end in ("subject_tid", "object_tid")
        if other["predicate"] in same
        and other["begin_fid"] < relation["end_fid"]
        and other["end_fid"] > relation["begin_fid"]
    }


def scene(records):
    first = records[0]
    labels = {thing["tid"]: thing["category"] for thing in first["subject/objects"]}
    ids = {tid: f"{label}_{tid + 1}" for tid, label in labels.items()}
    facts, questions = {}, []

    def name(tid):
        is_one = list(labels.values()).count(labels[tid]) == 1
        return labels[tid].replace("_", " ") if is_one else f"({ids[tid]})"

    for record in records:
        relation = record["used_relation"]
        times = {
            "start_s": relation["begin_fid"] / record["fps"],
            "end_s": relation["end_fid"] / record["fps"],
        }
        facts[str(relation)] = times | {
            "subject": ids[relation["subject_tid"]],
            "predicate": relation["predicate"],
            "object": ids[relation["object_tid"]],
        }
        for question in record["questions"]:
            target = question["target_id"]
            others = ids.keys() - related(records, relation)
            expect = {
                "words": [[name(target)]],
                "not": [
                    f"({ids[tid]})" if "(" in name(tid) else f"the {name(tid)}"
                    for tid in others
                    if not any(
                        x != labels[tid] and x.startswith(labels[tid]) for x in labels.values()
                    )
                ],
            }
            questions.append({"question": question["description"], "expect": expect} | times)
    duration_s = max(first["frame_count"] / first["fps"], *(f["end_s"] for f in facts.values()))
    graph = {
        "clip": {"name": first["vid"], "duration_s": duration_s},
        "entities": [{"id": ids[tid], "label": label} for tid, label in labels.items()],
        "facts": list(facts.values()),
    }
    return {"graph": graph, "questions": questions}


def main(annotations, out):
    by_video, halves = defaultdict(list), defaultdict(str)
    for record in json.loads(annotations.read_bytes()):
        by_video[record["vid"]].append(record)
    for video, records in by_video.items():
        half = ("tune", "test")[hashlib.sha256(video.encode()).digest()[0] % 2]
        halves[half] += json.dumps(scene(records)) + "\n"
    out.mkdir(parents=True, exist_ok=True)
    for half, lines in halves.items():
        (out / f"{half}.jsonl").write_text(lines, "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
