"""Writing predictions as JSON Lines, and the report as JSON, Markdown and a plot."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sgraph.errors import SgraphError, UsageError
from sgraph.evaluate.report import Report
from sgraph.evaluate.tables import failure_line, headline, tables

JSON, MARKDOWN, PLOT = "report.json", "report.md", "report.png"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SgraphError(f"cannot write {path} ({error.strerror}); name another place") from error


def check_outputs(out: Path | None, folder: Path | None, inputs: Sequence[Path]) -> None:
    """Before the run, so that hours of work do not end at a mistyped path."""
    paths = [folder / name for name in (JSON, MARKDOWN, PLOT)] if folder else []
    for path in [*paths, out] if out else paths:
        with _writing(path):
            existed = path.exists()
            if existed and any(file.exists() and path.samefile(file) for file in inputs):
                raise UsageError(f"{path} is an input of this run; write to another file")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("a").close()
            if not existed:
                path.unlink()


def save_predictions(report: Report, path: Path) -> None:
    with _writing(path), path.open("w", encoding="utf-8") as file:
        file.writelines(prediction.model_dump_json() + "\n" for prediction in report.predictions)


def save_report(report: Report, folder: Path) -> None:
    from sgraph.evaluate.plot import save_plot

    with _writing(folder):
        (folder / JSON).write_text(report.model_dump_json(indent=2) + "\n", "utf-8")
        (folder / MARKDOWN).write_text(markdown(report), "utf-8")
        save_plot(report, folder / PLOT)


def markdown(report: Report) -> str:
    blocks = ["# Evaluation", _escape(headline(report)), f"![The results as a plot]({PLOT})"]
    for table in tables(report):
        rule = ["---" if i < table.text_columns else "---:" for i in range(len(table.header))]
        rows = (table.header, rule, *table.rows)
        lines = "\n".join(f"| {' | '.join(map(_escape, row))} |" for row in rows)
        blocks += [f"## {table.title}", lines, table.note]
    if report.failures:
        lines = "\n".join(f"- {_escape(failure_line(failure))}" for failure in report.failures)
        blocks += ["## Failures", lines]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escape(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~]|\b_|_\b", r"\\\g<0>", text)
