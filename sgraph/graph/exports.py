"""A graph in the formats that other programs read."""

from sgraph.errors import UsageError
from sgraph.graph.types import Graph

FORMATS = ("json",)


def export_graph(graph: Graph, format: str) -> str:
    if format not in FORMATS:
        raise UsageError(f"there is no format {format!r}; use {', '.join(FORMATS)}")
    return graph.model_dump_json(indent=2) + "\n"
