"""Write more questions for `sgraph eval` on the clips that are at hand, from their labels.

    python scripts/footage_questions.py DATA OUT

DATA is as for charades_questions.py, with falls/*/labels.csv besides. OUT gets SET/tune.jsonl and
SET/test.jsonl for the sets `actions` and `falls`. The labels are those of the data sets' authors.
"""

from pathlib import Path

import click
from charades_questions import (
    Writer,
    absent_labels,
    fill,
    phrase,
    precedes,
    read_charades,
    read_csv,
    shown_actions,
    write_sets,
)

# The labelled onset of a fall may be this late.
ONSET_S = 0.5
STEP_S = 1.5


def verb_of(label):
    """ "Sit at" of "sitting at a table". None where the label is more than a verb and a thing."""
    if label.object is None or "/" in label.predicate or "something " in label.words:
        return None
    verb = label.predicate.replace("_", " ")
    return phrase({"putting": "putting down"}.get(verb, verb))


def action_questions(video, clip, labels, writer):
    """Every wrong choice is a Charades action that is labelled nowhere in the video."""
    shown, absent = shown_actions(video, clip), absent_labels(video, labels)
    others = [phrase(other.words) for other in absent]

    def ask(kind, slots, style, right, wrong, *actions):
        wrong = sorted(set(wrong) - {right})
        if len(wrong) >= 3:
            template = writer.template("choices", style)
            said = [fill(template, style[0], c) for c in (right, *writer.random.sample(wrong, 3))]
            yield writer.multiple_choice(
                kind,
                writer.question(kind, **slots),
                said[0],
                said[1:],
                video=Path(clip["file"]).stem,
                start=round(min(action.start_s for action in actions), 2),
                end=round(max(action.end_s for action in actions), 2),
            )

    for action in shown:
        label = action.label
        if verb := verb_of(label):
            thing = f"the {label.object}"
            things = [f"the {other.object}" for other in absent if verb_of(other) == verb]
            yield from ask("object", {"v": verb}, "object", thing, things, action)
            # Whatever is taken or thrown is also held, labelled or not.
            verbs = {verb_of(other) for other in absent if other.object == label.object}
            if verb.base != "hold":
                verbs -= {None, phrase("holding")}
                yield from ask("verb", {"o": thing}, "verb", verb, verbs, action)
        for kind, anchors in (
            ("after", [other for other in shown if precedes(other, action)]),
            ("before", [other for other in shown if precedes(action, other)]),
        ):
            if anchors := [anchor for anchor in anchors if anchor.label != label]:
                anchor = writer.random.choice(anchors)
                slots = {"a": phrase(anchor.label.words)}
                yield from ask(kind, slots, "action", phrase(label.words), others, action, anchor)


def fall_questions(row, writer):
    """Whether someone falls, of the clip and of its part before the fall, and when."""
    onset_s = float(row["start_s"]) if row["event"] == "fall" else None

    def whether(right, **window):
        text = writer.question("whether_fall")
        return writer.multiple_choice("whether", text, right, {"Yes", "No"} - {right}, **window)

    yield whether("No" if onset_s is None else "Yes")
    if onset_s is not None and onset_s - ONSET_S >= 1:
        yield whether("No", start=0, end=round(onset_s - ONSET_S, 2))
        earlier = writer.random.randint(0, min(3, int(onset_s / STEP_S)))
        times = [f"at {onset_s + (i - earlier) * STEP_S:.1f} seconds" for i in range(4)]
        right = times.pop(earlier)
        yield writer.multiple_choice("when", writer.question("when_fall"), right, times)


def question_sets(data, seed):
    labels, videos = read_charades(data / "charades")
    for clip in read_csv(data / "charades/clips.csv"):
        video = videos[clip["video_id"]]
        writer = Writer(video.id, f"{seed} {clip['file']}")
        yield "actions", video.id, action_questions(video, clip, labels, writer)
    for path in sorted(data.glob("falls/*/labels.csv")):
        for row in read_csv(path):
            if row["event"] == "fall" and not row["start_s"]:
                continue
            name = Path(row["file"]).stem
            yield "falls", name, fall_questions(row, Writer(name, f"{seed} {name}"))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=0, show_default=True)
def main(data, out, seed):
    write_sets(question_sets(data, seed), out)


if __name__ == "__main__":
    main()
