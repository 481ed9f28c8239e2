"""STAR's `situations`, its labels for single frames, as a graph."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from sgraph.errors import FormatError
from sgraph.evaluate.records import Record, read_text
from sgraph.graph import Clip, Entity, Fact, Frozen, Graph, Statement, Window, in_time_order

# STAR rounds its windows to a tenth of a second.
ROUNDING_S = 0.1
_FILES = ("object_classes", "relationship_classes", "action_classes", "action_mapping")
_ARTICLES = ("a", "an", "the", "some", "their")


class Classes(NamedTuple):
    objects: dict[str, str]
    relations: dict[str, str]
    actions: dict[str, Statement]


class _Situation(Frozen):
    rel_pairs: tuple[tuple[str, str], ...] = ()
    rel_labels: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


_SITUATIONS = TypeAdapter(dict[int, _Situation])


def read_classes(questions: Path, folder: Path | None) -> Classes:
    """From `folder`, or else from beside the question file."""
    here = questions.absolute().parent
    places = [folder] if folder else [here, here / "classes", here.parent / "classes"]
    found = next((p for p in places if (p / f"{_FILES[0]}.txt").exists()), None)
    if not found:
        raise FormatError(
            f"STAR's {_FILES[0]}.txt is not in {places[0]}; pass its folder as --classes"
        )
    objects, relations, actions, mapping = (_table(found / f"{name}.txt") for name in _FILES)
    try:
        things = {code: objects[mapping[code].split()[-1]] for code in actions}
    except KeyError as error:
        raise FormatError(f"the class files in {found} lack {error}; get STAR's again") from error
    return Classes(objects, relations, {c: _action(actions[c], things[c]) for c in actions})


def _table(path: Path) -> dict[str, str]:
    rows = (line.strip().split(maxsplit=1) for line in read_text(path).splitlines())
    return {row[0]: row[1] for row in rows if len(row) == 2}


def _action(words: str, thing: str) -> Statement:
    """The predicate is all that precedes the object, so "turn on" and "turn off" stay apart."""
    verb, *rest = words.split()
    links = takewhile(lambda w: w not in _ARTICLES and not w.startswith(thing.split("/")[0]), rest)
    return Statement("person", "_".join([verb, *links]), thing)


def situation_graph(record: Record, name: str, window: Window, classes: Classes) -> Graph:
    if "situations" not in record.fields or "end" not in record.fields:
        raise record.fault("there are no situations, or no end; use STAR's full annotation file")
    try:
        frames = _SITUATIONS.validate_python(record.fields["situations"])
        said = {number: set(_statements(frames[number], classes)) for number in sorted(frames)}
    except KeyError as error:
        raise record.fault(f"{error} is in no class file; pass STAR's own as --classes") from error
    except ValueError as error:
        raise record.fault("the situations are not laid out as STAR's; use its own file") from error
    times = frame_times(list(said), window)
    facts = in_time_order(_runs([(time_s, said[number]) for number, time_s in times.items()]))
    labels = sorted({label for fact in facts for label in (fact.subject, fact.object) if label})
    entities = tuple(Entity(id=label, label=label) for label in labels)
    return Graph(clip=Clip(name=name, duration_s=window.end_s), entities=entities, facts=facts)


def frame_times(numbers: list[int], window: Window) -> dict[int, float]:
    """STAR gives no frame rate, and its videos have many. This one centres the frames in the
    window, and keeps them all inside it whenever some rate does."""
    scale = (window.start_s + window.end_s) / max(1, numbers[0] + numbers[-1])
    return {
        number: round(min(max(number * scale, window.start_s), window.end_s), 2)
        for number in numbers
        if window.start_s - ROUNDING_S <= number * scale <= window.end_s + ROUNDING_S
    }


def _statements(situation: _Situation, classes: Classes) -> Iterator[Statement]:
    for (one, other), code in zip(situation.rel_pairs, situation.rel_labels, strict=True):
        yield Statement(classes.objects[one], classes.relations[code], classes.objects[other])
    yield from (classes.actions[code] for code in situation.actions)


def _runs(frames: list[tuple[float, set[Statement]]]) -> Iterator[Fact]:
    """One fact for each unbroken run of frames that say the same."""
    began: Mapping[Statement, float] = {}
    last_s = 0.0
    for time_s, statements in [*frames, (0.0, set())]:
        for (subject, predicate, thing), start_s in began.items():
            if (subject, predicate, thing) not in statements:
                yield Fact(
                    subject=subject,
                    predicate=predicate,
                    object=thing,
                    start_s=start_s,
                    end_s=last_s,
                )
        began = {statement: began.get(statement, time_s) for statement in statements}
        last_s = time_s
