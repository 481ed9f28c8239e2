"""The scene graph and its file formats. Nothing here does I/O."""

from sgraph.graph.types import (
    POSTURES,
    SEEN,
    WHOLE,
    Box,
    Clip,
    Entity,
    Event,
    Fact,
    Frozen,
    Graph,
    Statement,
    Verdict,
    Window,
    in_time_order,
    statement,
)

__all__ = [
    "POSTURES",
    "SEEN",
    "WHOLE",
    "Box",
    "Clip",
    "Entity",
    "Event",
    "Fact",
    "Frozen",
    "Graph",
    "Statement",
    "Verdict",
    "Window",
    "in_time_order",
    "statement",
]
