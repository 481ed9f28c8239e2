"""Write question sets and true graphs for `sgraph eval`, from Charades and STAR.

    python scripts/charades_questions.py DATA OUT

DATA holds charades/Charades_v1_{train,test}.csv, Charades_v1_classes.txt and clips.csv, and
star/val_dev.json. OUT gets graphs/VIDEO.json, and SET/tune.jsonl and SET/test.jsonl for each set.
The actions are labelled by the authors of Charades, and STAR's questions are its authors'.
"""

import csv
import hashlib
import json
import random
import re
import tomllib
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import click
from num2words import num2words

from sgraph.graph import Clip, Entity, Fact, Graph

WORDINGS = tomllib.loads(Path(__file__).with_name("rewordings.toml").read_text("utf-8"))
HALVES = ("tune", "test")
GAP_S = 0.5
"""Two actions count as apart only with this much time between them."""
MARGIN_S = 2.0
"""The least by which the right choice beats the others, and the least overlap that counts."""

LINKS = {"on", "off", "up", "at", "in", "into", "onto", "with", "from", "to", "for", "and", "of"}
LINKS |= {"outside", "through"}
FORMS = ("base", "s", "past", "done", "ing")
IRREGULAR = """
    hold holds held held holding, put puts put put putting, take takes took taken taking,
    throw throws threw thrown throwing, sit sits sat sat sitting, eat eats ate eaten eating,
    stand stands stood stood standing, make makes made made making, lie lies lay lain lying,
    drink drinks drank drunk drinking, run runs ran run running, go goes went gone going,
    set sets set set setting, shut shuts shut shut shutting, fling flings flung flung flinging,
    grab grabs grabbed grabbed grabbing
"""
REGULAR = """
    tidy wash close fix open work play talk smile watch snuggle reach laugh walk turn pour awaken
    grasp cook dress sneeze undress touch carry wear lean wipe twist pick clean toss fetch place
    straighten organize chuck rinse munch
"""
# Verbs that no other label implies, so a graph without one clearly does not show it.
DISTINCT_VERBS = ("throwing", "washing", "opening", "closing", "fixing", "drinking_from", "eating")
STAR_TEMPLATES = {
    "object": r"Which object was (?P<v>.+) by the person",
    "verb": r"What did the person do with (?P<o>.+)",
    "while_both": r"What did the person do while they were (?P<a>.+) and (?P<b>.+)",
    "while": r"What did the person do while they were (?P<a>.+)",
    "object_after": r"Which object did the person (?P<v>.+) after they (?P<a>.+)",
    "object_before": r"Which object did the person (?P<v>.+) before they (?P<a>.+)",
    "after": r"What happened after the person (?P<a>.+)",
    "before": r"What happened before the person (?P<a>.+)",
    "verb_after": r"What did the person do to (?P<o>.+) after (?P<a>.+)",
    "verb_before": r"What did the person do to (?P<o>.+) before (?P<a>.+)",
}


def regular_forms(base):
    stem = re.sub(r"(?<=[^aeiou])y$", "i", base)
    past = stem.removesuffix("e") + "ed"
    present = stem + "es" if re.search(r"(i|s|x|ch|sh)$", stem) else base + "s"
    return [base, present, past, past, base.removesuffix("e") + "ing"]


VERBS = [row.split() for row in IRREGULAR.split(",")] + [*map(regular_forms, REGULAR.split())]
CONJUGATIONS = {word: dict(zip(FORMS, row, strict=True)) for row in VERBS for word in row}
CONJUGATIONS["lied"] = CONJUGATIONS["lie"]  # STAR's spelling


class Phrase(NamedTuple):
    """A verb and the words after it, in each tense."""

    base: str
    s: str
    past: str
    done: str
    ing: str


def phrase(text):
    verb, *rest = text.lower().split()
    if verb not in CONJUGATIONS:
        # STAR's states, such as "in front of the door" and "covered by the blanket".
        return Phrase(*(f"{be} {text}" for be in ("be", "is", "was", "been")), text)
    return Phrase(*(" ".join([CONJUGATIONS[verb][form], *rest]) for form in FORMS))


class Label(NamedTuple):
    predicate: str
    object: str | None
    words: str
    """The label as someone would say it: no alternatives between slashes."""


def parse_label(text):
    """A verb and its linking words make the predicate, and what is left names the object."""
    text = text.strip().lower().removeprefix("someone is ")
    text = re.sub(r"(\w+)/(\1)?e?s\b", r"\1", text)
    text = re.sub(r" or something .*| and \w+ing", "", text)
    words = re.sub(r"/\w+", "", text)
    verb, *rest = re.sub(r"( from)? somewhere$| of something$", "", text).split()
    predicate = [verb]
    while rest and (rest[0] in LINKS or rest[0].split("/")[0].endswith("ing")):
        predicate.append(rest.pop(0))
    thing = " ".join(word for word in rest if word not in {"a", "the", "some", "their"})
    return Label("_".join(predicate), thing or None, words.replace(" their ", " the "))


