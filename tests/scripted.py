"""A model that follows a script, and graphs written in a line each. For logic tests only."""

from sgraph.graph import Graph
from sgraph.models.protocol import Reply


class Scripted:
    """Has no opinion on options, and replies from a queue."""

    name = "scripted"

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []

    def generate(self, prompts, max_tokens, schema=None):
        self.prompts += prompts
        queued = [self.replies.pop(0) for _ in prompts]
        return [reply if isinstance(reply, Reply) else Reply(reply, 0.9, False) for reply in queued]

    def score(self, prompt, options):
        self.prompts.append(prompt)
        return [1 / len(options)] * len(options)


def content(*facts, name="clip", duration_s=60, attributes=None, **clip):
    """A graph file's content. A fact is (subject, predicate, object, start, end[, confidence])."""
    ids = dict.fromkeys(entity for fact in facts for entity in (fact[0], fact[2]) if entity)
    keys = ("subject", "predicate", "object", "start_s", "end_s", "confidence")
    return {
        "format": 1,
        "clip": {"name": name, "duration_s": duration_s, **clip},
        "entities": [
            {"id": id, "label": id.rsplit("_", 1)[0], "attributes": (attributes or {}).get(id, {})}
            for id in ids
        ],
        "facts": [dict(zip(keys, fact, strict=False)) for fact in facts],
    }


def graph(*facts, **details):
    return Graph.model_validate(content(*facts, **details))


SPILL = (
    ("person_1", "walking", None, 0, 42),
    ("person_1", "walking on", "floor_1", 0, 42),
    ("rug_1", "on", "floor_1", 0, 60),
    ("ball_1", "on", "floor_1", 5, 9),
    ("cup_1", "on", "table_1", 36, 60),
    ("liquid_1", "on", "floor_1", 31, 60),
    ("person_1", "lying", None, 42.5, 60),
    ("person_1", "lying on", "floor_1", 42.5, 60),
)
