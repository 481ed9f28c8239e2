"""Facts as a person reads them."""

from collections.abc import Sequence

from sgraph.cli.output import say
from sgraph.graph import Fact
from sgraph.graph.times import clock_time
from sgraph.graph.wording import sentence


def span(start_s: float, end_s: float) -> str:
    return clock_time(start_s) if start_s == end_s else f"{clock_time(start_s)}-{clock_time(end_s)}"


def print_facts(facts: Sequence[Fact]) -> None:
    spans = [span(fact.start_s, fact.end_s) for fact in facts]
    width = max(map(len, spans), default=0)
    for when, fact in zip(spans, facts, strict=True):
        say(f"  {when:<{width}}  {sentence(fact)}  ({fact.confidence:.2f})")
