"""The report as one figure: accuracy by type, time, and calibration."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sgraph.evaluate.report import ArmReport, Report
from sgraph.evaluate.tables import printable

MAX_TYPES = 12
_STYLE = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
}


def save_plot(report: Report, path: Path) -> None:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(10, 8 if report.scored else 4), layout="constrained")
        layout = "aa;tc" if report.scored else "t"
        axes = figure.subplot_mosaic(layout)
        _time(axes["t"], report)
        if report.scored:
            _accuracy(axes["a"], report.arms)
            _calibration(axes["c"], report.arms)
        names = [f"{a.name} ({a.failed} failed)" if a.failed else a.name for a in report.arms]
        keys = [Patch(color=f"C{index}", label=name) for index, name in enumerate(names)]
        figure.legend(handles=keys, loc="outside upper center", ncols=4, frameon=False)
        figure.savefig(path, dpi=130)


def _accuracy(axes: Axes, arms: Sequence[ArmReport]) -> None:
    sizes = {name: rate.total for name, rate in arms[0].by_type.items() if rate}
    names = sorted(sorted(sizes, key=lambda name: -sizes[name])[:MAX_TYPES])
    width = 0.8 / len(arms)
    for index, arm in enumerate(arms):
        rates = [rate for rate in (arm.accuracy, *map(arm.by_type.get, names)) if rate]
        axes.bar(
            [place - 0.4 + (index + 0.5) * width for place in range(len(rates))],
            [100 * rate.value for rate in rates],
            width,
            yerr=[
                [100 * max(0, rate.value - rate.low) for rate in rates],
                [100 * max(0, rate.high - rate.value) for rate in rates],
            ],
            color=f"C{index}",
            error_kw={"elinewidth": 1, "ecolor": "0.2"},
        )
    labels = [f"{printable(n):.16}\nn={sizes[n]}" for n in names]
    axes.set_xticks(range(len(names) + 1), ["all", *labels])
    largest = f" (the {MAX_TYPES} largest types)" if len(sizes) > MAX_TYPES else ""
    axes.set(title=f"Accuracy with 95% intervals{largest}", ylabel="% right", ylim=(0, 100))
    axes.grid(axis="y")


def _time(axes: Axes, report: Report) -> None:
    for index, arm in enumerate(report.arms):
        if arm.asking:
            asking_s = arm.asking.mean_s
            bars = axes.barh(index, asking_s, color=f"C{index}")
            label = f"{asking_s:.3g}"
            if ingest_s := arm.ingest_per_question_s:
                bars = axes.barh(index, ingest_s, left=asking_s, color=f"C{index}", alpha=0.3)
                label += f" + {ingest_s:.3g}"
            axes.bar_label(bars, [label], padding=3)
    axes.set_yticks(range(len(report.arms)), [arm.name for arm in report.arms])
    axes.invert_yaxis()
    axes.margins(x=0.3)
    pale = " (pale: ingest)" if any(arm.ingest_s for arm in report.arms) else ""
    axes.set(title=f"Mean time for a question{pale}", xlabel="seconds")


def _calibration(axes: Axes, arms: Sequence[ArmReport]) -> None:
    axes.plot([0, 1], [0, 1], "--", color="0.6", linewidth=1)
    for index, arm in enumerate(arms):
        if arm.calibration:
            bins = arm.calibration.bins
            points = [b.confidence for b in bins], [b.accuracy for b in bins]
            total = sum(b.count for b in bins)
            axes.plot(*points, color=f"C{index}", linewidth=1, alpha=0.5)
            axes.scatter(*points, [10 + 250 * b.count / total for b in bins], color=f"C{index}")
    axes.set(title="Calibration (area: share of answers)", xlabel="confidence", ylabel="accuracy")
