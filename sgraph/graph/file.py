"""The graph file: reading one, with errors that say where it is wrong."""

import hashlib

from pydantic import ValidationError
from pydantic_core import from_json

from sgraph.errors import FormatError
from sgraph.graph.types import Graph, named_ids

MAX_FILE_BYTES = 256 * 2**20


def parse_graph(data: bytes, source: str) -> Graph:
    try:
        content = from_json(data.decode("utf-8-sig"), allow_inf_nan=False)
    except UnicodeDecodeError as error:
        raise FormatError(f"{source} is not UTF-8 text; save it as UTF-8 JSON") from error
    except ValueError as error:
        raise FormatError(f"{source} is not a JSON graph file ({error}); fix it there") from error
    if not isinstance(content, dict):
        raise FormatError(f"{source} is not a graph file; it needs clip, entities and facts")
    if isinstance(content.get("format"), int) and content["format"] > 1:
        raise FormatError(
            f"{source} has format {content['format']!r}, and this sgraph reads 1; upgrade sgraph"
        )
    try:
        graph = Graph.model_validate(content)
    except ValidationError as error:
        raise FormatError(f"{source}: {first_problem(error)}") from error
    ids = graph.labels().keys()
    for index, event in enumerate(graph.events):
        if unknown := named_ids((), [event]) - ids:
            raise FormatError(
                f"{source}: events[{index}] names {min(unknown)!r}; add it to entities"
            )
    if len({event.id for event in graph.events}) < len(graph.events):
        raise FormatError(f"{source}: two events have one id; give each its own")
    return graph


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        message = "no such field; check its spelling, or remove it"
    return f"{where.lstrip('.')}: {message}" if where else message


def graph_id(graph: Graph) -> str:
    """The id of a clip that came as a graph, with no video to know it by."""
    content = graph.model_dump_json(
        include={
            "clip": {"name", "duration_s", "camera", "recorded_at"},
            "entities": True,
            "facts": True,
        }
    )
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
