"""Rates with their intervals, latency, calibration and McNemar's test."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from scipy.stats import binomtest

from sgraph.graph import Frozen

CALIBRATION_BINS = 10


class Rate(Frozen):
    """`low` and `high` are Wilson's 95% interval."""

    count: int
    total: int
    value: float
    low: float
    high: float


class Latency(Frozen):
    median_s: float
    mean_s: float
    p95_s: float


class Bin(Frozen):
    confidence: float
    accuracy: float
    count: int


class Calibration(Frozen):
    expected_error: float
    brier: float
    bins: tuple[Bin, ...]


class Comparison(Frozen):
    """Two arms, on the scored questions that neither failed."""

    first: str
    second: str
    both: int
    only_first: int
    only_second: int
    neither: int
    p_value: float
    """McNemar's exact test, two-sided."""


def rate(outcomes: Iterable[bool]) -> Rate | None:
    seen = list(outcomes)
    if not seen:
        return None
    count, total = sum(seen), len(seen)
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Rate(count=count, total=total, value=count / total, low=low, high=high)


def latency(seconds: Sequence[float]) -> Latency | None:
    if not seconds:
        return None
    median_s, p95_s = np.percentile(seconds, [50, 95])
    return Latency(median_s=median_s, mean_s=fmean(seconds), p95_s=p95_s)


def calibration(outcomes: Sequence[tuple[float, bool]]) -> Calibration | None:
    """From each answer's confidence and whether it was right."""
    if not outcomes:
        return None
    groups = defaultdict(list)
    for confidence, right in outcomes:
        index = min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        groups[index].append((confidence, right))
    bins = tuple(
        Bin(
            confidence=fmean(confidence for confidence, _ in group),
            accuracy=fmean(right for _, right in group),
            count=len(group),
        )
        for _, group in sorted(groups.items())
    )
    return Calibration(
        expected_error=sum(b.count * abs(b.accuracy - b.confidence) for b in bins) / len(outcomes),
        brier=fmean((confidence - right) ** 2 for confidence, right in outcomes),
        bins=bins,
    )


def compare(first: str, second: str, pairs: Sequence[tuple[bool, bool]]) -> Comparison:
    only_first, only_second = pairs.count((True, False)), pairs.count((False, True))
    differing = only_first + only_second
    return Comparison(
        first=first,
        second=second,
        both=pairs.count((True, True)),
        only_first=only_first,
        only_second=only_second,
        neither=pairs.count((False, False)),
        p_value=binomtest(only_first, differing).pvalue if differing else 1.0,
    )
