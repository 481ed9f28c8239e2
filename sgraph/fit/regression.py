"""One kind's weights from its examples, and how well they do on clips that they have not seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from sgraph.extract.boxes import Floats
from sgraph.graph import Frozen
from sgraph.models.profiles import BIAS, LIKELY, Candidate

# Moving a weight so far that its term changes by one standard deviation of log-odds costs as much
# as this many nats of error. So a few examples move the weights a little, and many move them far.
_PULL = 1.0
# The bias must be freer when it has to make up for the other weights' moves.
_BIAS_SPREAD = 0.25
_FOLDS = 5
# With fewer true examples than this, or fewer false ones, only the bias moves.
_FEWEST = 10


class Example(NamedTuple):
    clip: int
    candidate: Candidate
    is_true: bool


class KindFit(Frozen):
    """The last three are cross-validated by clip, over the examples that would be stated."""

    kind: str
    examples: int
    true: int
    stated: int
    mean_confidence: float | None
    share_true: float | None


def fitted(
    examples: Sequence[Example], start: Mapping[str, float]
) -> tuple[dict[str, float], KindFit]:
    names = [*(name for name in start if name != BIAS), BIAS]
    rows = np.array(
        [[{BIAS: 1, **e.candidate.evidence}.get(n, 0) for n in names] for e in examples]
    )
    labels = np.array([example.is_true for example in examples])
    # The views of one statement in one clip are far from independent.
    repeats = Counter((e.clip, e.candidate.statement) for e in examples)
    counts = np.array([repeats[e.clip, e.candidate.statement] ** -0.5 for e in examples])
    before = np.array([start.get(name, 0.0) for name in names])

    is_enough = min(labels.sum(), (~labels).sum()) >= _FEWEST
    spreads = np.maximum(rows[:, :-1].var(axis=0), 1e-3)
    pulls = _PULL * np.append(spreads, _BIAS_SPREAD if is_enough else 1)
    bounds = [(None, None) if is_enough or n == BIAS else (start[n],) * 2 for n in names]

    def weights_from(used: np.ndarray) -> Floats:
        x, signs, count = rows[used], np.where(labels[used], 1, -1), counts[used]

        def loss(weights: Floats) -> tuple[float, Floats]:
            margins, moved = signs * (x @ weights), weights - before
            value = pulls @ moved**2 - count @ log_expit(margins)
            return value, 2 * pulls * moved - x.T @ (count * signs * expit(-margins))

        return np.asarray(minimize(loss, before, jac=True, bounds=bounds).x)

    folds, unseen = np.array([e.clip % _FOLDS for e in examples]), np.zeros(len(rows))
    for fold in set(folds):
        unseen[folds == fold] = expit(rows[folds == fold] @ weights_from(folds != fold))
    stated = unseen >= LIKELY

    def mean(values: np.ndarray) -> float | None:
        return float(np.average(values[stated], weights=counts[stated])) if stated.any() else None

    return dict(zip(names, weights_from(folds >= 0).round(3).tolist(), strict=True)), KindFit(
        kind=examples[0].candidate.kind,
        examples=len(examples),
        true=int(labels.sum()),
        stated=int(stated.sum()),
        mean_confidence=mean(unseen),
        share_true=mean(labels),
    )
