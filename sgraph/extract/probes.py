"""Which openings to put to the model, and what its completions mean."""

from collections.abc import Mapping, Sequence

from sgraph.extract import kinds
from sgraph.extract.naming import Namer
from sgraph.extract.observations import Observation, Sighting
from sgraph.extract.prompts import PROMPTS
from sgraph.extract.vocabulary import Vocabulary
from sgraph.graph import POSTURES
from sgraph.models.protocol import Completion, Probe

Replies = Mapping[str, Sequence[Completion]]

_STOPS = tuple(
    [
        "and",
        "while",
        "which",
        "that",
        "as",
        "but",
        "in",
        "on",
        "with",
        "at",
        "to",
        "from",
        "near",
        "next",
        "for",
        "inside",
        "over",
        "under",
        "by",
    ]
)


class Probes:
    def __init__(self, namer: Namer, vocabulary: Vocabulary) -> None:
        self._namer = namer

    def of_subject(self, label: str, with_looks: bool) -> dict[str, Probe]:
        groups = ["subject"]
        if label in kinds.PEOPLE:
            groups += ["person", "looks"] if with_looks else ["person"]
        return {name: probe for group in groups for name, probe in _probes(group, label).items()}

    def of_scene(self) -> dict[str, Probe]:
        return _probes("scene", "")

    def read(self, detection: int | None, replies: Replies) -> Sighting:
        found = []
        if detection is not None:
            total = sum(c.probability for c in replies["posture"])
            for c in replies["posture"]:
                found.append(
                    Observation(
                        None,
                        self._namer.action(c.text).predicate,
                        None,
                        c.probability / total,
                        c.text,
                    )
                )
            for c in replies["doing"]:
                if (a := self._namer.action(c.text)) and (a.thing or a.predicate not in POSTURES):
                    found.append(
                        Observation(
                            None, a.predicate, a.thing and a.thing.name, c.probability, c.text
                        )
                    )
        return Sighting(detection, tuple(found))


def _probes(group: str, who: str) -> dict[str, Probe]:
    return {
        name: Probe(
            **entry
            | {key: entry[key].format(who=who) for key in ("question", "opening")}
            | {"options": tuple(entry.get("options", ())), "stops": _STOPS}
        )
        for name, entry in PROMPTS[group].items()
    }
