"""One view's replies and picture, and the guesses that are made of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sgraph.extract.describe.descriptions import Replies
from sgraph.extract.describe.views import View
from sgraph.extract.picture.matching import Picture
from sgraph.language.names import Synonyms
from sgraph.language.naming import Namer
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.profiles import log_odds
from sgraph.models.protocol import Completion

# Checking a new phrase against the picture takes a pass of the text encoder.
LEAST_OFFERED = 0.04


class Guess(NamedTuple):
    """A subject of None is whoever the view is of. For a trait, the object is its value."""

    kind: str
    evidence: dict[str, float]
    subject: str | None
    predicate: str
    object: str | None = None
    phrase: str = ""


@dataclass(frozen=True)
class Reading:
    view: View
    replies: Replies
    picture: Picture
    namer: Namer
    vocabulary: Vocabulary

    def things(self, completions: Iterable[Completion]) -> dict[str, Completion]:
        """By the thing named, likeliest first: "phone" and "black smartphone" add up."""
        pooled: dict[str, Completion] = {}
        for text, probability in completions:
            if thing := self.namer.thing(text):
                first = pooled.get(thing.name, Completion(text, 0))
                pooled[thing.name] = first._replace(probability=first.probability + probability)
        ranked = sorted(pooled.items(), key=lambda item: -item[1].probability)
        return {name: said for name, said in ranked if said.probability >= LEAST_OFFERED}

    def evidence(self, probability: float, thing: str) -> dict[str, float]:
        return {"model": log_odds(probability), "picture": self.picture.fit("thing", thing)}

    def boxed(self, thing: str) -> float:
        """The detector's best score for such a thing whose middle is within the view."""
        left, top, right, bottom = self.view.region
        scores = (
            d.score
            for d in self.view.detections
            if self.namer.label(d.label) == thing
            and left <= (d.left + d.right) / 2 <= right
            and top <= (d.top + d.bottom) / 2 <= bottom
        )
        return max(scores, default=0.0)

    def colours(self, completions: Iterable[Completion]) -> Iterator[Guess]:
        for text, probability in completions:
            thing = self.namer.thing(text)
            if thing and thing.colour and thing.name != "person" and probability >= LEAST_OFFERED:
                evidence = {"model": log_odds(probability)}
                yield Guess("colour", evidence, thing.name, "colour", thing.colour)

    def own_shares(self, probe: str, own: Synonyms) -> dict[str, float]:
        said = self.replies.get(probe)
        return {n: sum(share(said, way) for way in set(own[n])) for n in own} if said else {}


def share(completions: Sequence[Completion], text: str) -> float:
    return dict(completions)[text] / (sum(c.probability for c in completions) or 1)
