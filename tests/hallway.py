"""A small clip with a fall in it, for the front ends' tests."""

import json

from footage import numbered, write_video

from sgraph.video import content_id

HOSTILE = '<img src=x onerror="window.hacked=1">&-->'


def fact(subject, predicate, thing, start_s, end_s, confidence=0.9):
    keys = ("subject", "predicate", "object", "start_s", "end_s", "confidence")
    return dict(zip(keys, (subject, predicate, thing, start_s, end_s, confidence), strict=True))


ENTITIES = [
    {
        "id": "p",
        "label": "person",
        "boxes": [[t, t / 10, 0.2, t / 10 + 0.3, 0.9] for t in range(7)],
    },
    {"id": "w", "label": "water"},
    {"id": "f", "label": "floor"},
    {"id": "x", "label": HOSTILE, "attributes": {"colour": HOSTILE}},
]
FACTS = [
    fact("p", "walking", None, 0, 3),
    fact("p", "walking on", "f", 0, 3),
    fact("p", "holding", "x", 1, 2),
    fact("w", "on", "f", 1.5, 6),
    fact("p", "lying", None, 3.5, 6),
    fact("p", "singing", None, 4, 5, confidence=0.1),
]


def add_clip(corpus, folder, name, video=None, entities=ENTITIES, facts=FACTS, **details):
    """Import a graph, as though `video` had been ingested. Returns the clip."""
    clip = {"name": name, "duration_s": 6} | details
    if video:
        clip = {"id": content_id(video), "path": str(video), "width": 128, "height": 64} | clip
    path = folder / "graph.json"
    path.write_text(json.dumps({"clip": clip, "entities": entities, "facts": facts}))
    (outcome,) = corpus.import_graphs(path)
    return corpus.clip(outcome.clip)


def add_hallway(corpus, folder):
    """Six seconds, whose frames spell the time in tenths."""
    return add_clip(corpus, folder, "hallway", write_video(folder / "hallway.mp4", numbered(60)))
