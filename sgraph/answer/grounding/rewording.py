"""Statements that say what a question's verb phrase says, but in other words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sgraph.answer.grounding.inference import INFERRED
from sgraph.answer.grounding.places import BACKGROUND
from sgraph.answer.grounding.referents import resolve
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.grounding.slots import Slot
from sgraph.answer.plan import Pattern, Thing
from sgraph.graph import SEEN, Statement
from sgraph.language.meaning import action, differ, paraphrases, says

# Of model-written pairs of actions, paraphrases mostly score over the first, and other actions
# seldom over the second.
_MAY_MEAN, _MEANS = 0.6, 0.72


class Rewording(NamedTuple):
    statements: set[Statement]
    rest: Pattern
    """It has the slots that are not part of the phrase."""
    unchecked: str = ""
    is_doubtful: bool = False


def phrases(pattern: Pattern) -> Iterator[tuple[str, Pattern]]:
    """Each way to end the verb phrase, longest first, with the slots that are then left."""
    verb, thing = pattern.predicate, pattern.object
    if thing and not thing.asked:
        yield f"{verb} {thing.name}", pattern.model_copy(update={"object": None})
    for link in pattern.links[:1]:
        rest = pattern.model_copy(update={"links": pattern.links[1:]})
        if not link.thing.asked:
            yield f"{verb} {link.preposition} {link.thing.name}", rest
        if not thing:
            yield f"{verb} {link.preposition}", rest.model_copy(update={"object": link.thing})
    yield verb, pattern


def as_stated(scene: Scene, pattern: Pattern) -> Pattern | None:
    """The pattern, cut into verb and slots as a statement that paraphrases it is."""
    statements = [said for said, surest in scene.outline.statements.items() if surest >= SEEN]
    for phrase, rest in phrases(pattern):
        for said in statements:
            if says(phrase, said.predicate):
                things = (
                    [r.entity.label for r in resolve(scene, rest.object)] if rest.object else []
                )
                # "Getting out of" a car is not getting up, whatever the planner took it for.
                has_object = said.object in things and (rest != pattern or rest.means in INFERRED)
                if has_object or (rest != pattern and not (rest.object or said.object)):
                    return rest.model_copy(update={"predicate": phrase, "means": ""})
            elif said.object and not rest.object and says(phrase, _in_words(said)):
                own = {"predicate": said.predicate, "means": "", "object": Thing(name=said.object)}
                return rest.model_copy(update=own)
    return None


def listed(scene: Scene, pattern: Pattern) -> Iterator[Rewording]:
    """The listed paraphrases of the verb phrase, and then the signs of it."""
    for table in ("verbs", "signs"):
        for phrase, rest in phrases(pattern):
            found = {
                said
                for said in scene.outline.statements
                if says(phrase, said.predicate, table) or says(phrase, _in_words(said), table)
            }
            is_sign = table == "signs"
            yield Rewording(found, rest, phrase.strip() if is_sign else "", is_sign)


def likest(scene: Scene, pattern: Pattern, subject: Slot, slots: Sequence[Slot]) -> Rewording:
    """The statements about the same entities whose embedding is nearest to the verb phrase's. A
    noun that names nothing in the graph is taken as part of that phrase."""
    known = [slot for slot in slots if slot.referents != {} and not slot.is_setting]
    loose = [slot.thing for slot in slots if slot.referents == {} and not slot.is_setting]
    asked = " ".join([pattern.predicate or pattern.means, *(thing.name for thing in loose)])

    def may_be(said: Statement) -> bool:
        ours, theirs = action(asked), action(said.predicate)
        has_object = not known or any(slot.allows(said.object) for slot in known)
        # Holding something else is not holding what was asked about.
        is_other = differ(ours, theirs) or (bool(loose) and theirs.name == ours.name)
        is_doing = theirs.name not in BACKGROUND
        return subject.allows(said.subject) and has_object and is_doing and not is_other

    offered = [*filter(may_be, scene.outline.statements)]
    alike = paraphrases(asked, [said.predicate if known else _in_words(said) for said in offered])
    best = max([_MAY_MEAN, *alike])
    nearest = {said for said, each in zip(offered, alike, strict=True) if each >= best - 1e-3}
    rest = {
        "object": None if pattern.object in loose else pattern.object,
        "links": tuple(link for link in pattern.links if link.thing not in loose),
    }
    is_doubtful = best < _MEANS or bool(loose and any(said.object for said in nearest))
    return Rewording(nearest, pattern.model_copy(update=rest), asked, is_doubtful)


def _in_words(said: Statement) -> str:
    return f"{said.predicate} {said.object or ''}"
