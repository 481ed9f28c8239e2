"""What the completions of probes mean, and how far each can be trusted."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sgraph.extract.describe import things
from sgraph.extract.describe.views import View, size
from sgraph.extract.observations import Observation, Sighting, Trait
from sgraph.graph import POSTURES, Detection
from sgraph.language import kinds
from sgraph.language.names import Synonyms, names, synonyms
from sgraph.language.naming import Namer
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.profiles import Profile
from sgraph.models.protocol import Completion

Replies = Mapping[str, Sequence[Completion]]

# A box this much wider than tall is flat.
_FLAT = 1.6
_SURE_BED, _SURE_CAR = 0.8, 0.9
_MOST_BACKING = 2
_LEAST_AROUND = 0.03


@dataclass(frozen=True)
class Interpreter:
    namer: Namer
    vocabulary: Vocabulary
    profile: Profile

    def sighting(self, view: View, replies: Replies) -> Sighting:
        if view.detection is None:
            return self.scene(replies, view.detections)
        width, height = size(view.detections[view.detection], view.frame.image)
        return self.subject(view.detection, view.detections, replies, width / height)

    def subject(
        self, index: int, detections: Sequence[Detection], replies: Replies, aspect: float
    ) -> Sighting:
        """`aspect` is the width of the subject's box over its height."""
        postures = self._postures(replies, aspect)
        seen = [Observation(None, name, None, share, name) for name, share in postures.items()]
        below = _is_below_furniture(detections[index], detections)
        for posture, ruled_out in (("lying", kinds.SEATS if below else ()), ("sitting", ())):
            seen += self._supports(posture, postures[posture], replies[f"{posture}_on"], ruled_out)
        held, scored = {}, {}
        if "matched" in replies:
            held = self.held(replies)
            scored = things.confidences(held, dict(replies["matched"]), self.profile)
        seen += [
            _weighed(action, scored, self.profile.neutral_backing)
            for action in self._actions(replies)
        ]
        traits: list[Trait] = []
        if "holding" in replies:
            seen += self._around(replies, held, scored)
            traits += self._colours(replies["holding"])
        for text, probability in replies.get("clothing", ())[:1]:
            if self.namer.thing(text):
                traits.append(Trait(None, "clothing", text.lower(), self.profile.noun(probability)))
        return Sighting(index, tuple(seen), tuple(traits))

    def scene(self, replies: Replies, detections: Sequence[Detection]) -> Sighting:
        found = {
            name: self._pooled(replies[name]) for name in ("place", "contents", "main", "litter")
        }
        places = [(n, c) for n, c in found["place"].items() if names().kinds.get(n) == "place"]
        listed = {**found["contents"], **found["main"]}
        # Only the detector vouches for people, and a thing it boxes needs no second mention.
        skipped = {"person", *(self.namer.label(d.label) for d in detections)}
        named = [
            (n, c)
            for n, c in listed.items()
            if n not in skipped and names().kinds.get(n) not in ("place", "surface")
        ]
        seen = [
            Observation(name, "present", None, self.profile.phrase(probability), text)
            for name, (text, probability) in places[:1] + named
            if probability >= self.profile.least_scenery
        ]
        is_street = any(d.label in kinds.CARS and d.score > _SURE_CAR for d in detections)
        ground = "road" if is_street else "floor"
        seen += [
            Observation(name, "on", ground, self.profile.noun(probability), text)
            for name, (text, probability) in found["litter"].items()
            if probability >= self.profile.least_litter and name not in ("person", ground)
        ]
        if (wet := replies["surface"][0].probability) >= self.profile.least_wet:
            seen.append(Observation(ground, "wet", None, self.profile.phrase(wet), "wet"))
        seen += self._states(replies, {observation.subject for observation in seen})
        own = synonyms(self.vocabulary.objects)
        seen += [
            Observation(n, "present", None, s, n)
            for n, s in self._own_shares(replies, "own_object", own)
        ]
        return Sighting(
            None, tuple(seen), tuple(self._colours([*replies["contents"], *replies["main"]]))
        )

    def held(self, replies: Replies) -> dict[str, float]:
        """The chat model's probability of each thing. "White towel" starts with no such name."""
        shares: dict[str, float] = defaultdict(float)
        for word, probability in replies["held_word"]:
            shares[things.held_words()[word]] += probability
        for name, (_, probability) in self._pooled(replies["holding"]).items():
            shares[name] = max(shares[name], probability)
        return shares

    def _around(
        self, replies: Replies, held: Mapping[str, float], scored: Mapping[str, float]
    ) -> Iterator[Observation]:
        """What a person holds or is near: shipped things by their scores, and others freely."""
        trust = self.profile.holds(_share(replies["holds"], "Yes"))
        free = {o.object: o for o in self._things("holding", replies["holding"], trust)}
        matched = dict(replies.get("matched", ()))
        for shipped, score in scored.items():
            is_fixed = shipped in names().fixed
            in_hand = 0 if is_fixed else held.get(shipped, 0)
            confidence = things.vouched(shipped, score, in_hand, matched.get(shipped, 0))
            if confidence < _LEAST_AROUND:
                continue
            name = self.namer.label(shipped)
            if is_fixed:
                yield Observation(None, "near", name, confidence, f"near {shipped}")
            else:
                phrase = free[name].phrase if name in free else f"holding {shipped}"
                yield Observation(None, "holding", name, trust * confidence, phrase)
        yield from (o for name, o in free.items() if name not in scored or name in names().fixed)

    def _postures(self, replies: Replies, aspect: float) -> dict[str, float]:
        shares: dict[str, float] = defaultdict(float)
        for completions in (replies["posture"], replies["movement"]):
            for text, _ in completions:
                shares[{"seated": "sitting", "laying": "lying"}.get(text, text)] += (
                    _share(completions, text) / 2
                )
        shares["lying"] *= self.profile.flat_odds if aspect >= _FLAT and "holding" in replies else 1
        return {name: shares[name] / sum(shares.values()) for name in POSTURES}

    def _supports(
        self,
        posture: str,
        share: float,
        completions: Sequence[Completion],
        ruled_out: Container[str],
    ) -> Iterator[Observation]:
        """The likeliest thing to lie or sit on. A rug counts as the floor."""
        floored = [
            c._replace(text="floor")
            if c.text in ("rug", "carpet", "mat") or c.text in ruled_out
            else c
            for c in completions
        ]
        # A cyclist sits on none of the options, and together they then get little.
        total = max(
            sum(completion.probability for completion in completions),
            self.profile.least_among_options,
        )
        for name, (text, probability) in list(self._pooled(floored).items())[:1]:
            if share >= 1 / len(POSTURES):
                yield Observation(
                    None,
                    f"{posture} on",
                    name,
                    share * probability / total,
                    f"{posture} on the {text}",
                )

    def _actions(self, replies: Replies) -> Iterator[Observation]:
        pooled: dict[tuple[str, str | None], list[Completion]] = defaultdict(list)
        for completion in replies["doing"]:
            if action := self.namer.action(completion.text):
                thing = action.thing.name if action.thing else None
                bare = action.predicate in (
                    *POSTURES,
                    "holding",
                    "using",
                    "wearing",
                    "near",
                    "in",
                    "on",
                )
                # A crop shows too little to say who else is there, or what place this is.
                if (thing or not bare) and names().kinds.get(thing or "") not in (
                    "person",
                    "place",
                ):
                    pooled[action.predicate, thing].append(completion)
        for (predicate, thing), said in pooled.items():
            confidence = self.profile.phrase(sum(completion.probability for completion in said))
            yield Observation(None, predicate, thing, confidence, said[0].text)
        own = synonyms((*self.vocabulary.actions, *self.vocabulary.relations))
        for predicate, share in self._own_shares(replies, "own_action", own):
            if (targets := replies.get(f"relation:{predicate}")) is None:
                yield Observation(None, predicate, None, share, predicate)
            else:
                yield from self._things(predicate, targets, share)

    def _things(
        self, predicate: str, completions: Sequence[Completion], trust: float
    ) -> Iterator[Observation]:
        for name, (text, probability) in self._pooled(completions).items():
            if names().kinds.get(name) not in ("person", "place"):
                yield Observation(
                    None,
                    predicate,
                    name,
                    trust * self.profile.noun(probability),
                    f"{predicate} {text}",
                )

    def _states(self, replies: Replies, named: set[str | None]) -> Iterator[Observation]:
        for thing in (key.partition(":")[2] for key in replies if key.startswith("open:")):
            lead = _share(replies[f"open:{thing}"], "Yes") - _share(
                replies[f"closed:{thing}"], "Yes"
            )
            if abs(lead) >= self.profile.state_margin and (thing != "door" or thing in named):
                is_open = 1 / (1 + math.exp(-lead / (2 * self.profile.state_margin)))
                yield Observation(self.namer.label(thing), "open", None, is_open, "open")
                yield Observation(self.namer.label(thing), "closed", None, 1 - is_open, "closed")

    def _own_shares(self, replies: Replies, probe: str, own: Synonyms) -> list[tuple[str, float]]:
        if probe not in replies:
            return []
        shares = ((n, sum(_share(replies[probe], way) for way in set(own[n]))) for n in own)
        return [(name, share) for name, share in shares if share >= self.profile.least_own_share]

    def _colours(self, completions: Iterable[Completion]) -> Iterator[Trait]:
        for text, probability in completions:
            if (thing := self.namer.thing(text)) and thing.colour and thing.name != "person":
                yield Trait(thing.name, "colour", thing.colour, self.profile.phrase(probability))

    def _pooled(self, completions: Iterable[Completion]) -> dict[str, Completion]:
        """By the thing named, likeliest first: "phone" and "black smartphone" add up."""
        pooled: dict[str, Completion] = {}
        for text, probability in completions:
            if thing := self.namer.thing(text):
                first = pooled.get(thing.name, Completion(text, 0))
                pooled[thing.name] = first._replace(probability=first.probability + probability)
        return dict(sorted(pooled.items(), key=lambda item: -item[1].probability))


def _is_below_furniture(subject: Detection, detections: Sequence[Detection]) -> bool:
    """The model says "bed" of anyone who lies in front of one. Their boxes know better."""
    beds = [d for d in detections if d.label in ("bed", "couch") and d.score >= _SURE_BED]
    beds = [bed for bed in beds if bed.left < subject.right and subject.left < bed.right]
    middle = (subject.top + subject.bottom) / 2
    below = [middle > bed.bottom - (bed.bottom - bed.top) / 10 for bed in beds if middle > bed.top]
    return bool(below) and all(below)


def _weighed(action: Observation, scored: Mapping[str, float], neutral: float) -> Observation:
    backing = scored.get(action.object or "")
    if backing is None or action.predicate in ("sitting on", "lying on"):
        return action
    odds = action.confidence * min(backing / neutral, _MOST_BACKING)
    return action._replace(confidence=odds / (odds + 1 - action.confidence))


def _share(completions: Sequence[Completion], text: str) -> float:
    return dict(completions)[text] / (sum(c.probability for c in completions) or 1)
