"""Which of a graph's predicates say what a question's verb says."""

from typing import NamedTuple

from sgraph.answer.grounding.inference import INFERRED
from sgraph.answer.grounding.places import BACKGROUND, POSTURES, placing, satisfies
from sgraph.answer.grounding.referents import is_indefinite, resolve
from sgraph.answer.grounding.rewording import as_stated
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.grounding.slots import Match
from sgraph.answer.plan import Pattern, Thing
from sgraph.language import meaning
from sgraph.language.meaning import Action, action, kind, says
from sgraph.language.terms import lemma, words


class Verb(NamedTuple):
    meant: Action
    """With no verb in it, the pattern is about being somewhere."""
    fits: set[Action]
    """The graph's predicates that say it."""


def read_verb(scene: Scene, pattern: Pattern) -> Verb:
    offered = {action(said.predicate) for said in scene.outline.statements}
    offered |= {action(event.kind) for event in scene.outline.events}
    said, means = action(pattern.predicate), pattern.means
    meant = action(means) if means else said
    if means in INFERRED:
        meant = Action(means, means, phrase=means)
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
    is_whole = meant.verb == "go" and len(pattern.things()) == 1  # as in "the shutter went up"
    says_more = meant.rest or literal or (meant.link and (fits or is_whole))
    is_empty = meant.verb in meaning.BEING and not (says_more or means in INFERRED)
    return Verb(Action(), set()) if is_empty else Verb(meant, fits)


def regrouped(scene: Scene, pattern: Pattern) -> Pattern:
    """The same, with words moved between the verb and the slots where the graph needs that."""
    if restated := as_stated(scene, pattern):
        return restated
    return pattern.model_copy(update=_other_verb(pattern) or _other_parties(scene, pattern))


def _other_verb(pattern: Pattern) -> dict[str, object]:
    """For a verb that says nothing by itself, or is not whole."""
    said, links = action(pattern.predicate), pattern.links
    if pattern.object and said.verb in ("do", "perform"):  # "do the mopping"
        return {"predicate": pattern.object.name, "object": None}
    if pattern.object or pattern.means:
        return {}
    if said.phrase in INFERRED:
        return {"means": said.phrase}
    if said.phrase == "empty" and kind(pattern.subject.name) == "place":
        return {"means": "alone"}
    whole = " ".join([said.phrase, *(link.preposition for link in links[:1])]).strip()
    state, is_bare = whole.removeprefix("leave "), all(link.thing == Thing() for link in links)
    if state in ("on", "off") and is_bare and not is_indefinite(pattern.subject):
        return {"predicate": f"turn {state}", "links": ()}
    if links and action(whole).name != said.name:  # "turn it on"
        return {"predicate": whole, "object": links[0].thing, "links": links[1:]}
    return {}


def _other_parties(scene: Scene, pattern: Pattern) -> dict[str, object]:
    """For a question that names someone other than whom the graph says it of."""
    subject, links, means = pattern.subject, pattern.links, pattern.means
    if links and subject == Thing() and not pattern.predicate:  # "How long on the floor?"
        return {"subject": Thing(name="anyone")}
    vehicle, _, head = subject.name.lower().rpartition(" ")
    if head == "driver" and means in ("stop", "move"):
        return {"subject": Thing(name=vehicle or "vehicle")}
    if means == "help" and not (pattern.object or is_indefinite(subject)):
        who = [referent.entity for referent in resolve(scene, subject, acts=True)]
        if who and who == scene.fallen:  # "Did she get help?"
            return {"subject": Thing(), "object": subject}
    goals = filter(None, [pattern.object, *(k.thing for k in links if k.preposition == "to")])
    if means == "enter" and any(meaning.sex(g.name) or meaning.is_person(g.name) for g in goals):
        # "Who came to her?"
        is_shown = any(action(s.predicate).name == "approach" for s in scene.outline.statements)
        return {"means": "approach"} if is_shown else {"object": None, "links": ()}
    return {}


def in_manner(match: Match, pattern: Pattern) -> Match | None:
    """Heeds the words beside the verb: getting on is not getting off."""
    o = match.occurrence
    said, theirs = action(pattern.predicate), action(o.predicate)
    are_ways = said.link and placing(pattern.predicate) and placing(o.predicate)
    if says(said.phrase, theirs.phrase) and not pattern.manner:
        return match
    if theirs.verb == said.verb and are_ways and not satisfies(o, said.link):
        return None
    own = {*map(lemma, words(f"{o.predicate} {o.object.label if o.object else ''}"))}
    extra = [*words(pattern.manner), *(() if pattern.means else said.rest)]
    missing = {word for word in extra if lemma(word) not in own}
    return match.granting(pattern.manner or pattern.predicate, doubt=True) if missing else match
