"""Labelled clips, from graph files, tables of falls, and a store's verdicts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sgraph.corpus.transfer import read_graph
from sgraph.errors import FormatError
from sgraph.evaluate.records import Record, read_records
from sgraph.fit.truth import Corrected, Falls, Truth
from sgraph.graph import WHOLE, Clip, Event, Window

_TABLES = (".csv", ".tsv")
_FILE_KEYS = ("file", "video", "path", "clip")


class Labelled(NamedTuple):
    video: Path
    truth: Truth
    window: Window = WHOLE


def read(paths: Iterable[Path], videos: Path | None) -> Iterator[Labelled]:
    """A video's relative path begins in `videos`, or else beside the file that names it."""
    for path in paths:
        found = [f for f in sorted(path.glob("*")) if f.suffix.lower() in (".json", *_TABLES)]
        for file in found or [path]:
            if file.suffix.lower() in _TABLES:
                yield from _tabled(file, videos)
            else:
                yield _corrected(file, videos)


def _corrected(file: Path, videos: Path | None) -> Labelled:
    graph = read_graph(file)
    if not graph.clip.path:
        raise FormatError(f"{file} names no video; set its clip's path to the video that it is of")
    video = (videos or file.parent) / graph.clip.path
    return Labelled(video, Corrected(graph), Window(0, graph.clip.duration_s))


def _tabled(file: Path, videos: Path | None) -> Iterator[Labelled]:
    """A row is a file, its event and that event's span. Rows of other events mean "no fall"."""
    spans: dict[Path, list[Window]] = defaultdict(list)
    for row in read_records(file, "clips", _FILE_KEYS):
        name, event = row.text(*_FILE_KEYS), row.text("event", "kind", "label")
        if not (name and event):
            raise row.fault("a row needs a file and an event, which is fall or none")
        own = spans[(videos or file.parent) / name]
        if event.lower() == "fall":
            start_s = _seconds(row, "start_s", "start")
            end_s = _seconds(row, "end_s", "end") or start_s
            own.append(WHOLE if start_s is None or end_s is None else Window(start_s, end_s))
    return (Labelled(video, Falls(falls, [WHOLE])) for video, falls in spans.items())


def judged(events: Iterable[tuple[Clip, Event]]) -> Iterator[Labelled]:
    """A verdict on a fall says nothing of the rest of its clip."""
    spans: dict[Path, dict[str, list[Window]]] = defaultdict(lambda: defaultdict(list))
    for clip, event in events:
        if event.verdict and clip.path and Path(clip.path).is_file():
            spans[Path(clip.path)][event.verdict].append(Window(event.start_s, event.end_s))
    for video, by_verdict in spans.items():
        yield Labelled(video, Falls(by_verdict["confirmed"], by_verdict["dismissed"]))


def _seconds(row: Record, *keys: str) -> float | None:
    if (text := row.text(*keys)) is None:
        return None
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise row.fault(f"{keys[0]} is {text!r}; give seconds from the start of the file")
    return seconds
