"""A question with choices: the facts first, then the keyframes, and a model only if it may help."""

import logging

import numpy as np

from sgraph.answer.execution.choices import weigh
from sgraph.answer.execution.query import Query
from sgraph.answer.execution.support import Weighed
from sgraph.answer.modes.keyframes import with_keyframes
from sgraph.answer.modes.reader import FACTS_BESIDE_FRAMES, Reader
from sgraph.answer.modes.results import best_of
from sgraph.answer.types import Answer, Basis, Mode
from sgraph.errors import ModelError

log = logging.getLogger(__name__)

# How far log-odds count: the facts' where there are no keyframes, and those of a model that looks
# at frames or that reads. Chosen on the tuning half of the Charades questions.
_FACTS_TRUST, _LOOKING_TRUST, _READING_TRUST = 0.55, 0.22, 0.55
_SURE_ENOUGH = 0.8


def choose(reader: Reader, mode: Mode, query: Query) -> Answer:
    choices = reader.question.choices
    by_facts = weigh(query, choices)
    weighed = by_facts._replace(log_odds=[_FACTS_TRUST * odds for odds in by_facts.log_odds])
    # Also where a fact states a choice: "people sitting" may be only a small part of it.
    if by_facts.is_visual:
        stored = query.scene.keyframes(query.window)
        weighed = with_keyframes(query, choices, by_facts, stored) or weighed
    answer = best_of(choices, weighed, mode, query.plan)
    if mode == "hybrid":
        return _with_model(reader, mode, query, by_facts, weighed) or answer
    is_settled = by_facts.is_decided or (weighed.keyframes and answer.confidence >= _SURE_ENOUGH)
    if mode == "auto" and not is_settled:
        try:
            return _with_model(reader, mode, query, by_facts, weighed) or answer
        except ModelError as error:
            log.warning("The model could not be asked: %s", error)
    return answer


def _with_model(
    reader: Reader, mode: Mode, query: Query, by_facts: Weighed, weighed: Weighed
) -> Answer | None:
    """A small model that looks adds little to keyframes, so `auto` does not wait for it then."""
    choices = reader.question.choices
    may_look = weighed.is_visual and (not weighed.keyframes or reader.is_capable)
    basis: Basis
    if (mode == "hybrid" or may_look) and reader.video:
        if weighed.is_visual and not (weighed.is_decided or weighed.keyframes):
            from sgraph.answer.modes.second_look import fresh_keyframes

            fresh = fresh_keyframes(reader.video, query.window)
            weighed = with_keyframes(query, choices, by_facts, fresh) or weighed
        reader.look(query.window, weighed.evidence[int(np.argmax(weighed.log_odds))])
        reader.read(query.scene, FACTS_BESIDE_FRAMES)
        trust, basis = _LOOKING_TRUST, "frames"
    elif reader.is_capable:
        reader.read(query.scene)
        trust, basis = _READING_TRUST, "model"
    else:
        return None
    weighed = weighed._replace(log_odds=list(weighed.log_odds + trust * reader.choose()))
    return best_of(choices, weighed, mode, query.plan, basis=basis)
