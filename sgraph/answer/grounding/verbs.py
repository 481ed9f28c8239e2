"""Which of a graph's predicates say what a question's verb says."""

from collections.abc import Sequence
from typing import NamedTuple

from sgraph.answer.grounding.inference import INFERRED
from sgraph.answer.grounding.places import POSTURES, placing, satisfies
from sgraph.answer.grounding.referents import is_indefinite, resolve
from sgraph.answer.grounding.scene import WORN, Scene
from sgraph.answer.grounding.slots import Match, Slot, fill
from sgraph.answer.plan import Link, Pattern, Thing
from sgraph.graph import Statement, Window
from sgraph.language import meaning
from sgraph.language.meaning import Action, action, covers, kind, noun
from sgraph.language.terms import PREPOSITIONS, lemma, words

BACKGROUND = ("", "present", "jolt", "lower", "touch", "approach", "move")
"""These come from boxes, and say where things are and not what anyone is doing."""
# Of model-written pairs of actions, paraphrases mostly score over the first, and other actions
# seldom over the second.
_MAY_MEAN, _MEANS = 0.55, 0.72


class Verb(NamedTuple):
    meant: Action
    """With no verb in it, the pattern is about being somewhere."""
    fits: set[Action]
    """The graph's predicates that say it."""


def read_verb(scene: Scene, pattern: Pattern) -> Verb:
    offered = {action(said.predicate) for said in scene.outline.statements}
    offered |= {action(event.kind) for event in scene.outline.events}
    said, means = action(pattern.predicate), pattern.means
    meant = (
        Action(means, means, phrase=means)
        if means in INFERRED
        else action(means)
        if means
        else said
    )
    if said.rest:  # "Left open" and "stay red" are about the state.
        state = action(said.rest[-1])
        if states := {other for other in offered if other.verb == state.verb}:
            return Verb(state, states)
    if not meant.verb:
        return Verb(meant, set())
    if meant.name == "use" and pattern.object and not pattern.object.asked:
        idle = (*BACKGROUND, *POSTURES, "look at")
        doings = {action(said.predicate) for said in scene.outline.statements if said.object}
        return Verb(meant, {o for o in doings if o.name not in idle or (o.verb and o.link)})
    if meant.phrase == "go" and len(pattern.things()) == 1:
        meant = action("leave")
    if meant.name in ("stand", "wait") and kind(pattern.subject.name) == "vehicle":
        meant = action("stop")
    literal = {o for o in offered if o.name == said.name and set(said.rest) <= set(o.rest)}
    literal = {o for o in literal if said.name == meant.name or o.phrase.startswith(said.phrase)}
    fits = scene.lexicon.verbs(meant, offered) | literal
    is_empty = meant.verb in meaning.BEING and not (meant.rest or literal or (meant.link and fits))
    return Verb(Action(), set()) if is_empty else Verb(meant, fits)


def regrouped(scene: Scene, pattern: Pattern) -> Pattern:
    """The same, with words moved between the verb and the slots where the graph needs that."""
    subject, links = pattern.subject, pattern.links
    if pattern.means == "stand up" and pattern.at == "end":  # It is how things end that counts.
        return pattern.model_copy(update={"means": "stand"})
    if pattern.means == "help" and not (pattern.object or is_indefinite(subject)):
        who = [referent.entity for referent in resolve(scene, subject, acts=True)]
        if who and who == scene.fallen:  # "Did she get help?"
            return pattern.model_copy(update={"subject": Thing(), "object": subject})
    for link in (link for link in links if link.preposition == "in" and subject.name):
        found = resolve(scene, link.thing)
        if found and found[0].entity.id.startswith(WORN):  # "the one in the parka"
            dressed = subject.model_copy(
                update={"details": (*subject.details, link.thing.in_words())}
            )
            rest = tuple(other for other in links if other is not link)
            return regrouped(scene, pattern.model_copy(update={"subject": dressed, "links": rest}))
    goals = [pattern.object, *(link.thing for link in links if link.preposition == "to")]
    if pattern.means == "enter" and any(
        g and (meaning.sex(g.name) or meaning.is_person(g.name)) for g in goals
    ):
        return pattern.model_copy(update={"means": "approach"})  # "Who came to her?"
    if links and not (pattern.object or pattern.means):
        whole = f"{pattern.predicate} {links[0].preposition}"
        if action(whole).name != action(pattern.predicate).name:  # "turn it on"
            change = {"predicate": whole, "object": links[0].thing, "links": links[1:]}
            return pattern.model_copy(update=change)
    said = words(pattern.predicate)
    for word in action(pattern.predicate).rest:
        is_label = not pattern.means and any(covers(noun(word), noun(x)) for x in scene.labels)
        if is_label or kind(word) in ("furniture", "surface"):
            return pattern.model_copy(update=_with_noun(pattern, said, said.index(word)))
    return pattern


