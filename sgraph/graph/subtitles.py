"""WebVTT: one cue for each event, and for each fact that was seen."""

import html

from sgraph.graph.types import SEEN, Graph
from sgraph.graph.wording import display_names, sentence

# A cue must end after it starts, and a fact of one instant needs time to be read.
_INSTANT_MS = 1000


def vtt_text(graph: Graph) -> str:
    names = display_names(graph.entities)
    seen = [fact for fact in graph.facts if fact.confidence >= SEEN]
    busy = {end for f in seen if f.predicate != "present" for end in (f.subject, f.object)}
    cues = [
        (e.start_s, e.end_s, f"[{e.kind.upper()}] {', '.join(names[p] for p in e.participants)}")
        for e in graph.events
        if e.verdict != "dismissed"
    ]
    cues += [
        (fact.start_s, fact.end_s, sentence(fact, names))
        for fact in seen
        if fact.predicate != "present" or fact.subject not in busy
    ]
    cues.sort(key=lambda cue: cue[0])
    return "\n".join(["WEBVTT\n", *(_cue(*cue) for cue in cues)])


def _cue(start_s: float, end_s: float, text: str) -> str:
    start_ms, end_ms = round(start_s * 1000), round(end_s * 1000)
    end_ms = end_ms if end_ms > start_ms else start_ms + _INSTANT_MS
    # WebVTT cannot hold a NUL: its parsers read one as U+FFFD, and programs in C as the end.
    words = text.replace("_", " ").replace("\0", "\ufffd").split()
    line = html.escape(" ".join(words), quote=False)
    return f"{_stamp(start_ms)} --> {_stamp(end_ms)}\n{line}\n"


def _stamp(time_ms: int) -> str:
    minutes, rest_ms = divmod(time_ms, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest_ms / 1000:06.3f}"
