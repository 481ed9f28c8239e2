"""Write five-choice questions on web clips, for `sgraph eval`.

    python scripts/web_questions.py DATA OUT

DATA/msrvtt holds clips and msrvtt_mc_test.jsonl, and DATA/kinetics a folder of clips for each
action. Each set is split into tune.jsonl and test.jsonl: MSR-VTT by clip, and Kinetics by action.
"""

import argparse
import json
import random
import zlib
from pathlib import Path

WINDOW = {"start": 0, "end": 8}
WRONG_CHOICES = 4


def half_of(name):
    """By a hash, so that a clip stays in its half whichever other clips are there."""
    return "tune" if zlib.crc32(name.encode()) % 2 else "test"


def msrvtt(folder):
    for line in (folder / "msrvtt_mc_test.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        if (folder / f"{row['clip_name']}.mp4").is_file():
            answer = row["options"][int(row["answer"])]
            asked = row["clip_name"], "Which caption fits the video?", row["options"], answer
            yield half_of(row["clip_name"]), asked


def kinetics(folder):
    """Wrong choices come from both halves, or similar actions would seldom meet."""
    folders = sorted(path for path in folder.iterdir() if path.is_dir())
    actions = [path.name.replace("_", " ") for path in folders]
    for index, (path, action) in enumerate(zip(folders, actions, strict=True)):
        for video in sorted(path.glob("*.mp4")):
            rng = random.Random(video.stem)
            choices = [action, *rng.sample([a for a in actions if a != action], WRONG_CHOICES)]
            rng.shuffle(choices)
            yield ("tune", "test")[index % 2], (video.stem, "What is being done?", choices, action)


def write(name, questions, out):
    halves = {"tune": [], "test": []}
    for half, (video, question, choices, answer) in questions:
        row = {"id": f"{name}_{video}", "video": video, "type": name, "question": question}
        halves[half].append(json.dumps(row | {"choices": choices, "answer": answer} | WINDOW))
    (out / name).mkdir(parents=True, exist_ok=True)
    for half, lines in halves.items():
        (out / name / f"{half}.jsonl").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        print(f"{name}/{half}.jsonl: {len(lines)} questions")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    for source in (msrvtt, kinetics):
        write(source.__name__, source(arguments.data / source.__name__), arguments.out)
