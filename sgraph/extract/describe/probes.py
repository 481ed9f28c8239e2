"""Which openings to put to the model about a subject or a scene."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.picture.matching import shipped
from sgraph.graph import Detection
from sgraph.language import kinds
from sgraph.language.names import Synonyms, names, synonyms
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.protocol import Probe

_STOPS = tuple(
    "and while which that as but in on with at to from near next for inside over under by".split()
)
OPENABLE = frozenset({"refrigerator", "oven", "microwave", "laptop", "suitcase"})
_SURE = 0.9


def of_subject(label: str, vocabulary: Vocabulary) -> dict[str, Probe]:
    probes = _group("subject", label)
    if label in kinds.PEOPLE:
        probes |= _group("person")
        probes["held_word"] = replace(probes["holding"], words=_held_words())
    action = _group("own", label)["action"]
    if own := synonyms((*vocabulary.actions, *vocabulary.relations)):
        probes["own_action"] = replace(action, options=_with_rivals(own, names().actions))
    for relation in synonyms(vocabulary.relations):
        opening = f"{action.opening} {relation} a"
        probes[f"relation:{relation}"] = replace(action, opening=opening, branches=1, max_tokens=4)
    return {name: replace(probe, stops=(*_STOPS, ",")) for name, probe in probes.items()}


def of_scene(detections: Sequence[Detection], vocabulary: Vocabulary) -> dict[str, Probe]:
    # With no stop at a comma, "a small, dim kitchen" reaches its noun.
    probes = {name: replace(probe, stops=_STOPS) for name, probe in _group("scene").items()}
    probes["caption"] = replace(probes["caption"], stops=())
    for thing in ["door", *sorted({d.label for d in detections if d.score >= _SURE} & OPENABLE)]:
        probes |= {f"{state}:{thing}": probe for state, probe in _group("state", thing).items()}
    if own := synonyms(vocabulary.objects):
        probes["own_object"] = replace(
            _group("own")["object"], options=_with_rivals(own, names().objects)
        )
    return probes


@cache
def _held_words() -> tuple[str, ...]:
    """Each one-word way to say a thing that can be held. A wrong plural is no token. No liquid,
    since "water" and "coffee" begin the names of vessels."""
    portable = (
        name
        for name in shipped("thing")
        if name not in names().fixed and names().kinds.get(name) not in ("person", "liquid")
    )
    ways = [way for name in portable for way in names().objects[name] if " " not in way]
    return tuple(way + ending for ending in ("s", "es", "") for way in ways)


def _with_rivals(own: Synonyms, shipped: Iterable[str]) -> tuple[str, ...]:
    """A word is judged by its share among others. One-word names cost almost no tokens."""
    return tuple(
        dict.fromkeys([*chain(*own.values()), *(name for name in shipped if " " not in name)])
    )


def _group(group: str, who: str = "") -> dict[str, Probe]:
    probes = {}
    for name, entry in PROMPTS[group].items():
        texts = {key: entry[key].format(who=who) for key in ("question", "opening")}
        probes[name] = Probe(**entry | texts | {"options": tuple(entry.get("options", ()))})
    return probes
