"""Entities, occurrences and their absence, in the words that a person would use."""

from collections import Counter
from collections.abc import Iterable, Sequence

import lemminflect

from sgraph.answer.grounding.details import colour_of
from sgraph.answer.grounding.scene import SLACK_S, WORN, Scene
from sgraph.answer.plan import Pattern, Thing
from sgraph.graph import Entity
from sgraph.graph.occurrences import Occurrence
from sgraph.graph.times import clip_time
from sgraph.language.meaning import ANYONE, action, is_anything, is_pronoun, kind, noun

_ADJECTIVES = ("open", "closed", "wet", "present", "alone", "stopped")
_MOMENTARY = ("fall", "collide", "stand up", "put down", "open", "close", "drop", "throw")
_MOST_NAMED = 6


def listing(parts: Iterable[str], most: int = 8) -> str:
    said = list(dict.fromkeys(parts))
    said = said if len(said) <= most else [*said[: most - 1], f"{len(said) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))


def quoted(parts: Iterable[str]) -> str:
    return listing(f'"{part}"' for part in parts)


def name(scene: Scene, entity: Entity) -> str:
    """The label, with what tells it from others of its kind."""
    label, traits = entity.label.replace("_", " "), entity.attributes
    is_one_of_many = scene.outline.labels.get(entity.label, 1) > 1 and not entity.id.startswith(
        WORN
    )
    if "clothing" in traits and (is_one_of_many or label == "person"):
        label += f" in the {traits['clothing']}"
    elif (is_one_of_many or kind(label) == "vehicle") and (colour := colour_of(entity)):
        label = f"{colour} {label}"
    return traits.get("name") or f"the {label}" + f" ({entity.id})" * is_one_of_many


def names(scene: Scene, entities: Sequence[Entity]) -> str:
    """Each by name; or, of many, how many there are of each label."""
    if len(entities) <= _MOST_NAMED:
        return listing(name(scene, entity) for entity in entities)
    counts = Counter(entity.label.replace("_", " ") for entity in entities).most_common()
    return listing((f"{n} {label if n == 1 else _plural(label)}" for label, n in counts), most=20)


def _plural(label: str) -> str:
    *before, head = label.split() or [label]
    plural = "people" if head == "person" else lemminflect.getInflection(head, "NNS")[0]
    return " ".join([*before, plural])


def doing(scene: Scene, o: Occurrence) -> str:
    """What is done, in the graph's own words."""
    said = o.predicate.replace("_", " ")
    return f"{said} {name(scene, o.object)}" if o.object else said


def deed(scene: Scene, o: Occurrence, *, ongoing: bool = False) -> str:
    """The same in the past tense; with `ongoing`, what lasts is said as "was sitting"."""
    said, verb = doing(scene, o), action(o.predicate)
    first, _, rest = said.partition(" ")
    is_verb = verb.verb and lemminflect.getAllLemmas(first, "VERB") and said not in _ADJECTIVES
    if not is_verb or (ongoing and first.endswith("ing") and verb.name not in _MOMENTARY):
        return f"was {said}"
    past = "lay" if verb.verb == "lie" else lemminflect.getInflection(verb.verb, "VBD")[0]
    return f"{past} {rest}".strip()


def clause(scene: Scene, o: Occurrence, *, ongoing: bool = False) -> str:
    return f"{name(scene, o.subject)} {deed(scene, o, ongoing=ongoing)}"


def time(o: Occurrence) -> str:
    start, end = clip_time(o.start_s), clip_time(o.end_s)
    return f"at {start}" if o.end_s - o.start_s <= 4 * SLACK_S else f"from {start} to {end}"


def ending(scene: Scene, o: Occurrence) -> str:
    """Says so if something ends only because the clip or the track does."""
    if o.end_s >= scene.window.end_s - SLACK_S / 2:
        is_whole = scene.window.end_s == scene.clip.duration_s
        return f", until the {'clip' if is_whole else 'window'} ends"
    lost_s = scene.lost_s(o.subject)
    return ", until the track is lost" if lost_s is not None and o.end_s >= lost_s else ""


def unseen(pattern: Pattern) -> str:
    """That nothing of a pattern's shape was seen."""

    def said(thing: Thing) -> str:
        if is_anything(thing.name):
            return "anything"
        is_bare = (
            thing.owner
            or is_pronoun(thing.name)
            or thing.name.istitle()
            or thing.name.lower() in ANYONE
        )
        return thing.in_words() if is_bare else f"the {thing.in_words()}"

    subject, own = pattern.subject, action(pattern.predicate)
    verb = own.phrase if pattern.object and not own.rest else pattern.means or own.phrase
    verb = (
        verb
        if action(verb).verb and verb not in (*_ADJECTIVES, "down")
        else f"be {verb}" * bool(verb)
    )
    rest = ["with " * (verb == "collide") + said(pattern.object)] if pattern.object else []
    rest += [f"{link.preposition} {said(link.thing)}".strip() for link in pattern.links]
    was = "were" if noun(subject.name) not in (subject.name.lower(), "") else "was"
    rest += [f"a {pattern.order} time"] * (pattern.order in ("second", "third"))
    if is_anything(subject.name) or subject.name.lower() in ANYONE:
        is_someone = subject.name.lower() in (*ANYONE, "who", *[""] * (verb != "collide"))
        opening = f"{'nobody' if is_someone else 'nothing'}{' else' * subject.other} was seen"
    elif subject.asked or not (verb or rest):
        opening = f"no {subject.in_words()} {was} seen"
    else:
        opening = f"{said(subject)} {was} not seen"
    return " ".join([opening, *[f"to {verb}"] * bool(verb), *rest, *["again"] * pattern.again])