class Action(NamedTuple):
    label: Label
    start_s: float
    end_s: float


class Video(NamedTuple):
    id: str
    duration_s: float
    actions: list[Action]
    description: str


def read_charades(folder):
    lines = (folder / "Charades_v1_classes.txt").read_text("utf-8").splitlines()
    labels = {line[:4]: parse_label(line[5:]) for line in lines}
    things = {label.object for label in labels.values()}
    for code, label in labels.items():
        if label.object and label.object.removesuffix("s") in things:
            labels[code] = label._replace(object=label.object.removesuffix("s"))
    videos = {}
    for part in ("train", "test"):
        for row in read_csv(folder / f"Charades_v1_{part}.csv"):
            length = float(row["length"])
            timed = [action.split() for action in row["actions"].split(";") if action]
            actions = [Action(labels[c], float(a), min(float(b), length)) for c, a, b in timed]
            actions = sorted((a for a in actions if a.end_s > a.start_s), key=lambda a: a[1:])
            said = " ".join(row[key] for key in ("script", "objects", "descriptions")).lower()
            videos[row["id"]] = Video(row["id"], length, actions, said)
    return list(labels.values()), videos


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def graph_of(video):
    things = dict.fromkeys(["person", *filter(None, (a.label.object for a in video.actions))])
    return Graph(
        clip=Clip(name=video.id, duration_s=video.duration_s),
        entities=[Entity(id=f"{thing}_1", label=thing) for thing in things],
        facts=[
            Fact(
                subject="person_1",
                predicate=label.predicate,
                object=label.object and f"{label.object}_1",
                start_s=start_s,
                end_s=end_s,
            )
            for label, start_s, end_s in video.actions
        ],
    )


def half_of(video_id):
    return HALVES[hashlib.sha256(video_id.encode()).digest()[0] % 2]


class Writer:
    """Words the questions on one video, from its half's lists alone."""

    def __init__(self, video_id, seed):
        self.video_id, self.half, self.random = video_id, half_of(video_id), random.Random(seed)

    def template(self, table, kind):
        return self.random.choice(WORDINGS[table][kind][self.half])

    def question(self, kind, **slots):
        return self.template("questions", kind).format(**slots)

    def synonyms(self):
        """A rewriting that gives each word the same replacement throughout one question."""
        table = WORDINGS["synonyms"][self.half]
        chosen = {
            word: self.random.choice(others)
            for word, others in table.items()
            if "/" in word or self.random.random() < 0.5
        }
        pattern = re.compile("|".join(rf"\b{re.escape(word)}\b" for word in table))
        return lambda text: pattern.sub(lambda match: chosen.get(match[0], match[0]), text)

    def multiple_choice(self, kind, text, right, wrong, **more):
        choices = [right, *wrong]
        self.random.shuffle(choices)
        row = {"video": self.video_id, "type": kind, "question": text, "choices": choices}
        return row | {"answer": right} | more


def star_row(record):
    return {
        "id": record["question_id"],
        "video": record["video_id"],
        "type": record["question_id"].split("_")[0],
        "question": record["question"],
        "choices": [choice["choice"] for choice in record["choices"]],
        "answer": record["answer"],
        "start": record["start"],
        "end": record["end"],
    }


def fill(template, name, value):
    return re.sub(r"\b(up|down|away|off) it\b", r"it \1", template.format(**{name: value}))


def reworded(row, writer):
    kind, match = next(
        (kind, match)
        for kind, pattern in STAR_TEMPLATES.items()
        if (match := re.fullmatch(pattern + r"\?", row["question"]))
    )
    swap = writer.synonyms()

    def slot(name, text):
        if name == "o":
            return swap(text)
        if text.split()[0] not in CONJUGATIONS:
            return phrase(swap(text))
        return phrase(swap(phrase(text).base))

    choice_kind = kind.split("_")[0] if kind.startswith(("object", "verb")) else "action"
    template, name = writer.template("choices", choice_kind), choice_kind[0]
    choices = [fill(template, name, slot(name, c.lower().rstrip("."))) for c in row["choices"]]
    return row | {
        "question": writer.question(kind, **{k: slot(k, v) for k, v in match.groupdict().items()}),
        "choices": choices,
        "answer": choices[row["choices"].index(row["answer"])],
    }


def overlap_s(one, other):
    return min(one.end_s, other.end_s) - max(one.start_s, other.start_s)


