"""Findings and scores as answers."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sgraph.answer.execution.query import Finding
from sgraph.answer.execution.support import Weighed
from sgraph.answer.plan import Plan
from sgraph.answer.types import Answer, Basis, Mode


def stated(found: Finding, mode: Mode, plan: Plan | None, basis: Basis = "graph") -> Answer:
    details = {
        key: getattr(found, key) for key in ("confidence", "evidence", "unchecked", "reason")
    }
    return _answer(found.text, mode, plan, basis=basis, **details)


def chosen(
    choices: Sequence[str], log_odds: Iterable[float], mode: Mode, plan: Plan | None, **details: Any
) -> Answer:
    scores = np.fromiter(log_odds, float)
    best = int(scores.argmax())
    confidence = float(1 / np.exp(scores - scores[best]).sum())
    return _answer(choices[best], mode, plan, choice=best, confidence=confidence, **details)


def best_of(
    choices: Sequence[str], weighed: Weighed, mode: Mode, plan: Plan, **details: Any
) -> Answer:
    best = int(np.argmax(weighed.log_odds))
    details |= {"keyframes": weighed.keyframes[best]} if weighed.keyframes else {}
    return chosen(choices, weighed.log_odds, mode, plan, evidence=weighed.evidence[best], **details)


def _answer(text: str | None, mode: Mode, plan: Plan | None, **details: Any) -> Answer:
    return Answer(
        answer=text, mode=mode, plan=plan, read_as=plan.in_words() if plan else None, **details
    )