def _with_noun(pattern: Pattern, said: list[str], at: int) -> dict[str, object]:
    """ "Turned the light on" has an object, and "fell out of bed" a place."""
    thing, joints = Thing(name=said[at]), [word for word in said[1:at] if word in PREPOSITIONS]
    if not (pattern.means or pattern.object or joints):
        return {"predicate": " ".join(said[:at] + said[at + 1 :]), "object": thing}
    link = Link(preposition=" ".join(joints) or "on", thing=thing)
    verb = " ".join(word for word in said[:at] if word not in joints)
    return {"predicate": verb, "links": (link, *pattern.links)}


def in_manner(match: Match, pattern: Pattern) -> Match | None:
    """Heeds the words beside the verb: getting on is not getting off, nor left right."""
    o = match.occurrence
    said, theirs = action(pattern.predicate), action(o.predicate)
    are_ways = said.link and placing(pattern.predicate) and placing(o.predicate)
    if theirs.verb == said.verb and are_ways and not satisfies(o, said.link):
        return None
    own = {*map(lemma, words(f"{o.predicate} {o.object.label if o.object else ''}"))}
    extra = [*words(pattern.manner), *(() if pattern.means else said.rest)]
    missing = {word for word in extra if lemma(word) not in own}
    if {"left", "right"} <= missing | set(theirs.rest):
        return None
    return match.granting(pattern.manner or pattern.predicate, doubt=True) if missing else match


def paraphrased(
    scene: Scene, pattern: Pattern, subject: Slot, slots: Sequence[Slot], window: Window
) -> list[Match]:
    """Facts about the same entities whose words are most like the question's. A noun that names
    nothing may be part of the verb, as in "give a cuddle"."""
    named = [slot for slot in slots if not slot.is_setting]
    known = [slot for slot in named if slot.referents != {}]
    loose = [slot.thing.name for slot in named if slot.referents == {}]
    asked = " ".join([pattern.predicate or pattern.means, *loose])

    def may_be(said: Statement) -> bool:
        ours, theirs = action(asked), action(said.predicate)
        is_about = subject.allows(said.subject) and (
            not known or any(s.allows(said.object) for s in known)
        )
        is_doing = theirs.name not in BACKGROUND or pattern.means == "approach"
        # Holding something else is not holding what was asked about.
        is_other_thing = bool(loose) and theirs.name == ours.name and theirs.name != "talk"
        return is_about and is_doing and not is_other_thing and not meaning.differ(ours, theirs)

    offered = [said for said in scene.outline.statements if may_be(said)]
    texts = [
        said.predicate if known else f"{said.predicate} {said.object or ''}" for said in offered
    ]
    alike = meaning.paraphrases(asked, texts)
    # With no object to go by, an answer would rest on the likeness alone.
    is_open = any(slot.referents is None for slot in known)
    best = max([(_MAY_MEAN + _MEANS) / 2 if is_open else _MAY_MEAN, *alike])
    nearest = {said for said, each in zip(offered, alike, strict=True) if each >= best - 1e-3}
    return [
        filled.plus(referent, subject.thing.asked).granting(asked, doubt=is_doubtful)
        for o in scene.occurrences(nearest.__contains__, subject.referents, window)
        for is_doubtful in [best < _MEANS or bool(loose and o.object and not known)]
        if (referent := subject.filled_by(o.subject))
        for filled in fill(scene, Match(o), known)
        if not filled.doubts
    ]
