"""Answers in which a model has a part."""

import logging

import numpy as np

from sgraph.answer.execution.query import Finding, Query
from sgraph.answer.execution.support import Weighed
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.modes.reader import Reader, is_positive
from sgraph.answer.modes.results import best_of, chosen, stated
from sgraph.answer.types import Answer, Basis, Mode
from sgraph.errors import ModelError
from sgraph.graph.types import named_ids
from sgraph.language.terms import concept, words

log = logging.getLogger(__name__)

# How far the model's and the matcher's log-odds count beside the graph's. Chosen on the tuning
# half of the Charades questions.
_MODEL_TRUST, _MATCHER_TRUST = 0.4, 0.4
_FACTS_BESIDE_FRAMES = 16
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


def reweighed(reader: Reader, mode: Mode, query: Query, weighed: Weighed) -> Answer:
    """The graph's scores, with those of the frames or else of a capable model added."""
    choices, scores, times_s = reader.question.choices, np.array(weighed.log_odds, float), []
    basis: Basis = "graph"
    if (mode == "hybrid" or weighed.is_visual) and reader.video:
        from sgraph.answer.modes.second_look import best_frames

        reader.look(query.window, weighed.evidence[scores.argmax()])
        reader.read(query.scene, _FACTS_BESIDE_FRAMES)
        if weighed.is_visual:
            glimpses = best_frames(choices, query, reader.video, reader.frames)
            scores += [_MATCHER_TRUST * glimpse.log_odds for glimpse in glimpses]
            times_s = [glimpse.time_s for glimpse in glimpses]
        scores, basis = scores + _MODEL_TRUST * reader.choose(), "frames"
    elif reader.is_capable:
        reader.read(query.scene)
        scores, basis = scores + reader.choose(), "model"
    weighed, shown = weighed._replace(log_odds=list(scores)), times_s[scores.argmax() :][:1]
    return best_of(choices, weighed, mode, query.plan, basis=basis, frames_s=shown)


def assisted(reader: Reader, mode: Mode, query: Query, found: Finding) -> Answer:
    """An open question: in `hybrid` the frames have the last word, and in `auto` the graph."""
    if mode == "hybrid" and (query.plan.asks in _VISIBLE or not found.text):
        reader.look(query.window, found.evidence)
        facts = reader.read(query.scene, _FACTS_BESIDE_FRAMES)
        return stated(Finding(*reader.write("briefly"), facts), mode, query.plan, "frames")
    if mode == "auto":
        try:
            if better := _by_model(reader, query, found) or _by_frames(reader, query, found):
                return better
        except ModelError as error:
            log.warning("The model could not be asked: %s", error)
    return stated(found, mode, query.plan)


def _by_model(reader: Reader, query: Query, found: Finding) -> Answer | None:
    """A capable model may read the question better, or infer what no single fact says. But no
    reading can confirm a word, such as a role, that the graph lacks."""
    if found.unchecked or not reader.is_capable:
        return None
    if not reader.question.plan and (planned := reader.replan(query.scene)):
        return stated(planned[0], "auto", planned[1], "model")
    if _presumes(query, found) or not (inferred := reader.infer(query.scene)):
        return None
    meant = query.grounded.subject.referents
    if meant and named_ids(inferred.evidence).isdisjoint(meant):
        return None
    return stated(inferred, "auto", query.plan, "model")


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
