"""The graph file: writing one, and reading one with errors that say where it is wrong."""

import hashlib
import logging
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache, reduce
from operator import getitem
from typing import Any, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from sgraph.errors import FormatError
from sgraph.graph.types import Clip, Entity, Event, Fact, Graph, Keyframe, named_ids

log = logging.getLogger(__name__)


_PARTS: dict[str, type[BaseModel]] = {
    "clip": Clip,
    "entities": Entity,
    "facts": Fact,
    "events": Event,
    "evidence": Fact,
    "keyframes": Keyframe,
}
# What other tools call our optional fields.
_OTHER_NAMES = {
    **dict.fromkeys(("score", "probability", "prob", "certainty", "likelihood"), "confidence"),
    "target": "object",
    "attrs": "attributes",
}


def graph_text(graph: Graph) -> str:
    """One item a line, which is easy to edit and far smaller than indented."""

    def listed(name: str) -> str:
        items = ",".join(f"\n  {item.model_dump_json()}" for item in getattr(graph, name))
        return f' "{name}": [{items}]'

    head = f'{{"format": {graph.format}', f' "clip": {graph.clip.model_dump_json()}'
    parts = ["entities", "facts", "events", *["keyframes"] * bool(graph.keyframes)]
    return ",\n".join([*head, *map(listed, parts)]) + "}\n"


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
    ignored = set(_unknown_fields(content, Graph, f"{source}: "))
    try:
        graph = _validated(content, ignored)
    except ValidationError as error:
        raise FormatError(f"{source}: {first_problem(error)}") from error
    ids = graph.labels().keys()
    for index, event in enumerate(graph.events):
        if unknown := named_ids((), [event]) - ids:
            raise FormatError(
                f"{source}: events[{index}] names {min(unknown)!r}; add it to entities"
            )
    for index, keyframe in enumerate(graph.keyframes):
        if keyframe.entity and keyframe.entity not in ids:
            raise FormatError(
                f"{source}: keyframes[{index}] names {keyframe.entity!r}; add it to entities, "
                "or remove its keyframes"
            )
    if len({event.id for event in graph.events}) < len(graph.events):
        raise FormatError(f"{source}: two events have one id; give each its own")
    if ignored:
        log.warning("%s: unknown fields are ignored: %s", source, ", ".join(sorted(ignored)[:10]))
    return graph


def _validated(content: dict[str, Any], ignored: set[str]) -> Graph:
    """A fact's `source` that is no name is another tool's field, and is added to `ignored`."""
    try:
        return Graph.model_validate(content)
    except ValidationError as error:
        for problem in error.errors():
            match problem["loc"]:
                case (*outer, int(index), "source"):
                    del reduce(getitem, outer, cast(Any, content))[index]["source"]
                    ignored.add("source")
    return Graph.model_validate(content)


def _unknown_fields(content: Any, model: type[BaseModel], where: str) -> Iterator[str]:
    """Refuses one that looks meant for a missing field, whose default would then take its place."""
    fields = model.model_fields.keys()
    inner = fields & _PARTS.keys()
    for index, item in enumerate(content if isinstance(content, list) else [content]):
        if not isinstance(item, dict) or (item.keys() <= fields and not inner):
            continue
        here = f"{where[:-1]}[{index}]." if isinstance(content, list) else where
        for key, value in item.items():
            if key in inner:
                yield from _unknown_fields(value, _PARTS[key], f"{here}{key}.")
            elif key not in fields:
                # Other tools write `source_id` and the like, and no answer depends on `source`.
                if meant := _meant(key, frozenset(fields - item.keys() - {"source"})):
                    raise FormatError(f"{here}{key[:60]} is no field; write {meant}, or remove it")
                yield key[:60]


@lru_cache(maxsize=256)
def _meant(key: str, missing: frozenset[str]) -> str | None:
    word = key.strip().casefold()
    word = _OTHER_NAMES.get(word, word)
    shortened = [field for field in sorted(missing) if len(word) > 2 and field.startswith(word)]
    return next(iter(get_close_matches(word, missing, cutoff=0.75) or shortened), None)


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
        },
        # Graphs keep the ids that they had before facts named their source.
        exclude={"facts": {"__all__": {"source"}}},
    )
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
