"""`sgraph ask`."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import click

from sgraph.answer.types import MODES, Answer, CitedKeyframe
from sgraph.cli import options
from sgraph.cli.facts import print_facts, span
from sgraph.cli.output import notice, print_json, say
from sgraph.errors import UsageError
from sgraph.graph.times import clock_time

_MOST_SHOWN = 12


@click.command()
@click.argument("clip")
@click.argument("question", required=False)
@click.option("--choice", "choices", multiple=True, help="A possible answer. Repeat it.")
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default="auto",
    show_default=True,
    help="What answers: the graph, a model that reads it, frames, or a mix.",
)
@click.option(
    "--from", "start_s", type=options.SECONDS, default=0.0, help="Ask about the clip from here."
)
@click.option(
    "--to", "end_s", type=options.SECONDS, default=math.inf, help="Ask about the clip up to here."
)
@options.model_option
@options.style_options
@click.option("--show-plan", is_flag=True, help="Also print how the question was read.")
@click.option("--show-prompt", is_flag=True, help="Also print what the model read.")
@options.json_option
def ask(
    clip: str,
    question: str | None,
    show_plan: bool,
    show_prompt: bool,
    as_json: bool,
    **asking: Any,
) -> None:
    """Answer a question about a clip, with the evidence.

    CLIP is a name or a file; a new file is ingested first. Without QUESTION, ask as many as you
    like while everything stays loaded.
    """
    corpus = options.open_corpus()
    if question is not None:
        answer = corpus.ask(clip, question, **asking)
        if as_json:
            print_json(answer.model_dump(exclude=None if show_prompt else {"prompt"}))
        else:
            print_answer(answer, show_plan, show_prompt)
        return
    if asking.pop("choices") or as_json:
        raise UsageError("--choice and --json need a QUESTION")
    corpus.clip(clip, ingest_with=asking["model"])
    from sgraph.answer.modes import prepare

    prepare(asking["model"], asking["mode"])
    for line in _questions():
        text, *choices = (part.strip() for part in line.split("|"))
        try:
            print_answer(corpus.ask(clip, text, choices, **asking), show_plan, show_prompt)
        except UsageError as error:
            notice(str(error), "red")


def print_answer(answer: Answer, show_plan: bool = False, show_prompt: bool = False) -> None:
    if show_plan:
        say(answer.read_as or f"{answer.mode} mode makes no plan.", "dim")
    if show_prompt:
        say(f"{answer.prompt or 'No model read anything.'}\n", "dim")
    say(answer.answer or f"Cannot tell: {answer.reason}.", "bold")
    if answer.answer and answer.unchecked:
        say(f"  not checked: {', '.join(answer.unchecked)}")
    print_facts(answer.evidence[:_MOST_SHOWN])
    if len(answer.evidence) > _MOST_SHOWN:
        say(f"  and {len(answer.evidence) - _MOST_SHOWN} more facts; --json lists them all")
    for keyframe in answer.keyframes:
        say(f"  {span(keyframe.start_s, keyframe.end_s)}  {described(keyframe)}")
    if answer.frames_s:
        say("  frames at " + ", ".join(map(clock_time, answer.frames_s)))
    sureness = f"confidence {answer.confidence:.2f}, " if answer.answer else ""
    say(f"from the {answer.basis}, {sureness}{answer.seconds:.2f} s", "dim")


def described(keyframe: CitedKeyframe) -> str:
    of = f" of {keyframe.entity}" if keyframe.entity else ""
    return f"keyframe{of}" + (f": {keyframe.caption}" if keyframe.caption else "")


def _questions() -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() history and line editing)
        notice("Ask away. For choices: question | one | other. Ctrl-D or `quit` ends.")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("? " if sys.stdin.isatty() else "").strip()).lower() not in (
            "quit",
            "exit",
        ):
            if line:
                yield line
