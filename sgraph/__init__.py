"""Watch a video once, keep it as a timestamped scene graph, and answer from the graph.

    with sgraph.Corpus() as corpus:
        corpus.ingest("kitchen.mp4")
        print(corpus.ask("kitchen", "What is the person holding?").answer)

Each command is a method of `Corpus`, except `sgraph eval`, which is `sgraph.evaluate.evaluate`.
"""

from sgraph.answer.plan import Plan
from sgraph.answer.types import Answer, Example, Style
from sgraph.corpus import Corpus
from sgraph.corpus.results import ClipEvent, ListedClip, Moment, Outcome, Progress, Route
from sgraph.corpus.scope import Scope
from sgraph.errors import SgraphError
from sgraph.events.why import Chain, Explanation
from sgraph.graph import Clip, Entity, Event, Fact, Graph

__all__ = [
    "Answer",
    "Chain",
    "Clip",
    "ClipEvent",
    "Corpus",
    "Entity",
    "Event",
    "Example",
    "Explanation",
    "Fact",
    "Graph",
    "ListedClip",
    "Moment",
    "Outcome",
    "Plan",
    "Progress",
    "Route",
    "Scope",
    "SgraphError",
    "Style",
]
