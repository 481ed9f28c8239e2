"""Which entities a question's nouns and pronouns stand for."""

from sgraph.answer.grounding.details import Referent, with_detail
from sgraph.answer.grounding.inference import garments
from sgraph.answer.grounding.scene import WORN, Scene
from sgraph.answer.plan import Thing
from sgraph.graph import SEEN, Entity
from sgraph.graph.occurrences import sure
from sgraph.language import meaning
from sgraph.language.meaning import ANYONE, PLAIN, Fit, is_anything, is_pronoun, noun, sex
from sgraph.language.paraphrases import answering
from sgraph.language.terms import words


def is_indefinite(thing: Thing) -> bool:
    return thing.asked or thing.other or is_anything(thing.name) or thing.name.lower() in ANYONE


def resolve(
    scene: Scene, thing: Thing, *, acts: bool = False, in_focus: bool = True
) -> list[Referent]:
    """All but `that` and `other` are heeded. What `acts` is likely to be a person. With
    `in_focus`, "he" and "she" mean whom the clip is about, if there is such a person."""
    found = _named(scene, thing.name, acts)
    if in_focus and is_pronoun(thing.name) and sex(thing.name):
        agreeing = [referent for referent in found if sex(referent.entity.label)]
        found = [r for r in found if r.entity in scene.fallen] or agreeing or found
    if thing.owner:
        found = _owned(scene, found, thing.owner)
    for detail in thing.details:
        found = with_detail(scene, found, detail)
    for other in thing.besides:
        left_out = [r.entity for r in as_wearers(scene, resolve(scene, other))]
        found = [referent for referent in found if referent.entity not in left_out]
    return found


def as_wearers(scene: Scene, found: list[Referent]) -> list[Referent]:
    """In "where did red coat go?", the garment stands for a person."""
    return [
        r._replace(entity=scene.wearer(r.entity)) if r.entity.id.startswith(WORN) else r
        for r in found
    ]


def _named(scene: Scene, name: str, acts: bool) -> list[Referent]:
    said, nouns = noun(name), scene.lexicon.nouns
    before, _, head = said.rpartition(" ")
    if is_anything(name):
        return [*map(Referent, scene.entities(scene.labels))]
    if is_pronoun(name) and not scene.people:
        return [*map(Referent, scene.entities([x for x in scene.labels if scene.moves(x)]))]
    if is_pronoun(name) or name.lower() in ANYONE or said in answering("person", "nouns"):
        return [*map(Referent, _could_be(scene, name))]
    if head.isdigit():
        like = scene.entities(nouns(before, list(scene.labels)))
        return [Referent(entity) for entity in like if words(entity.id) == words(name)]

    stated = [label for label, surest in scene.labels.items() if surest >= SEEN]
    fits = nouns(name, stated)
    if max(fits.values(), default=Fit.NONE) < Fit.NARROWER:
        if found := _called(scene, name) or _worn(scene, name, loosely=not fits):
            return [*map(Referent, found)]
        may_be_role = (acts or name.istitle()) and not fits and meaning.may_be_person(name)
        if may_be_role or meaning.is_person(name):
            return _by_role(scene, name)
        fits = fits or nouns(name, list(scene.labels))
    # A "coffee cup" is a cup with a detail, but some food need not be the sandwich asked about.
    return [
        Referent(entity)
        if fit >= Fit.NARROWER
        else Referent(entity).granting(name, doubt=not before)
        for label, fit in fits.items()
        for entity in scene.entities([label])
    ]


def _called(scene: Scene, name: str) -> list[Entity]:
    said = set(words(name)) - meaning.FEMALE - meaning.MALE
    living = [x for x in scene.labels if x in scene.people or meaning.kind(x) == "animal"]
    return [e for e in scene.entities(living) if said & set(words(e.attributes.get("name", "")))]


