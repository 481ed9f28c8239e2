"""Question files: STAR, NExT-QA, VQA v2, and the user's own CSV or JSON Lines."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sgraph.answer.types import Question
from sgraph.errors import FormatError
from sgraph.evaluate.choices import (
    CHOICE_KEY,
    CHOICES_KEYS,
    AnswersAs,
    Marked,
    read_choices,
    read_list,
    right_choices,
)
from sgraph.evaluate.items import Item
from sgraph.evaluate.records import QUESTION_KEYS, Record, read_records
from sgraph.evaluate.situations import Classes, situation_graph
from sgraph.graph import Window

log = logging.getLogger(__name__)

VQA_ANNOTATORS = 10
_ID = ("question_id", "qid", "id")
_VIDEO: tuple[str, ...] = ("video", "video_id", "video_name", "video_file", "video_path", "clip")
_VIDEO += ("clip_id", "image_id", "image", "file", "filename", "file_name", "path")
_TYPE = ("type", "answer_type", "question_type", "category")
_ANSWER: tuple[str, ...] = ("answer", "multiple_choice_answer", "correct_answer", "correct")
_ANSWER += ("correct_choice", "correct_option", "answer_index", "answer_idx")
_ANSWER += ("ground_truth", "gold", "label")
_START = ("start", "start_s", "start_time", "start_sec", "start_seconds", "from")
_END = ("end", "end_s", "end_time", "end_sec", "end_seconds", "to")
_KNOWN = {*QUESTION_KEYS, *CHOICES_KEYS, *_ID, *_VIDEO, *_TYPE, *_ANSWER, *_START, *_END}
_KNOWN |= {"answers", "situations", "question_program", "frame_count", "width", "height"}
_STAR_ID = re.compile(r"([A-Za-z]+)_T\d+_\d+")
_TIME = re.compile(r"((?:\d{1,6}:){0,2})(\d*\.?\d+(?:e[-+]?\d+)?|\d+,(?!\d{3}\b)\d+) ?(?:s|sec)?")


def read_questions(
    path: Path,
    *,
    answers_as: AnswersAs | None = None,
    annotations: Path | None = None,
    classes: Classes | None = None,
) -> list[Item]:
    """With `classes`, each question gets the graph of its STAR situations."""
    records = read_records(path)
    if not records:
        raise FormatError(f"{path.name} holds no questions; add some")
    if annotations := annotations or _annotations_beside(path):
        records = _annotated(records, annotations)
    keys = {key for record in records for key in record.fields} - _KNOWN
    if unused := sorted(key for key in keys if key and not CHOICE_KEY.fullmatch(key)):
        log.warning("%s: ignoring %.200s", path.name, ", ".join(unused))
    ids = _ids(records)
    items = [_item(record, id_, classes) for record, id_ in zip(records, ids, strict=True)]
    marked = {
        index: Marked(record, item.question.choices, item.answers[0])
        for index, (record, item) in enumerate(zip(records, items, strict=True))
        if item.question.choices and item.answers
    }
    for index, choice in zip(marked, right_choices([*marked.values()], answers_as), strict=True):
        right = {"choice": choice, "answers": (marked[index].choices[choice],)}
        items[index] = items[index].model_copy(update=right)
    return items


def _annotations_beside(path: Path) -> Path | None:
    """VQA keeps the answers to v2_OpenEnded_X_questions.json in v2_X_annotations.json."""
    match = re.fullmatch(r"(.*)OpenEnded_(.*)_questions\.json", path.name)
    if not match:
        return None
    beside = path.with_name(f"{match[1]}{match[2]}_annotations.json")
    if beside.exists():
        return beside
    log.warning("%s is not beside the questions; to score them, pass --annotations", beside.name)
    return None


def _annotated(records: Sequence[Record], path: Path) -> list[Record]:
    notes = {note.text(*_ID): note.fields for note in read_records(path, "annotations")}
    notes.pop(None, None)
    if not any(record.text(*_ID) in notes for record in records):
        raise FormatError(f"{path.name} has none of these questions' ids; name their own file")
    return [Record(r.where, notes.get(r.text(*_ID), {}) | r.fields) for r in records]


def _ids(records: Sequence[Record]) -> list[str]:
    ids = [record.text(*_ID) or str(number) for number, record in enumerate(records, 1)]
    # NExT-QA numbers the questions of each video from 0, and its own scripts join the two.
    if _is_next_qa(records[0]) or len(set(ids)) < len(ids):
        videos = (record.text(*_VIDEO) for record in records)
        ids = [f"{video}_{id_}" if video else id_ for video, id_ in zip(videos, ids, strict=True)]
    counts = Counter(ids)
    for record, id_ in zip(records, ids, strict=True):
        if counts[id_] > 1:
            raise record.fault(f"{counts[id_]} questions have this id; give each its own")
    return ids


def _item(record: Record, id_: str, classes: Classes | None) -> Item:
    text = record.text(*QUESTION_KEYS)
    if not text:
        raise record.fault("there is no question; add one or remove the row")
    window = Window(_seconds(record, _START, 0.0), _seconds(record, _END, math.inf))
    if window.end_s < window.start_s:
        raise record.fault(f"end {window.end_s:g} is before start {window.start_s:g}; swap them")
    choices = read_choices(record)
    answers, votes = _answers(record)
    if choices and len(answers) > 1:
        raise record.fault("a question with choices has one right answer; remove the others")
    return Item(
        id=id_,
        video=record.text(*_VIDEO),
        type=_type(record, id_),
        question=Question(text=text, choices=choices, window=window),
        answers=answers,
        votes=votes,
        graph=situation_graph(record, id_, window, classes) if classes else None,
    )


def _is_next_qa(record: Record) -> bool:
    return {"qid", "frame_count"} <= record.fields.keys()


def _type(record: Record, id_: str) -> str | None:
    given, star = record.text(*_TYPE), _STAR_ID.fullmatch(id_)
    # NExT-QA's own script counts "previous" and "next" as one type.
    if given == "TP" and _is_next_qa(record):
        return "TN"
    return given or (star[1] if star else None)


def _answers(record: Record) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The right answers, and the annotators' votes if there are VQA's ten."""

    def texts(values: list[object]) -> tuple[str, ...]:
        plain = (value.get("answer") if isinstance(value, dict) else value for value in values)
        return tuple(filter(None, (record.scalar(value, "the answer") for value in plain)))

    one = record.first(*_ANSWER)
    given = () if one is None else texts(one if isinstance(one, list) else [one])
    others = texts(read_list(record, record.fields.get("answers", []), "|"))
    if len(others) == VQA_ANNOTATORS:
        return given or (Counter(others).most_common(1)[0][0],), others
    return tuple(dict.fromkeys(given + others)), ()


def _seconds(record: Record, keys: tuple[str, ...], default: float) -> float:
    text = record.text(*keys)
    if text is None:
        return default
    if match := _TIME.fullmatch(text.lower()):
        minutes = sum(int(n) * 60**i for i, n in enumerate(match[1].split(":")[-2::-1]))
        seconds: float = minutes * 60 + float(match[2].replace(",", "."))
        if math.isfinite(seconds):
            return seconds
    raise record.fault(f"{keys[0]} is {text!r:.40}; give seconds from 0, as 75.5 or 1:15.5")
