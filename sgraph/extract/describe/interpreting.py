"""A view and what was said of it, into a sighting. Each guess is weighed against the picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sgraph.extract.describe import scenes, subjects
from sgraph.extract.describe.descriptions import Description
from sgraph.extract.describe.reading import Guess, Reading
from sgraph.extract.describe.views import View, size
from sgraph.extract.observations import Observation, Sighting, Trait
from sgraph.extract.picture.matching import Picture
from sgraph.graph import Statement, Window
from sgraph.language import kinds
from sgraph.language.naming import Namer
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.profiles import Candidate, Profile, log_odds
from sgraph.models.vision.packing import unpacked

_TRAITS = ("clothing", "colour")


@dataclass(frozen=True)
class Interpreter:
    namer: Namer
    vocabulary: Vocabulary
    profile: Profile

    def sighting(self, view: View, description: Description | None, is_new: bool) -> Sighting:
        """A description that is not new was made of an earlier view that looked much the same."""
        (vector,) = unpacked([view.embedding])
        replies = (description and description.replies) or {}
        reading = Reading(view, replies, Picture(vector), self.namer, self.vocabulary)
        guesses = [*self._label(reading), *subjects.pictured_postures(reading)]
        if description and replies:
            moved = {"drift": description.drift(vector)}
            said = (scenes if view.detection is None else subjects).guesses(reading)
            guesses += [guess._replace(evidence=guess.evidence | moved) for guess in said]
        observations, traits = [], []
        for guess in guesses:
            confidence = self.profile.confidence(self._candidate(view, guess))
            _, _, subject, predicate, target, phrase = guess
            if guess.kind in _TRAITS:
                traits.append(Trait(subject, predicate, str(target), confidence))
            # A posture from the picture alone is judged even when unused, so that `fit` sees it.
            elif not (replies and guess.kind.startswith("pictured")):
                observations.append(Observation(subject, predicate, target, confidence, phrase))
        caption = scenes.caption_of(replies) if is_new else None
        said = tuple(observations), tuple(traits)
        return Sighting(view.detection, *said, view.embedding, caption, is_carried=not is_new)

    def _label(self, reading: Reading) -> Iterator[Guess]:
        """Detectors take legs for bags, and the floor for a bed. They seldom invent people or
        traffic, and one blurred crop must not take those out of a fall or a collision."""
        view = reading.view
        is_street = any(d.label in kinds.CARS for d in view.detections)
        trusted = kinds.PEOPLE | kinds.VEHICLES if is_street else kinds.PEOPLE
        if view.detection is not None and view.label not in trusted:
            found = view.detections[view.detection]
            evidence = {
                "detector": log_odds(found.score),
                "picture": reading.picture.fit("thing", self.namer.label(found.label)),
                "size": math.log(math.prod(size(found, view.frame.image))) / 2 - math.log(100),
            }
            yield Guess("detected", evidence, None, "present")

    def _candidate(self, view: View, guess: Guess) -> Candidate:
        subject, box = guess.subject, None
        if view.detection is not None and subject is None:
            found = view.detections[view.detection]
            subject, box = self.namer.label(found.label), found[2:]
        statement = Statement(str(subject), guess.predicate, guess.object)
        moment = Window(view.frame.time_s, view.frame.time_s)
        return Candidate(guess.kind, guess.evidence, statement, moment, box)
