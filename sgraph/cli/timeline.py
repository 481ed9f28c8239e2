"""A graph as bars along a time axis."""

from collections import defaultdict
from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from sgraph.cli.facts import span
from sgraph.cli.output import notice, out, plain, say
from sgraph.graph import Event, Fact, Graph
from sgraph.graph.times import clock_time

_MOST_ROWS = 30


def print_timeline(graph: Graph, least_confidence: float, everything: bool) -> None:
    clip = graph.clip
    about = [
        clock_time(clip.duration_s),
        clip.width and f"{clip.width}x{clip.height}",
        clip.camera,
        clip.recorded_at,
        clip.model,
    ]
    say(f"{clip.name}  " + "  ".join(str(part) for part in about if part), "bold")
    for note in clip.notes:
        say(f"Note: {note}", "yellow")
    rows: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    for fact in graph.facts:
        if everything or fact.confidence >= least_confidence:
            rows[fact.subject, f"{fact.predicate} {fact.object or ''}".strip()].append(fact)
    if not everything:
        busy = {subject for subject, what in rows if what != "present"}
        kept = [key for key in rows if key[1] != "present" or key[0] not in busy]
        kept = [key for key in kept if not key[1].startswith("near ")] or kept
        kept.sort(key=lambda key: -sum(map(_interest, rows[key])))
        rows = {key: rows[key] for key in rows if key in kept[:_MOST_ROWS]}

    length_s = max([clip.duration_s, *(fact.end_s for fact in graph.facts)])
    width = max(12, min(50, out.width - 56))
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column(overflow="fold")
    table.add_column(f"0:00{clock_time(length_s):>{width - 4}}", no_wrap=True, min_width=width)
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, style="dim")

    def add(label: str, items: Sequence[Fact | Event], style: str) -> None:
        when = span(items[0].start_s, items[0].end_s) if len(items) == 1 else f"{len(items)} times"
        confidence = max(item.confidence for item in items)
        table.add_row(
            Text(plain(label), style),
            Text(_bar(items, length_s, width), style or "cyan"),
            when,
            f"{confidence:.2f}",
        )

    for event in graph.events:
        add(f"! {event.kind}" + (f" ({event.verdict})" if event.verdict else ""), [event], "red")
    for entity in graph.entities:
        own = [(what, facts) for (subject, what), facts in rows.items() if subject == entity.id]
        name = (
            entity.id
            if entity.label.replace(" ", "_") in entity.id
            else f"{entity.id} {entity.label}"
        )
        name += f" ({', '.join(entity.attributes.values())})" if entity.attributes else ""
        if [what for what, _ in own] == ["present"]:
            add(name, own[0][1], "dim")
        elif len(own) == 1:
            add(f"{name} {own[0][0]}", own[0][1], "")
        elif own:
            table.add_row(Text(plain(name), "bold"))
            for what, facts in own:
                add(f"  {what}", facts, "")
    if table.rows:
        out.print(table)
    if hidden := len(graph.facts) - sum(map(len, rows.values())):
        notice(f"{hidden} minor or unsure facts are left out; --all shows them.")
    elif not graph.facts:
        say("Nothing was recognised in this clip.")


def _interest(fact: Fact) -> float:
    """Long and sure facts count most, and what is done counts more than what is there."""
    plain_state = fact.predicate in ("present", "moving", "stopped", "enters", "leaves")
    return fact.confidence * (1 + fact.end_s - fact.start_s) * (0.3 if plain_state else 1)


def _bar(items: Sequence[Fact | Event], length_s: float, width: int) -> str:
    marks = ["\u00b7"] * width
    for item in items:
        first = min(round(item.start_s / length_s * width), width - 1) if length_s else 0
        stop = (
            min(max(round(item.end_s / length_s * width), first + 1), width) if length_s else width
        )
        marks[first:stop] = "\u2588" * (stop - first)
    return "".join(marks)
