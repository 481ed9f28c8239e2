"""Laying a pattern over a scene: the occurrences that fit it, and what could not be checked."""

from collections.abc import Iterable, Iterator

from sgraph.answer.grounding import places, rewording, verbs
from sgraph.answer.grounding.details import Referent
from sgraph.answer.grounding.inference import (
    INFERRED,
    SWITCHES,
    placings,
    riders,
    switched,
    together,
)
from sgraph.answer.grounding.referents import as_wearers, resolve
from sgraph.answer.grounding.scene import Scene
from sgraph.answer.grounding.slots import Match, Slot, fill, stated
from sgraph.answer.plan import Pattern, Thing
from sgraph.graph import WHOLE, Entity, Statement, Window
from sgraph.graph.occurrences import Occurrence, sure
from sgraph.language.meaning import (
    STATES,
    Action,
    action,
    is_anything,
    is_pronoun,
    is_shipped_thing,
    kind,
    noun,
)

# Verbs that say the same with subject and object swapped.
_MUTUAL = ("collide", "meet", "shake", "hug", "kiss", "fight")


class Grounded:
    """A pattern in the scene's own terms. `apart` says that "else" is relative to a condition."""

    def __init__(
        self, scene: Scene, pattern: Pattern, *, in_focus: bool = True, apart: bool = False
    ):
        self.scene, self._in_focus, self._apart = scene, in_focus, apart
        self.pattern = pattern = verbs.regrouped(scene, pattern)
        self.verb, self.fits = verbs.read_verb(scene, pattern)
        way = "" if pattern.means == "wear" else action(pattern.predicate).link  # "had a hat on"
        self.subject, self.slots = self._slot("", pattern.subject), self._slots(pattern, way)
        named = (
            s for s in self.slots if s.thing.asked or not (s.is_setting or s.referents is None)
        )
        self.place = next(named, None)
        """The link that a pattern without a verb is about."""
        if self.is_presence and "from" in (way, *(slot.way for slot in self.slots)):
            self.verb = Action("away", "away")

    @property
    def is_presence(self) -> bool:
        return not self.verb.verb and self.place is None

    def subjects(self, labels: Iterable[str]) -> list[Entity]:
        """Who may be the subject; or, if that is open, all with these labels."""
        is_open = self.subject.referents is None
        return self.scene.entities(list(labels)) if is_open else self.subject.entities

    def matches(self, window: Window = WHOLE, *, loosely: bool = True) -> list[Match]:
        """By the question's own verb if the graph has it, and else by what is most like it."""
        found = self._bound(self._of_verb(window) if self.verb.verb else self._of_place(window))
        if _confirmed(found) or not loosely:
            return found
        for other in rewording.listed(self.scene, self.pattern):
            if reworded := self._reworded(other, window):
                return found + reworded
        if own := self._as_subject(window):
            return own
        if not self.verb.verb or self.verb.name in INFERRED:
            return found
        is_thing = self.subject.labels and self.subject.labels.isdisjoint(self.scene.people)
        if is_thing and self.place and self.verb.name in ("sit", "lie", "stand", "leave"):
            found += self._bound(self._of_place(window))  # A parcel that sits on a mat is on it.
        if _confirmed(found):
            return found
        other = rewording.likest(self.scene, self.pattern, self.subject, self.slots)
        return found + self._reworded(other, window)

    def _as_subject(self, window: Window) -> list[Match]:
        """A lone noun that was read as an object may be the subject of a verb that has none."""
        if not self.pattern.object or self.pattern.subject != Thing():
            return []
        turned = self.pattern.model_copy(update={"subject": self.pattern.object, "object": None})
        found = Grounded(self.scene, turned).matches(window, loosely=False)
        return [match for match in _confirmed(found) if not match.occurrence.object]

    def _reworded(self, other: rewording.Rewording, window: Window) -> list[Match]:
        """Only those matches whose slots leave no doubt, since the verb already does."""
        scene, subject = self.scene, self.subject
        around = scene.occurrences(other.statements.__contains__, subject.referents, window)
        slots = self._slots(other.rest, "") if around else []
        found = [
            filled.plus(referent, subject.thing.asked)
            for o in around
            if (referent := subject.filled_by(o.subject))
            for filled in fill(scene, Match(o), slots)
            if not filled.doubts
        ]
        if manner := self.pattern.manner:
            found = [match.granting(manner, doubt=True) for match in found]
        if other.unchecked:
            return [match.granting(other.unchecked, doubt=other.is_doubtful) for match in found]
        return found

    def _slots(self, pattern: Pattern, way: str) -> list[Slot]:
        """`way` is the preposition of the object."""
        own = [self._slot(way, pattern.object)] if pattern.object else []
        return own + [self._slot(link.preposition, link.thing) for link in pattern.links]

    def _slot(self, preposition: str, thing: Thing) -> Slot:
        if is_anything(thing.name) and not (thing.details or thing.size() or thing.other):
            return Slot(preposition, thing, None)
        is_subject = thing is self.pattern.subject
        is_active = self.verb.verb or (not thing.asked and (self.pattern.links or thing.details))
        acts = is_subject and bool(is_active) and not thing.owner
        found = resolve(self.scene, thing, acts=acts, in_focus=self._in_focus)
        if is_subject and not thing.owner and (acts or not thing.asked):
            found = as_wearers(self.scene, found)
        for inner in thing.that:
            found = self._described(found, inner)
        usual = self._usual(found, thing) if thing.other and not is_pronoun(thing.name) else ()
        referents = {r.entity.id: r for r in found if r.entity not in usual}
        is_setting = not (is_subject or thing.asked) and self._is_setting(preposition, thing, found)
        return Slot(preposition, thing, referents, is_setting)

    def _is_setting(self, preposition: str, thing: Thing, found: list[Referent]) -> bool:
        """A place, or an unknown thing to be in, of which at most it is said that it is there."""
        labels = {referent.entity.label for referent in found}
        about = (s for s in self.scene.outline.statements if {s.subject, s.object} & labels)
        if any(said.predicate != "present" for said in about):
            return False
        is_unknown = kind(thing.name) is None and action(preposition).link in ("in", "at")
        is_backdrop = found and not any(map(self.scene.moves, labels))
        return kind(thing.name) == "place" or (
            bool(is_unknown or is_backdrop) and not is_shipped_thing(thing.name)
        )

    def _usual(self, found: list[Referent], thing: Thing) -> list[Entity]:
        """Whom "someone else" leaves out: whom the clip is about, or else who was there first."""
        for partner in (other for other in self.pattern.things() if other is not thing):
            if partner.asked or is_pronoun(partner.name) or kind(partner.name) == kind(thing.name):
                return []  # Nobody is ever matched with themselves.
        if self.scene.fallen or self._apart:
            return self.scene.fallen
        seen = sure(self.scene.presence([referent.entity for referent in found]))
        return [o.subject for o in sorted(seen, key=lambda o: (o.start_s, -o.end_s))[:1]]

    def _described(self, found: list[Referent], pattern: Pattern) -> list[Referent]:
        """Those that fit a relative clause."""
        inner = Grounded(self.scene, pattern, in_focus=self._in_focus)
        matches = sorted(_confirmed(inner.matches()), key=lambda match: match.occurrence.start_s)
        matches = {"first": matches[:1], "last": matches[-1:]}.get(pattern.order or "", matches)
        facts = {e.id: m.occurrence.facts + m.support for m in matches for e in m.asked}
        if kept := [r for r in found if (r.entity.id in facts) != pattern.negated]:
            return [r._replace(facts=r.facts + facts.get(r.entity.id, ())) for r in kept]
        # If nobody at all is seen to do it, or it says only where, it is one more detail.
        is_watched = inner.verb.name in INFERRED and inner.verb.name != "wear"
        if is_watched or (matches and inner.verb.verb):
            return []
        return [r.granting(pattern.in_words("").strip(), doubt=len(found) > 1) for r in found]

    def _of_verb(self, window: Window) -> Iterator[Occurrence]:
        name, scene, subject = self.verb.name, self.scene, self.subject
        # A door that opens is a door that someone opens.
        acts = any(x in scene.people or (name in STATES and scene.moves(x)) for x in subject.labels)
        is_passive = subject.labels and not (
            self.slots or acts or "animal" in map(kind, subject.labels)
        )

        def keep(said: Statement) -> bool:
            ends = (said.subject, said.object) if name in _MUTUAL or is_passive else (said.subject,)
            fits = action(said.predicate) in self.fits and not scene.is_fall(said)
            return fits and (name == "collide" or any(map(subject.allows, ends)))

        found = scene.occurrences(keep, None if name == "collide" else subject.referents, window)
        is_helped = name == "help" and sure(found) and not self.pattern.order
        if name == "together" and self.pattern.amount:
            found += together(scene, self.subjects(scene.people), int(self.pattern.amount.least))
        elif name in INFERRED and not is_helped:
            found += INFERRED[name](scene, self.subjects(scene.people))
        elif name not in INFERRED:
            found += scene.events(lambda kind: action(kind) in self.fits)
        if name == "collide":
            found += riders(scene, found)
        elif name == "put down":
            found += placings(scene, self.subjects(scene.people))
        yield from found
        pairs = [o for o in found if o.object]
        if name == "collide":
            pairs = [o for o in pairs if not self._is_directed or action(o.predicate).verb == name]
            yield from (o.reversed("colliding with") for o in pairs)
        elif name in _MUTUAL:
            yield from (o.reversed(o.predicate) for o in pairs)
        elif is_passive and len(sure(pairs)) == len(sure(found)):
            done = [o._replace(subject=o.parties[-1], object=None) for o in pairs]
            yield from switched(scene, pairs) if name in SWITCHES else done

    @property
    def _is_directed(self) -> bool:
        """It asks who struck, and not just who was in a collision."""
        said = action(self.pattern.predicate).verb
        has_target = any(slot.way in ("", "in") and not slot.is_setting for slot in self.slots)
        return said != "collide" and (has_target or said in ("hit", "strike"))

    def _of_place(self, window: Window) -> Iterator[Occurrence]:
        scene, subject, slot = self.scene, self.subject, self.place
        if slot is None:
            yield from scene.presence(self.subjects(scene.labels))
            return
        if slot.way == "with" and slot.labels.intersection(scene.people):
            company = sure(scene.presence(slot.entities))
            for one in scene.presence(self.subjects(scene.people)):
                for other in (other for other in company if other.overlaps(one.span)):
                    both = one.within(other.span)._replace(facts=one.facts + other.facts)
                    yield both._replace(predicate="with", object=other.subject)
            return

        def keep(said: Statement) -> bool:
            ends = (said.subject, said.object), (said.object, said.subject)
            return bool(said.object) and any(subject.allows(a) and slot.allows(b) for a, b in ends)

        about = slot.referents if subject.referents is None else subject.referents
        for o in places.with_converses(scene.occurrences(keep, about, window)):
            name = action(o.predicate).name
            # Walking on the floor is not being on the floor.
            is_afoot = name in places.UPRIGHT and noun(slot.thing.name) in ("floor", "ground")
            # Being with a bag is having to do with it.
            is_so = places.satisfies(o, slot.way) or (slot.way == "with" and name)
            if is_so and not is_afoot and slot.filled_by(o.object):
                yield o

    def _bound(self, found: Iterable[Occurrence]) -> list[Match]:
        matches = [
            exact
            for o in found
            if o.subject != o.object and (referent := self.subject.filled_by(o.subject))
            if (
                exact := verbs.in_manner(
                    Match(o).plus(referent, self.subject.thing.asked), self.pattern
                )
            )
        ]
        links = [slot for slot in self.slots if slot.way and not slot.is_setting]
        unsure = (
            m.occurrence
            for m in matches
            if not all(s.filled_by(m.occurrence.object) for s in links)
        )
        self.scene.about([entity for o in unsure for entity in o.parties])  # in one fetch
        return [filled for match in matches for filled in fill(self.scene, match, self.slots)]


def _confirmed(found: Iterable[Match]) -> list[Match]:
    return [match for match in stated(found) if not match.doubts]
