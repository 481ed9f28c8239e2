"""An event as one HTML page that needs no other file."""

import base64
from datetime import tzinfo
from importlib.resources import files
from typing import NamedTuple

import jinja2

from sgraph.corpus.footage import opened
from sgraph.corpus.results import ClipEvent
from sgraph.corpus.scope import written
from sgraph.errors import VideoError
from sgraph.events.why import explain
from sgraph.graph import Box, Event, Graph
from sgraph.graph.times import clock_time
from sgraph.graph.wording import display_names
from sgraph.video.playback import jpeg_at

_SIDE = 720
_AROUND_S = 1.5
# A box from further away in time than this may no longer be on its entity.
_BOX_SLACK_S = 0.35


class _Picture(NamedTuple):
    caption: str
    time_s: float
    jpeg: str
    boxes: dict[str, Box]


def report_html(graph: Graph, event: ClipEvent, zone: tzinfo | None = None) -> str:
    """The time of day is given in `zone`, by default this machine's."""
    try:
        pictures = _pictures(graph, event)
    except VideoError:
        # The error names a path, and the report is for other people's eyes.
        pictures = []
    template: jinja2.Template = jinja2.Template(
        files(__package__).joinpath("report.html").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return template.render(
        clip=graph.clip,
        event=event,
        at=written(event.at, zone),
        chains=(explanation := explain(graph, event)).chains,
        account=explanation.account,
        pictures=pictures,
        names=display_names(graph.entities),
        clock=clock_time,
    )


def _pictures(graph: Graph, event: Event) -> list[_Picture]:
    video = opened(graph.clip)
    moments = (
        ("Start", event.start_s),
        ("End", event.end_s),
        ("Before", max(0.0, event.start_s - _AROUND_S)),
        ("After", event.end_s + _AROUND_S),
    )
    captions: dict[float, str] = {}
    for caption, time_s in moments:
        captions.setdefault(min(time_s, video.duration_s), caption)
    return [
        _Picture(
            caption,
            time_s,
            base64.b64encode(jpeg_at(video, time_s, _SIDE)).decode(),
            _boxes(graph, event, time_s),
        )
        for time_s, caption in sorted(captions.items())
    ]


def _boxes(graph: Graph, event: Event, time_s: float) -> dict[str, Box]:
    nearest = {
        entity.id: min(entity.boxes, key=lambda box: abs(box.time_s - time_s))
        for entity in graph.entities
        if entity.boxes and entity.id in event.participants
    }
    return {who: box for who, box in nearest.items() if abs(box.time_s - time_s) <= _BOX_SLACK_S}
