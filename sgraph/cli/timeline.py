"""A graph as bars along a time axis."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style

from sgraph.cli.facts import span
from sgraph.cli.output import notice, out, plain, print_lines, say
from sgraph.corpus.scope import written
from sgraph.events.dismissed import without_dismissed
from sgraph.graph import Event, Fact, Graph
from sgraph.graph.times import clock_time

_MOST_ROWS = 30
# A longer label gets a line of its own, above its bar.
_LEAST_LABEL_ROOM = 20


class _Line(NamedTuple):
    label: str
    style: str
    bar: str = ""
    when: str = ""
    confidence: str = ""


def print_timeline(graph: Graph, least_confidence: float, everything: bool) -> None:
    clip = graph.clip
    about = [
        clock_time(clip.duration_s),
        clip.width and f"{clip.width}x{clip.height}",
        clip.camera,
        written(clip.recorded_at),
        clip.model,
    ]
    say(f"{clip.name}  " + "  ".join(str(part) for part in about if part), "bold")
    for note in clip.notes:
        say(f"Note: {note}", "yellow")
    rows: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    for fact in (graph if everything else without_dismissed(graph)).facts:
        if everything or fact.confidence >= least_confidence:
            rows[fact.subject, f"{fact.predicate} {fact.object or ''}".strip()].append(fact)
    if not everything:
        busy = {subject for subject, what in rows if what != "present"}
        kept = [key for key in rows if key[1] != "present" or key[0] not in busy]
        kept = [key for key in kept if not key[1].startswith("near ")] or kept
        kept.sort(key=lambda key: -sum(map(_interest, rows[key])))
        shown = set(kept[:_MOST_ROWS])
        rows = {key: facts for key, facts in rows.items() if key in shown}

    length_s = max([clip.duration_s, *(fact.end_s for fact in graph.facts)])
    width = max(12, min(50, out.width - 56))
    lines: list[_Line] = []

    def add(label: str, items: Sequence[Fact | Event], style: str) -> None:
        when = span(items[0].start_s, items[0].end_s) if len(items) == 1 else f"{len(items)} times"
        confidence = max(item.confidence for item in items)
        lines.append(_Line(label, style, _bar(items, length_s, width), when, f"{confidence:.2f}"))

    for event in graph.events:
        add(f"! {event.kind}" + (f" ({event.verdict})" if event.verdict else ""), [event], "red")
    by_subject = defaultdict(list)
    for (subject, what), facts in rows.items():
        by_subject[subject].append((what, facts))
    for entity in graph.entities:
        own = by_subject[entity.id]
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
            lines.append(_Line(name, "bold"))
            for what, facts in own:
                add(f"  {what}", facts, "")
    if lines:
        _print_bars([_Line("", "dim", f"0:00{clock_time(length_s):>{width - 4}}"), *lines], width)
    if hidden := len(graph.facts) - sum(map(len, rows.values())):
        notice(f"{hidden} minor or unsure facts are left out; --all shows them.")
    elif not graph.facts:
        say("Nothing was recognised in this clip.")


def _print_bars(lines: Sequence[_Line], bar_width: int) -> None:
    """Laid out here, because Rich's table takes a millisecond a row."""
    labels = [plain(line.label).expandtabs().replace("\n", "\\n") for line in lines]
    when_width = max(len(line.when) for line in lines)
    room = max(out.width - bar_width - when_width - len("      0.00"), _LEAST_LABEL_ROOM)
    width = min(max(map(cell_len, labels)), room)
    coloured = out.color_system is not None and not (out.no_color or out.legacy_windows)

    def styled(text: str, style: str) -> str:
        return Style.parse(style).render(text) if coloured and style else text

    text = []
    for label, (_, style, bar, when, confidence) in zip(labels, lines, strict=True):
        own_line = not bar or cell_len(label) > width
        if own_line:
            text.append(styled(label, style))
        if bar:
            cells = (
                styled(set_cell_size("" if own_line else label, width), style),
                styled(bar, style or "cyan"),
                when.ljust(when_width),
                styled(confidence, "dim"),
            )
            text.append("  ".join(cells).rstrip())
    print_lines(text)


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
