"""The report in words and tables, shared by the terminal and Markdown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sgraph.evaluate.measures import Rate
from sgraph.evaluate.report import Failure, Report

# More columns than this do not fit 80 characters.
ARMS_IN_A_TABLE = 3
NONE = "-"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    """The first columns hold names, and the others figures."""


def headline(report: Report) -> str:
    counts = [_questions(report.questions), f"{report.scored} with answers"]
    if report.failed:
        counts.append(f"{report.failed} failed in some mode")
    return printable(f"{report.file}: {', '.join(counts)}. Model: {report.model}")


def failure_line(failure: Failure, most_ids: int | None = None) -> str:
    ids = failure.question_ids
    named = ", ".join(ids[:most_ids]) + (", …" if most_ids and len(ids) > most_ids else "")
    return printable(
        f"{failure.error} ({', '.join(failure.arms)}; {_questions(len(ids))}: {named})"
    )


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def tables(report: Report) -> list[Table]:
    every = (
        *_accuracy(report),
        *_open_answers(report),
        _unique_hits(report),
        _calibration(report),
        _latency(report),
    )
    return [table for table in every if table.rows]


def _questions(count: int) -> str:
    return f"{count} question{'' if count == 1 else 's'}"


def _percent(value: float | None) -> str:
    return NONE if value is None else f"{100 * value:.1f}"


def _rate(rate: Rate | None) -> str:
    return f"{_percent(rate.value)} ({_percent(rate.low)}-{_percent(rate.high)})" if rate else NONE


def _seconds(value: float | None) -> str:
    return NONE if value is None else f"{value:.3f}" if value < 10 else f"{value:.1f}"


def _accuracy(report: Report) -> Iterator[Table]:
    notes = ["Brackets hold the 95% interval."]
    if report.failed:
        notes.append("A failed question counts as wrong.")
    if bias := report.language_bias:
        notes.append(
            f"Language bias: with no video the model picks the right choice in "
            f"{_percent(bias.blind.value)}%, where chance gives {_percent(bias.chance)}%."
        )
    for start in range(0, len(report.arms), ARMS_IN_A_TABLE):
        arms = report.arms[start : start + ARMS_IN_A_TABLE]
        rates = [(name, [arm.by_type[name] for arm in arms]) for name in arms[0].by_type]
        rates += [(name, [arm.totals[name] for arm in arms]) for name in arms[0].totals]
        rates.append(("all", [arm.accuracy for arm in arms]))
        rows = [[printable(n), str(r[0].total), *map(_rate, r)] for n, r in rates if r[0]]
        if rows and report.failed:
            rows.append(["failed", "", *(str(arm.failed) for arm in arms)])
        note = "\n".join(notes) if arms[-1] is report.arms[-1] else ""
        yield Table("Accuracy, %", ["type", "n", *(arm.name for arm in arms)], rows, note)


def _open_answers(report: Report) -> Iterator[Table]:
    arms = [(arm.name, arm.open) for arm in report.arms if arm.open]
    yield Table(
        "Open answers, %",
        ["mode", "exact match", "VQA accuracy", "BLEU-1", "BLEU-4", "ROUGE-L"],
        [
            [
                n,
                _rate(s.exact_match),
                *map(_percent, (s.vqa_accuracy, s.bleu_1, s.bleu_4, s.rouge_l)),
            ]
            for n, s in arms
            if s.exact_match
        ],
    )
    yield Table(
        "Not seen, % of open questions",
        ["mode", "not seen", "not seen, if absent", "answered, if present"],
        [
            [n, *map(_rate, (s.not_seen, s.not_seen_when_absent, s.answered_when_present))]
            for n, s in arms
        ],
    )


def _unique_hits(report: Report) -> Table:
    return Table(
        "Unique hits",
        ["A", "B", "only A", "only B", "both", "neither", "McNemar p"],
        [
            [
                c.first,
                c.second,
                *map(str, (c.only_first, c.only_second, c.both, c.neither)),
                f"{c.p_value:.3f}" if c.p_value >= 0.001 else "<0.001",
            ]
            for c in report.comparisons
        ],
        "Without the questions that A or B failed." if report.failed else "",
        text_columns=2,
    )


def _calibration(report: Report) -> Table:
    return Table(
        "Calibration, lower is better",
        ["mode", "expected error", "Brier score"],
        [
            [arm.name, f"{arm.calibration.expected_error:.3f}", f"{arm.calibration.brier:.3f}"]
            for arm in report.arms
            if arm.calibration
        ],
    )


def _latency(report: Report) -> Table:
    note = "Loading a model is not counted."
    if any(arm.ingest_s for arm in report.arms):
        note += "\nIngest costs less where a frame has been seen before, in any run."
    if cached := sum(arm.cached for arm in report.arms):
        note += f"\nAnswers from the cache ({cached}) keep their first time."
    return Table(
        "Time, seconds",
        ["mode", "ask median", "ask mean", "ask p95", "ingest total", "ingest/question"],
        [
            [
                arm.name,
                *map(_seconds, (arm.asking.median_s, arm.asking.mean_s, arm.asking.p95_s)),
                _seconds(arm.ingest_s),
                _seconds(arm.ingest_per_question_s),
            ]
            for arm in report.arms
            if arm.asking
        ],
        note,
    )
