"""Writing facts, frames and a question into a prompt of bounded size."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from string import ascii_uppercase
from typing import TYPE_CHECKING

from sgraph.answer.grounding.scene import Scene
from sgraph.answer.types import Example, Question
from sgraph.graph import SEEN, Fact, Statement
from sgraph.graph.occurrences import Occurrence, in_order, sure
from sgraph.language.coverage import cover, share
from sgraph.language.terms import terms

if TYPE_CHECKING:
    from PIL.Image import Image

    from sgraph.models.protocol import Prompt

WORDS: dict[str, str] = tomllib.loads(
    files(__package__).joinpath("prompts.toml").read_text("utf-8")
)
LETTERS = ascii_uppercase
_LONGEST_LINE = 180


def relevant(question: Question, scene: Scene, most: int) -> list[Occurrence]:
    """What is stated of the window, or as much of it as is nearest to the question's words."""
    stated = [said for said, surest in scene.outline.statements.items() if surest >= SEEN]
    wanted = terms(" ".join([question.text, *question.choices]))
    nearness = dict(zip(stated, share(cover(wanted, stated), wanted), strict=True))
    nearest = set(sorted(stated, key=lambda said: -nearness[said])[:most])
    found = sure(scene.occurrences(nearest.__contains__, None, scene.window))
    return sorted(found, key=lambda o: (-nearness[o.statement], -o.confidence))[:most]


def timeline(occurrences: Sequence[Occurrence], scene: Scene) -> dict[str, tuple[Fact, ...]]:
    """A line for the attributes of each entity, then one for each occurrence, with its facts."""
    used = {e.id: e for o in occurrences for e in (o.subject, o.object) if e}
    names = {id: id if scene.outline.labels[e.label] > 1 else e.label for id, e in used.items()}
    lines: dict[str, tuple[Fact, ...]] = {}
    for id, entity in used.items():
        if looks := ", ".join(entity.attributes.values()):
            lines[WORDS["entity"].format(name=names[id], attributes=looks)] = ()
    for o in in_order(occurrences):
        said = Statement(names[o.subject.id], o.predicate, names[o.object.id] if o.object else None)
        line = WORDS["fact"].format(start=round(o.start_s), end=round(o.end_s), statement=said)
        lines[line] = (*lines.get(line, ()), *o.facts)
    return {line[:_LONGEST_LINE]: facts for line, facts in lines.items()}


def body(question: Question, facts: str, examples: Sequence[Example]) -> str:
    """Everything up to the instruction on how to reply."""
    lines = [facts, WORDS["question"].format(question=question.text)]
    lines += [
        WORDS["choice"].format(letter=letter, choice=choice)
        for letter, choice in zip(LETTERS, question.choices, strict=False)
    ]
    return "\n\n".join([*map(_worked, examples), "\n".join(filter(None, lines))])


def prompt(images: "Sequence[Image]", *lines: str, opening: str = "") -> "Prompt":
    from sgraph.models.protocol import Prompt

    return Prompt((*images, "\n".join(filter(None, lines))), opening)


def _worked(example: Example) -> str:
    lines = [
        example.facts,
        WORDS["question"].format(question=example.question),
        example.reasoning and WORDS["reasoning"].format(reasoning=example.reasoning),
        WORDS["answer"].format(answer=example.answer),
    ]
    return "\n".join(filter(None, lines))
