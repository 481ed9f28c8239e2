"""Writing facts, frames and a question into a prompt of bounded size."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from string import ascii_uppercase

from PIL.Image import Image

from sgraph.answer.types import Example, Question
from sgraph.graph import Fact, Graph, in_time_order, statement
from sgraph.models.protocol import Prompt

WORDS: dict[str, str] = tomllib.loads(
    files(__package__).joinpath("prompts.toml").read_text("utf-8")
)
LETTERS = ascii_uppercase
MOST_FACTS = 16
_LONGEST_STATEMENT = 160


def timeline(facts: Sequence[Fact], graph: Graph) -> str:
    """The first facts that fit the budget, in time order."""
    facts = list(dict.fromkeys(facts))[:MOST_FACTS]
    labels = graph.labels()
    used = {entity for fact in facts for entity in (fact.subject, fact.object) if entity}
    shared = Counter(labels[entity] for entity in used)
    names = {entity: entity if shared[labels[entity]] > 1 else labels[entity] for entity in used}
    lines = [
        WORDS["fact"].format(
            start=round(fact.start_s),
            end=round(fact.end_s),
            statement=str(statement(fact, names))[:_LONGEST_STATEMENT],
        )
        for fact in in_time_order(facts)
    ]
    return "\n".join(lines) or WORDS["no_facts"]


def body(question: Question, facts: str, examples: Sequence[Example]) -> str:
    """Everything up to the instruction on how to reply."""
    lines = [facts, WORDS["question"].format(question=question.text)]
    lines += [
        WORDS["choice"].format(letter=letter, choice=choice)
        for letter, choice in zip(LETTERS, question.choices, strict=False)
    ]
    return "\n\n".join([*map(_worked, examples), "\n".join(filter(None, lines))])


def prompt(images: Sequence[Image], *lines: str, opening: str = "") -> Prompt:
    return Prompt((*images, "\n".join(filter(None, lines))), opening)


def _worked(example: Example) -> str:
    lines = [
        example.facts,
        WORDS["question"].format(question=example.question),
        example.reasoning and WORDS["reasoning"].format(reasoning=example.reasoning),
        WORDS["answer"].format(answer=example.answer),
    ]
    return "\n".join(filter(None, lines))
