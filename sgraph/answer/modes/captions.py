"""Accounts of a whole scene, from the captions of its keyframes."""

from collections import defaultdict

from sgraph.answer.execution.query import Query
from sgraph.answer.grounding.inference import incidents
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.types import Answer, CitedKeyframe, stands_for
from sgraph.graph import Window
from sgraph.graph.times import clip_time

_MOST_TOLD = 4
CONFIDENCE = 0.5
"""Of a caption, which is a small model's word with nothing to check it."""


def captions(scene: Scene, window: Window, most: int) -> list[CitedKeyframe]:
    """Each wording once, in time order. If there are too many, those that lasted longest."""
    alike = defaultdict(list)
    for keyframe in scene.keyframes(window):
        if keyframe.caption and not keyframe.entity and stands_for(keyframe, window):
            alike[keyframe.caption.lower().strip(" .")].append(CitedKeyframe.of(keyframe, window))
    longest = sorted(alike.values(), key=lambda same: sum(k.start_s - k.end_s for k in same))
    return sorted((same[0] for same in longest[:most]), key=lambda keyframe: keyframe.start_s)


def with_captions(query: Query, answer: Answer) -> Answer:
    """An account of nobody in particular gains them: first, unless there are events to tell."""
    plan, grounded = query.plan, query.grounded
    is_general = not (plan.conditions or plan.pattern.order or grounded.verb.verb) and all(
        slot.referents is None or slot.is_setting for slot in (grounded.subject, *grounded.slots)
    )
    if plan.asks not in ("summary", "action") or not is_general:
        return answer
    window = query.windows()[0]
    if not (told := captions(query.scene, window, _MOST_TOLD)):
        return answer
    parts = [" ".join(map(_sentence, told)), _closed(answer.answer or "")]
    if any(event.overlaps(window) for event in incidents(query.scene)):
        parts.reverse()
    return answer.model_copy(
        update={
            "answer": " ".join(filter(None, parts)),
            "confidence": answer.confidence if answer.answer else CONFIDENCE,
            "reason": None,
            "keyframes": tuple(told),
        }
    )


def _sentence(keyframe: CitedKeyframe) -> str:
    return _closed(f"{(keyframe.caption or '').strip(' .')} ({clip_time(keyframe.start_s)})")


def _closed(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:].removesuffix('.')}."
