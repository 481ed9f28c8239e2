"""A question as a value: the facts that it is about, when, and what it asks of them."""

from typing import Annotated, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator

from sgraph.graph import Frozen
from sgraph.graph.times import clip_time, length

MOST_PATTERNS = 12

# Given so large a length in a schema, llama.cpp makes no grammar of it and lets any text through.
Words = Annotated[str, Field(max_length=2000), WithJsonSchema({"type": "string"})]
_OfThings = Literal["thing", "count", "attribute", "where"]
_OfTimes = Literal["when", "clock", "times", "duration", "gap"]
Asks = Literal[
    "whether", "either", "order", _OfThings, _OfTimes, "action", "why", "summary", "other"
]
Order = Literal["first", "second", "third", "last", "longest", "shortest", "most"]
_ASKS = {
    "whether": "whether it is so",
    "thing": "who or what",
    "action": "what happens",
    "clock": "at what time of day",
    "count": "how many",
    "times": "how many times",
    "duration": "for how long",
    "gap": "how long until",
    "either": "which is so",
    "order": "whether before or after",
    "summary": "an account",
    "other": "something that a scene graph does not hold",
}


class _Part(Frozen, extra="forbid"):
    pass


class Thing(_Part):
    """Someone or something. With no name, anything."""

    name: Words = ""
    """A noun, a pronoun, a name or an entity's id."""
    details: Annotated[tuple[Words, ...], Field(max_length=8)] = ()
    owner: Words = ""
    other: bool = False
    """Someone else than the one in mind."""
    besides: Annotated[tuple["Thing", ...], Field(max_length=2)] = ()
    """Those who are left out."""
    asked: bool = False
    """This is what the question asks for; inside `that`, the thing that is described."""
    that: Annotated[tuple["Pattern", ...], Field(max_length=3)] = ()

    def size(self) -> int:
        return sum(p.size() for p in self.that) + sum(1 + thing.size() for thing in self.besides)

    def in_words(self) -> str:
        is_noun = self.owner.lower() not in ("", "his", "her", "their", "its", "my", "our")
        before = [detail for detail in self.details if " " not in detail]
        after = [detail for detail in self.details if " " in detail]
        after += [f"({pattern.in_words('it')})" for pattern in self.that]
        after += [f"besides {thing.in_words()}" for thing in self.besides]
        said = [self.owner + "'s" * is_noun, "other" * self.other, *before, self.name or "anything"]
        return " ".join(filter(None, [*said, *after]))


class Link(_Part):
    preposition: Words
    thing: Thing


class Bounds(_Part):
    of: Literal["things", "times", "seconds"]
    least: float = 0
    most: float | None = None

    def in_words(self) -> str:
        upper = "or more" if self.most is None else f"to {self.most:g}"
        return f"({self.least:g} {upper} {self.of})"


class Pattern(_Part):
    """Facts of one shape. With no predicate, being somewhere or just being there."""

    subject: Thing = Field(default_factory=Thing)
    predicate: Words = ""
    means: Words = ""
    """A plainer verb for the predicate, such as "fall" for "took a tumble"."""
    object: Thing | None = None
    links: Annotated[tuple[Link, ...], Field(max_length=6)] = ()
    manner: Words = ""
    negated: bool = False
    order: Order | None = None
    at: Literal["start", "end", "always"] | None = None
    phase: Literal["begin", "finish"] | None = None
    again: bool = False
    amount: Bounds | None = None

    def things(self) -> tuple[Thing, ...]:
        return (self.subject, *filter(None, [self.object]), *(link.thing for link in self.links))

    def size(self) -> int:
        return 1 + sum(thing.size() for thing in self.things())

    def in_words(self, asked: str = "{}") -> str:
        """`asked` is the format of the slot that is asked for."""

        def slot(thing: Thing) -> str:
            return (asked if thing.asked else "{}").format(thing.in_words())

        parts = [
            slot(self.subject) if self.subject != Thing() else "",
            "not" * self.negated,
            self.phase,
            self.means or self.predicate,
            slot(self.object) if self.object else "",
            *(f"{link.preposition} {slot(link.thing)}" for link in self.links),
            self.manner,
            "again" * self.again,
            self.order and f"({self.order})",
            self.at and ("throughout" if self.at == "always" else f"at the {self.at}"),
            self.amount.in_words() if self.amount else "",
        ]
        return " ".join(filter(None, parts))


class Condition(_Part):
    relation: Literal["before", "after", "while"]
    pattern: Pattern


class Period(_Part):
    """Seconds from the clip's start, back from its end, or from midnight; or shares of the clip."""

    of: Literal["clip", "end", "day", "share"] = "clip"
    start: float | None = None
    end: float | None = None

    def in_words(self) -> str:
        def said(value: float) -> str:
            return {
                "clip": clip_time(value),
                "end": f"{length(value)} before the end",
                "day": f"{value // 3600:02.0f}:{value % 3600 // 60:02.0f} by the clock",
                "share": f"{value:.0%} of the clip",
            }[self.of]

        ends = (
            [("at", self.start)]
            if self.start == self.end
            else [("from", self.start), ("until", self.end)]
        )
        return " ".join(f"{word} {said(value)}" for word, value in ends if value is not None)


class Plan(_Part):
    asks: Asks
    pattern: Pattern = Pattern()
    conditions: Annotated[tuple[Condition, ...], Field(max_length=3)] = ()
    directly: bool = False
    """Right before or after the condition."""
    periods: Annotated[tuple[Period, ...], Field(max_length=4)] = ()
    """Readings of the time that the question names. The first that lies in the clip is used."""
    attribute: Words = ""
    alternatives: Annotated[tuple[Pattern, ...], Field(max_length=5)] = ()
    """For `either`: the rivals of `pattern`."""
    unread: Annotated[tuple[Words, ...], Field(max_length=8)] = ()
    """Words that the plan has no place for. They stand in the way of a yes."""
    setting: Words = ""
    """Words that cannot be checked but are granted, such as "after lunch"."""

    def patterns(self) -> tuple[Pattern, ...]:
        return (self.pattern, *self.alternatives, *(c.pattern for c in self.conditions))

    def in_words(self) -> str:
        asks = f"the {self.attribute}" if self.attribute else _ASKS.get(self.asks, self.asks)
        about = " or ".join(p.in_words("[{}?]") for p in (self.pattern, *self.alternatives))
        parts = [f"Asks {asks}" + (f": {about}" if about and self.asks != "other" else "")]
        parts += [
            f"{'right ' * self.directly}{c.relation} {c.pattern.in_words()}"
            for c in self.conditions
        ]
        return ", ".join([*parts, *(period.in_words() for period in self.periods[:1])]) + "."

    @model_validator(mode="after")
    def _is_small(self) -> Self:
        if sum(pattern.size() for pattern in self.patterns()) > MOST_PATTERNS:
            raise ValueError(f"a plan may hold {MOST_PATTERNS} patterns; ask in several steps")
        return self