def length_s(action):
    return action.end_s - action.start_s


def precedes(one, other):
    return one.end_s + GAP_S <= other.start_s


def coincides(one, other):
    return overlap_s(one, other) >= max(MARGIN_S, min(length_s(one), length_s(other)) / 2)


# For each kind: when a choice is clearly right, and clearly wrong, given the action asked about.
RELATIONS = {
    "after": (lambda choice, anchor: precedes(anchor, choice), precedes),
    "before": (precedes, lambda choice, anchor: precedes(anchor, choice)),
    "while": (coincides, lambda choice, anchor: overlap_s(choice, anchor) <= -GAP_S),
}
# For each kind: when one choice clearly beats another.
CONTESTS = {
    "first": lambda a, b: a.start_s + MARGIN_S <= b.start_s and a.end_s <= b.end_s,
    "last": lambda a, b: a.start_s >= b.start_s + MARGIN_S and a.end_s >= b.end_s,
    "longest": lambda a, b: length_s(a) >= max(length_s(b) + MARGIN_S, 1.25 * length_s(b)),
}


def occurrences(video):
    """Each label's actions, but not of labels that another one here could be mistaken for."""
    found = defaultdict(list)
    for action in video.actions:
        found[action.label].append(action)
    gist = {label: (phrase(label.words).base.split()[0], label.object) for label in found}
    counts = Counter(gist.values())
    return {label: actions for label, actions in found.items() if counts[gist[label]] == 1}


def order_questions(once, writer):
    def ask(kind, options):
        options = [option for option in options if len(option[2]) >= 3]
        # Few videos have enough actions apart for before and after, so those give several.
        wanted = 4 if kind in ("before", "after") else 1
        for anchor, right, wrong in writer.random.sample(options, min(wanted, len(options))):
            template = writer.template("choices", "action")
            actions = [right, *writer.random.sample(wrong, 3)]
            choices = [template.format(a=phrase(action.label.words)) for action in actions]
            text = writer.question(kind, a=phrase(anchor.label.words))
            yield writer.multiple_choice(kind, text, choices[0], choices[1:])

    for kind, (is_right, is_wrong) in RELATIONS.items():
        pairs = [(a, b) for a in once for b in once if a != b and is_right(b, a)]
        yield from ask(kind, [(a, b, [c for c in once if is_wrong(c, a)]) for a, b in pairs])
    for kind, beats in CONTESTS.items():
        yield from ask(kind, [(a, a, [b for b in once if beats(a, b)]) for a in once])


def number_question(kind, label, right, candidates, apart, writer):
    numbers = [right]
    for number in writer.random.sample(candidates, len(candidates)):
        if len(numbers) < 4 and all(abs(number - other) >= apart for other in numbers):
            numbers.append(number)
    if len(numbers) == 4:
        template = writer.template("choices", kind)
        choices = [
            template.format(
                digits=n,
                word=num2words(n),
                times={1: "once", 2: "twice"}.get(n, f"{num2words(n)} times"),
                clock=f"{n // 60}:{n % 60:02}",
            )
            for n in numbers
        ]
        text = writer.question(kind, a=phrase(label.words))
        yield writer.multiple_choice(kind, text, choices[0], choices[1:])


def time_questions(video, writer):
    found = occurrences(video)
    once = [actions[0] for actions in found.values() if len(actions) == 1]
    yield from order_questions(once, writer)
    apart = [a for a in found.values() if all(precedes(*pair) for pair in pairwise(a))]
    repeated = [actions for actions in apart if len(actions) > 1]
    # Most actions happen once, and a set of those would reward always saying "once".
    if counted := repeated or (apart if writer.random.random() < 0.15 else []):
        actions = writer.random.choice(counted)
        yield from number_question("count", actions[0].label, len(actions), range(1, 6), 1, writer)
    seconds = range(1, int(video.duration_s))
    for kind, measure in (("duration", length_s), ("when", lambda action: action.start_s)):
        if usable := [action for action in once if measure(action) >= MARGIN_S]:
            action = writer.random.choice(usable)
            yield from number_question(
                kind, action.label, round(measure(action)), seconds, 4, writer
            )


def open_row(kind, key, writer):
    if kind == "object":
        text = writer.question("open_object", v=phrase(key.replace("_", " ")))
    else:
        text = writer.question("open_verb", o="the " + writer.random.choice(key.split("/")))
    return {"video": writer.video_id, "type": kind, "question": text}


