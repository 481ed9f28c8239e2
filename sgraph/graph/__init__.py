"""The scene graph and its file formats. Nothing here does I/O."""

from sgraph.graph.outline import Outline, outline_of
from sgraph.graph.types import (
    POSTURES,
    SEEN,
    WHOLE,
    Box,
    Clip,
    Detection,
    Entity,
    Event,
    Fact,
    Frozen,
    Graph,
    Keyframe,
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
    "Detection",
    "Entity",
    "Event",
    "Fact",
    "Frozen",
    "Graph",
    "Keyframe",
    "Outline",
    "Statement",
    "Verdict",
    "Window",
    "in_time_order",
    "outline_of",
    "statement",
]
