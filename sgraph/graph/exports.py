"""A graph in the formats that other programs read."""

from collections.abc import Callable
from typing import NamedTuple

from sgraph.errors import UsageError
from sgraph.graph.file import graph_text
from sgraph.graph.graphml import graphml_text
from sgraph.graph.spreadsheet import csv_text
from sgraph.graph.subtitles import vtt_text
from sgraph.graph.types import Graph

_FACT_COLUMNS = ("subject", "predicate", "object", "start_s", "end_s", "confidence")


class Format(NamedTuple):
    media_type: str
    write: Callable[[Graph], str]


def _csv(graph: Graph) -> str:
    labels = graph.labels()
    rows = (
        (
            graph.clip.name,
            *(getattr(fact, column) for column in _FACT_COLUMNS),
            labels[fact.subject],
            fact.object and labels[fact.object],
        )
        for fact in graph.facts
    )
    return csv_text(("clip", *_FACT_COLUMNS, "subject_label", "object_label"), rows)


FORMATS = {
    "json": Format("application/json", graph_text),
    "csv": Format("text/csv", _csv),
    "graphml": Format("application/graphml+xml", graphml_text),
    "vtt": Format("text/vtt", vtt_text),
}


def export_graph(graph: Graph, format: str) -> str:
    if format not in FORMATS:
        raise UsageError(f"there is no format {format!r}; use {', '.join(FORMATS)}")
    return FORMATS[format].write(graph)