def present_questions(video, writer):
    labels = [action.label for action in video.actions if action.label.object]
    verbs = {label.predicate for label in labels} & {*DISTINCT_VERBS, "holding", "taking"}
    if verbs:
        verb = writer.random.choice(sorted(verbs))
        things = {label.object for label in labels if label.predicate == verb}
        answers = sorted({name for thing in things for name in (thing, *thing.split("/"))})
        yield open_row("object", verb, writer) | {"answers": answers}
    if labels:
        thing = writer.random.choice(labels).object
        done = [label for label in labels if label.object == thing]
        answers = {label.predicate.replace("_", " ") for label in done}
        answers |= {f"{answer} {thing}" for answer in answers} | {label.words for label in done}
        yield open_row("verb", thing, writer) | {"answers": sorted(answers)}


def absent_questions(video, labels, writer):
    """About what neither the timed actions nor Charades' written descriptions mention."""
    said = " ".join([video.description, *(action.label.words for action in video.actions)])
    shown = {action.label.object for action in video.actions}
    verbs = [v for v in DISTINCT_VERBS if not any(w in said for w in phrase(v.split("_")[0]))]
    things = {label.object for label in labels if label.predicate == "holding"} - shown
    things = sorted(t for t in things if not any(name in said for name in t.split("/")))
    for kind, keys in (("object", verbs), ("verb", things)):
        if keys:
            yield open_row(kind, writer.random.choice(keys), writer) | {"answer": "not seen"}


def local_star(rows, clip):
    start_s, end_s = float(clip["start_s"]), float(clip["end_s"])
    for row in rows:
        if row["video"] == clip["video_id"] and start_s <= row["start"] and row["end"] <= end_s:
            times = {key: round(row[key] - start_s, 2) for key in ("start", "end")}
            yield row | times | {"video": Path(clip["file"]).stem}


def shown_actions(video, clip):
    """The actions that a clip of the video shows for long enough, in the clip's own time."""
    offset_s, duration_s = float(clip["start_s"]), float(clip["duration_s"])
    shifted = [
        a._replace(start_s=max(a.start_s - offset_s, 0), end_s=min(a.end_s - offset_s, duration_s))
        for a in video.actions
    ]
    return [action for action in shifted if length_s(action) >= MARGIN_S]


def absent_labels(video, labels):
    present = {action.label.words for action in video.actions}
    return [label for label in labels if label.words not in present]


def happens_questions(video, clip, labels, writer):
    absent = sorted({label.words for label in absent_labels(video, labels)})
    for action in shown_actions(video, clip):
        yield writer.multiple_choice(
            "happens",
            "Which of these happens?",
            action.label.words.capitalize(),
            [words.capitalize() for words in writer.random.sample(absent, 3)],
            video=Path(clip["file"]).stem,
            start=round(action.start_s, 2),
            end=round(action.end_s, 2),
        )


def question_sets(star, labels, videos, clips, seed):
    """Yields the set's name, the id of the Charades video, and questions on it."""
    for row in star:
        if row["type"] in ("Interaction", "Sequence"):
            yield "star", row["video"], [row]
            writer = Writer(row["video"], f"{seed} {row['id']}")
            yield "star_reworded", row["video"], [reworded(row, writer)]
    for video_id in sorted({row["video"] for row in star}):
        video, writer = videos[video_id], Writer(video_id, f"{seed} {video_id}")
        yield "time", video_id, time_questions(video, writer)
        yield "open_present", video_id, present_questions(video, writer)
        yield "open_absent", video_id, absent_questions(video, labels, writer)
    for clip in clips:
        video = videos[clip["video_id"]]
        writer = Writer(video.id, f"{seed} {clip['file']}")
        yield "local_star", video.id, local_star(star, clip)
        yield "happens", video.id, happens_questions(video, clip, labels, writer)


def write_sets(sets, out):
    files = defaultdict(dict)
    for name, video_id, rows in sets:
        written = files[name, half_of(video_id)]
        for row in rows:
            row = {"id": f"{name}_{row['video']}_{len(written)}"} | row
            written.setdefault(row["id"], row)
    for (name, half), rows in sorted(files.items()):
        (out / name).mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(row) + "\n" for row in rows.values())
        (out / name / f"{half}.jsonl").write_text(lines, "utf-8")
        click.echo(f"{name}/{half}.jsonl: {len(rows)} questions")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=0, show_default=True)
def main(data, out, seed):
    labels, videos = read_charades(data / "charades")
    star = [star_row(record) for record in json.loads((data / "star/val_dev.json").read_bytes())]
    (out / "graphs").mkdir(parents=True, exist_ok=True)
    for video_id in {row["video"] for row in star}:
        text = graph_of(videos[video_id]).model_dump_json(exclude_unset=True)
        (out / "graphs" / f"{video_id}.json").write_text(text, "utf-8")
    clips = read_csv(data / "charades/clips.csv")
    write_sets(question_sets(star, labels, videos, clips, seed), out)


if __name__ == "__main__":
    main()
