"""Answers in which a model has a part."""

import logging

from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes.reader import FACTS_BESIDE_FRAMES, Reader, is_positive
from sgraph.answer.modes.results import chosen, stated
from sgraph.answer.types import Answer, Basis, Mode
from sgraph.errors import ModelError
from sgraph.graph.types import named_ids
from sgraph.language.terms import concept, words

log = logging.getLogger(__name__)

# A few frames can show these, but cannot count or time anything.
_VISIBLE = ("whether", "thing", "action", "where", "attribute", "either", "other")


def unaided(reader: Reader, mode: Mode, scene: Scene | None) -> Answer:
    """The model alone answers: from facts, from frames, or from neither."""
    facts = reader.read(scene) if scene and mode == "prompt" else ()
    if mode == "direct":
        reader.look(reader.question.window)
    basis: Basis = "frames" if mode == "direct" else "model"
    if choices := reader.question.choices:
        return chosen(choices, reader.choose(), mode, None, basis=basis, evidence=facts)
    return stated(Finding(*reader.write("briefly"), facts), mode, None, basis)


def assisted(reader: Reader, mode: Mode, query: Query, found: Finding) -> Answer | None:
    """A model's answer to an open question, or None where the graph's is to stand."""
    if mode == "hybrid" and (query.plan.asks in _VISIBLE or not found.text):
        reader.look(query.window, found.evidence)
        facts = reader.read(query.scene, FACTS_BESIDE_FRAMES)
        return stated(Finding(*reader.write("briefly"), facts), mode, query.plan, "frames")
    if mode == "auto":
        try:
            return _by_model(reader, query, found) or _by_frames(reader, query, found)
        except ModelError as error:
            log.warning("The model could not be asked: %s", error)
    return None


def _by_model(reader: Reader, query: Query, found: Finding) -> Answer | None:
    """A capable model may read the question better, or infer what no single fact says. But no
    reading can confirm a word, such as a role, that the graph lacks."""
    if found.unchecked or not reader.is_capable:
        return None
    if not reader.question.plan and (planned := reader.replan(query.scene)):
        return stated(planned[0], "auto", planned[1], "model")
    if _presumes(query, found) or not (inferred := reader.infer(query.scene)):
        return None
    (told, keyframes), meant = inferred, query.grounded.subject.referents
    if meant and not keyframes and named_ids(told.evidence).isdisjoint(meant):
        return None
    return stated(told, "auto", query.plan, "model").model_copy(update={"keyframes": keyframes})


def _by_frames(reader: Reader, query: Query, found: Finding) -> Answer | None:
    """A small model agrees with whatever it is asked, so it is asked only how things look."""
    plan = query.plan
    is_worn = plan.asks == "thing" and query.grounded.verb.name == "wear"
    is_look = plan.asks == "where" or is_worn or "colour" in map(concept, words(plan.attribute))
    is_visible = is_look or (plan.asks in _VISIBLE and reader.is_capable)
    if _presumes(query, found) or not (is_visible and reader.video):
        return None
    reader.facts = ""
    reader.look(query.windows()[0], found.evidence)
    text, confidence = reader.write("if_shown" if reader.is_capable else "briefly")
    seen = Finding(text, confidence, found.evidence)
    return stated(seen, "auto", plan, "frames") if is_positive(text) else None


def _presumes(query: Query, found: Finding) -> bool:
    """Asked what an absent giraffe eats, a model takes the giraffe for granted and invents."""
    is_unseen = query.grounded.subject.referents == {} and not query.grounded.is_presence
    return found.is_settled or is_unseen