def _worn(scene: Scene, name: str, *, loosely: bool) -> list[Entity]:
    worn = [o.parties[-1] for o in garments(scene, scene.entities(scene.people))]
    labels = list({garment.label: None for garment in worn})
    fitting = (
        labels if noun(name) == "clothes" else [x for x in labels if noun(x).endswith(noun(name))]
    )
    fitting = fitting or list(scene.lexicon.nouns(name, labels if loosely else []))
    return [garment for garment in worn if garment.label in fitting]


def _could_be(scene: Scene, name: str) -> list[Entity]:
    """The people whose label does not rule out a word's sex or age."""

    def age(text: str) -> str:
        head = noun(text).rpartition(" ")[2]
        return "young" if head in meaning.YOUNG else "grown" if head in PLAIN - {"person"} else ""

    def differs(label: str) -> bool:
        sexes, ages = {sex(name), sex(label)}, {age(name), age(label)}
        return sexes == {"male", "female"} or ages == {"young", "grown"}

    return scene.entities([label for label in scene.people if not differs(label)])


def _by_role(scene: Scene, name: str) -> list[Referent]:
    """Who may be meant by a word for a person that is nobody's label."""
    people, (before, _, head) = _could_be(scene, name), noun(name).rpartition(" ")
    if head in PLAIN:  # "The tracksuit guy" is told by a detail.
        agreeing = [
            entity for entity in people if not before and sex(entity.label) == sex(name) != ""
        ]
        found = [Referent(entity).granting(head) for entity in agreeing or people]
        return with_detail(scene, found, before) if before else found
    plain = [e for e in people if noun(e.label) in PLAIN or scene.lexicon.nouns(name, [e.label])]
    fallen = [entity for entity in people if entity in scene.fallen]
    unnamed = PLAIN | meaning.CARED_FOR | meaning.YOUNG
    if head in meaning.STAFF and (staff := [e for e in people if noun(e.label) not in unnamed]):
        return [Referent(entity).granting(name) for entity in staff]
    if head in meaning.CARED_FOR or name.istitle():
        return [Referent(entity).granting(name) for entity in fallen or plain]
    young = [entity for entity in people if noun(entity.label) in meaning.YOUNG]
    if doing := _doers(scene, people, meaning.deeds(noun(name), "doers"), before):
        return doing
    if doing := _doers(scene, [*plain, *young], meaning.deeds(noun(name), "likely_doers"), before):
        return [referent.granting(name, doubt=True) for referent in doing]
    # Nothing shows the role. Whoever has one is seldom the one who fell.
    others = [entity for entity in plain or people if entity not in fallen or head in meaning.YOUNG]
    return [Referent(entity).granting(name, doubt=True) for entity in others or plain]


def _doers(scene: Scene, people: list[Entity], deeds: list[str], thing: str) -> list[Referent]:
    """Those who do the first of the deeds that any of them does: to the van, for a van driver."""
    offered = {meaning.action(said.predicate) for said in scene.outline.statements}
    for deed in deeds:
        own = " ".join(meaning.action(deed).rest)
        fits = scene.lexicon.verbs(meaning.action(deed.removesuffix(own)), offered)
        of = own or thing
        doing = scene.doing({fit.name for fit in fits}, people)
        doing = [o for o in doing if meaning.action(o.predicate) in fits]
        if doing := [o for o in doing if not of or meaning.covers(of, noun(o.parties[-1].label))]:
            return [Referent(o.subject, facts=o.facts) for o in doing]
    return []


def _owned(scene: Scene, found: list[Referent], owner: str) -> list[Referent]:
    """Those that the owner wears or has to do with, if there are any."""
    who = [referent.entity for referent in resolve(scene, Thing(name=owner), acts=True)]
    labels = {referent.entity.label for referent in found}
    held = scene.occurrences(lambda said: said.object in labels, [entity.id for entity in who])
    theirs = {o.parties[-1].id for o in (*sure(held), *garments(scene, who))}
    if kept := [referent for referent in found if referent.entity.id in theirs]:
        return kept
    loose = [referent for referent in found if not referent.entity.id.startswith(WORN)]
    return [r.granting(f"{owner}'s") for r in loose] if who and not is_pronoun(owner) else loose
