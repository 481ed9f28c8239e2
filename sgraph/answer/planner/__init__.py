"""From a question's words to its plan."""

from collections.abc import Sequence

from pydantic import ValidationError

from sgraph.answer.plan import Pattern, Plan
from sgraph.answer.planner.assembly import assemble
from sgraph.answer.planner.tagger import Tagged, tag


def read_question(text: str) -> Plan:
    return _plan(tag([text])[0])


def read_choices(choices: Sequence[str]) -> list[Pattern]:
    return [_plan(tagged._replace(intent="other")).pattern for tagged in tag(choices)]


def _plan(tagged: Tagged) -> Plan:
    try:
        return assemble(tagged.intent, tagged.words)
    except ValidationError:  # More clauses or details than a plan may hold.
        return Plan(asks="other")
