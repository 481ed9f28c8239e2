"""`sgraph events`, `why`, `confirm`, `dismiss` and `rules`."""

from collections.abc import Sequence
from pathlib import Path

import click

from sgraph.cli.facts import print_facts, span
from sgraph.cli.options import json_option, open_corpus, scope_options
from sgraph.cli.output import notice, print_json, print_table, say
from sgraph.corpus.results import ClipEvent
from sgraph.corpus.scope import Scope, written
from sgraph.events.why import Explanation
from sgraph.graph.times import clock_time
from sgraph.graph.wording import account

_undo_option = click.option("--undo", is_flag=True, help="Take the verdict back.")


@click.command()
@click.argument("kind", required=False)
@click.option("--clip", help="Only this clip.")
@scope_options
@json_option
def events(kind: str | None, clip: str | None, scope: Scope, as_json: bool) -> None:
    """List falls, collisions and other events."""
    _print_events(open_corpus().events(kind, clip=clip, scope=scope), as_json)


@click.command()
@click.argument("clip")
@click.argument("event", required=False)
@click.option(
    "--limit", type=click.IntRange(1), default=5, show_default=True, help="Chains to show."
)
@json_option
def why(clip: str, event: str | None, limit: int, as_json: bool) -> None:
    """Show what led up to an event.

    EVENT is an id or a kind; by default, the clip's first event.
    """
    explanation = open_corpus().why(clip, event, limit=limit)
    if as_json:
        print_json(explanation)
    else:
        print_explanation(explanation)


def print_explanation(explanation: Explanation) -> None:
    found = explanation.event
    who = ", ".join(found.participants)
    say(
        f"{found.kind} at {clock_time(found.start_s)}: {who} (event {found.id})",
        "bold",
    )
    if explanation.account:
        say(explanation.account)
    say(
        "These came before it, which does not show that they caused it."
        if explanation.chains
        else "Nothing in the graph came before it."
    )
    for number, chain in enumerate(explanation.chains, 1):
        say(f"{number}. score {chain.score:.2f}")
        print_facts(chain.facts)


@click.command()
@click.argument("event_id")
@_undo_option
@json_option
def confirm(event_id: str, undo: bool, as_json: bool) -> None:
    """Mark an event as real."""
    _print_judged(open_corpus().judge(event_id, None if undo else "confirmed"), as_json)


@click.command()
@click.argument("event_id")
@_undo_option
@json_option
def dismiss(event_id: str, undo: bool, as_json: bool) -> None:
    """Mark an event as a false alarm."""
    _print_judged(open_corpus().judge(event_id, None if undo else "dismissed"), as_json)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--list", "listed", is_flag=True, help="Print the rules that the store keeps.")
@click.option("--remove", metavar="KIND", help="Remove a kept rule and its unjudged events.")
@json_option
def rules(files: tuple[Path, ...], listed: bool, remove: str | None, as_json: bool) -> None:
    """Apply event rules to every stored clip, and keep them for later clips."""
    if bool(files) + listed + (remove is not None) > 1:
        raise click.UsageError("give rule files, --list or --remove, and only one of them")
    corpus = open_corpus()
    if remove is not None:
        removed = corpus.remove_rule(remove)
        print_json(removed) if as_json else say(f"Removed the rule {removed.kind}")
    elif not listed:
        _print_events(corpus.apply_rules(files), as_json)
    elif as_json:
        print_json(corpus.rules())
    elif kept := corpus.rules():
        say("\n\n".join(rule.text for rule in kept))
    else:
        notice("The store keeps no rules of yours; add some with `sgraph rules FILE`.")


def _print_judged(event: ClipEvent, as_json: bool) -> None:
    if as_json:
        print_json(event)
    else:
        _print_events([event], as_json=False)


def _print_events(found: Sequence[ClipEvent], as_json: bool) -> None:
    if as_json:
        print_json(found)
    elif not found:
        notice("No events.")
    else:
        columns: dict[str, list[str]] = {
            "id": [e.id for e in found],
            "clip": [e.clip for e in found],
            "kind": [e.kind for e in found],
            "time": [span(e.start_s, e.end_s) for e in found],
            "who": [", ".join(e.participants) for e in found],
            "confidence": [f"{e.confidence:.2f}" for e in found],
            "camera": [e.camera or "" for e in found],
            "recorded": [written(e.at) for e in found],
            "verdict": [e.verdict or "" for e in found],
            "details": [account(e, {}) for e in found],
        }
        filled = {name: cells for name, cells in columns.items() if any(cells)}
        print_table(filled, zip(*filled.values(), strict=True))
