"""From predictions to the figures of a run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

from pydantic import Field

from sgraph.answer.types import Mode
from sgraph.evaluate import measures, scoring
from sgraph.evaluate.items import NOT_SEEN, Arm, Item, Prediction
from sgraph.evaluate.measures import Calibration, Comparison, Latency, Rate, rate
from sgraph.graph import Frozen

UNTYPED = "other"
NEXT_QA_TOTALS = {
    "causal": ("CW", "CH"),
    "temporal": ("TN", "TC"),
    "descriptive": ("DC", "DL", "DO"),
}
Outcomes = Sequence[tuple[Item, Prediction]]


class OpenScores(Frozen):
    """Over the questions without choices. A figure is None when no question applies."""

    not_seen: Rate | None
    not_seen_when_absent: Rate | None
    answered_when_present: Rate | None
    exact_match: Rate | None
    vqa_accuracy: float | None
    bleu_1: float | None
    bleu_4: float | None
    rouge_l: float | None


class ArmReport(Frozen):
    name: str
    mode: Mode
    extractor: str | None
    sampling: str | None
    failed: int
    cached: int
    accuracy: Rate | None
    by_type: dict[str, Rate | None]
    totals: dict[str, Rate | None] = Field(default_factory=dict)
    """Over groups of types, where the benchmark defines some."""
    open: OpenScores | None
    asking: Latency | None
    ingest_s: float | None
    """The time to build every graph that this arm read, each counted once."""
    ingest_per_question_s: float | None
    calibration: Calibration | None


class Bias(Frozen):
    """What the wording alone gives away, on the questions with choices."""

    blind: Rate
    chance: float


class Failure(Frozen):
    error: str
    arms: tuple[str, ...]
    question_ids: tuple[str, ...]


class Report(Frozen):
    file: str
    model: str
    questions: int
    scored: int
    failed: int
    """Questions that failed in at least one arm."""
    arms: tuple[ArmReport, ...]
    comparisons: tuple[Comparison, ...]
    language_bias: Bias | None
    failures: tuple[Failure, ...]
    predictions: tuple[Prediction, ...] = Field(default=(), exclude=True, repr=False)


def summarise(
    file: str,
    model: str,
    items: Sequence[Item],
    arms: Sequence[Arm],
    predictions: Sequence[Prediction],
) -> Report:
    """There must be one prediction for each item and arm."""
    found = {(p.arm, p.question_id): p for p in predictions}
    outcomes = {arm: [(item, found[arm.name, item.id]) for item in items] for arm in arms}
    blind = next((outcomes[arm] for arm in arms if arm.mode == "blind"), [])
    pairings = ((a, b, _paired(outcomes[a], outcomes[b])) for a, b in combinations(arms, 2))
    return Report(
        file=file,
        model=model,
        questions=len(items),
        scored=sum(bool(item.answers) for item in items),
        failed=len({p.question_id for p in predictions if p.error}),
        arms=tuple(_arm_report(arm, outcomes[arm]) for arm in arms),
        comparisons=tuple(measures.compare(a.name, b.name, p) for a, b, p in pairings if p),
        language_bias=_bias(blind),
        failures=_failures(predictions),
        predictions=tuple(found[arm.name, item.id] for item in items for arm in arms),
    )


def _arm_report(arm: Arm, outcomes: Outcomes) -> ArmReport:
    predictions = [prediction for _, prediction in outcomes]
    scored = [p for p in predictions if p.correct is not None]
    ingests = [p.ingest_s for p in predictions if p.ingest_s is not None]
    types = defaultdict(list)
    if any(p.type for p in scored):
        for p in scored:
            types[p.type or UNTYPED].append(bool(p.correct))
    return ArmReport(
        name=arm.name,
        mode=arm.mode,
        extractor=arm.settings.extractor if arm.settings else None,
        sampling=arm.settings.sampling if arm.settings else None,
        failed=sum(bool(p.error) for p in predictions),
        cached=sum(p.cached for p in predictions),
        accuracy=rate(bool(p.correct) for p in scored),
        by_type={name: rate(types[name]) for name in sorted(types)},
        totals=_totals(types),
        open=_open_scores([(item, p) for item, p in outcomes if not item.question.choices]),
        asking=measures.latency([p.seconds for p in predictions if p.seconds is not None]),
        ingest_s=sum(ingests) if ingests else None,
        ingest_per_question_s=fmean(ingests) if ingests else None,
        calibration=measures.calibration(
            [(p.confidence, bool(p.correct)) for p in scored if p.confidence is not None]
        ),
    )


def _totals(types: Mapping[str, list[bool]]) -> dict[str, Rate | None]:
    groups = {
        name: [correct for member in members for correct in types.get(member, ())]
        for name, members in NEXT_QA_TOTALS.items()
    }
    totals = {name: rate(outcomes) for name, outcomes in groups.items() if outcomes}
    is_next_qa = sum(map(len, groups.values())) == sum(map(len, types.values()))
    # The total of a lone group is the overall accuracy.
    return totals if is_next_qa and len(totals) > 1 else {}


def _open_scores(outcomes: Outcomes) -> OpenScores | None:
    if not outcomes:
        return None

    def text(prediction: Prediction) -> str:
        return "" if prediction.error else scoring.normalise(prediction.answer)

    scored = [(item, p) for item, p in outcomes if item.answers]
    absent = {item.id for item, _ in scored if NOT_SEEN in map(scoring.normalise, item.answers)}
    present = [(item, p) for item, p in scored if item.id not in absent]
    texts = [text(p) for _, p in present]
    references = [item.votes or item.answers for item, _ in present]
    voted = [scoring.vqa_accuracy(text(p), item.votes) for item, p in scored if item.votes]
    return OpenScores(
        not_seen=rate(text(p) == NOT_SEEN for _, p in outcomes),
        not_seen_when_absent=rate(text(p) == NOT_SEEN for i, p in scored if i.id in absent),
        answered_when_present=rate(given not in ("", NOT_SEEN) for given in texts),
        exact_match=rate(bool(p.correct) for _, p in scored),
        vqa_accuracy=fmean(voted) if voted else None,
        bleu_1=scoring.bleu(texts, references, 1) if present else None,
        bleu_4=scoring.bleu(texts, references, 4) if present else None,
        rouge_l=scoring.rouge_l(texts, references) if present else None,
    )


def _paired(first: Outcomes, second: Outcomes) -> list[tuple[bool, bool]]:
    """Without failures, which would make a missing video count as a win for blind."""
    return [
        (bool(one.correct), bool(other.correct))
        for (item, one), (_, other) in zip(first, second, strict=True)
        if item.answers and not (one.error or other.error)
    ]


def _bias(blind: Outcomes) -> Bias | None:
    chosen = [(item, p) for item, p in blind if item.choice is not None]
    accuracy = rate(bool(p.correct) for _, p in chosen)
    if accuracy is None:
        return None
    return Bias(blind=accuracy, chance=fmean(1 / len(i.question.choices) for i, _ in chosen))


def _failures(predictions: Sequence[Prediction]) -> tuple[Failure, ...]:
    causes = defaultdict(list)
    for prediction in predictions:
        if prediction.error:
            causes[prediction.error].append(prediction)
    return tuple(
        Failure(
            error=error,
            arms=tuple(dict.fromkeys(p.arm for p in failed)),
            question_ids=tuple(dict.fromkeys(p.question_id for p in failed)),
        )
        for error, failed in causes.items()
    )
