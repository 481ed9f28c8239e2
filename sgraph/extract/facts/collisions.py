"""Telling collisions and near misses from road users that only pass in front of each other."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.facts.encounters import Encounter, Party, encounters
from sgraph.extract.track.tracklets import Tracklet
from sgraph.extract.tuned import Section
from sgraph.graph import Fact
from sgraph.language import kinds

WEIGHTS = files(__package__).joinpath("collisions.json")
Weights = Mapping[str, float]
_INCIDENT = Section("incident")


class _Incident(NamedTuple):
    is_impact: bool
    confidence: float
    time_s: float
    row: int
    agent: Party
    """The one that strikes, or brakes."""
    other: Party

    def repeats(self, earlier: "_Incident") -> bool:
        """A crash may break a track, so the same spot counts as the same party."""
        return abs(self.time_s - earlier.time_s) <= _INCIDENT.apart_s and any(
            a.tracklet.id == b.tracklet.id or not boxes.gap(a.boxes[self.row], b.boxes[earlier.row])
            for a, b in product((self.agent, self.other), (earlier.agent, earlier.other))
        )


def incident_facts(tracklets: Sequence[Tracklet], weights: Weights | None = None) -> Iterator[Fact]:
    found = [
        incident
        for met in encounters(tracklets)
        for incident in (*_impacts(met, weights or _shipped()), *_near_misses(met))
    ]
    kept: list[_Incident] = []
    # In a crowd a jolted vehicle overlaps several others, and the likeliest of them hit it.
    for incident in sorted(found, key=lambda i: (not i.is_impact, -i.confidence, i.time_s)):
        if not any(map(incident.repeats, kept)):
            kept.append(incident)
            yield from _facts(incident)


@cache
def _shipped() -> Weights:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


def _impacts(met: Encounter, weights: Weights) -> Iterator[_Incident]:
    a, b = sorted((met.one, met.other), key=lambda party: party.tracklet.label in kinds.PEOPLE)
    is_person = b.tracklet.label in kinds.PEOPLE
    odds = weights["bias"] + sum(weights[name] * x for name, x in met.features().items())
    chances = (_thrown(a, b) if is_person else expit(odds)) * met.in_contact()
    for peak in np.flatnonzero(chances > 0.5):
        # The model is surest once the two have slowed, which is after they met.
        around = met.in_contact() & (abs(met.times_s - met.times_s[peak]) <= _INCIDENT.timing_s)
        jolts = np.maximum(a.change(), b.change()) * around
        if jolts.max() > _INCIDENT.least_jolt:
            row = int((jolts >= _INCIDENT.timing_share * jolts.max()).argmax())
            pair = (a, b) if is_person or _aim(a)[row] >= _aim(b)[row] else (b, a)
            yield _Incident(True, chances[peak], met.times_s[row], row, *pair)


def _aim(party: Party) -> Floats:
    """Near 1 for one that drives straight at the other, and so meets it with its front."""
    return party.advance() / (boxes.length(party.before) + _INCIDENT.least_heading)


def _thrown(vehicle: Party, person: Party) -> Floats:
    """A person cannot slow a car, so all that shows is the speed that it gives them."""
    heading = vehicle.before / (boxes.length(vehicle.before)[:, None] + _INCIDENT.least_heading)
    gained = np.minimum(
        *(((then - person.before) * heading).sum(axis=1) for then in (person.after, person.later))
    )
    surely = _is_sure(vehicle, person) * (vehicle.advance() > _INCIDENT.least_heading)
    return np.asarray(surely * gained.clip(0) / (gained.clip(0) + _INCIDENT.thrown))


def _near_misses(met: Encounter) -> Iterator[_Incident]:
    for agent, other in ((met.one, met.other), (met.other, met.one)):
        if agent.tracklet.label not in kinds.VEHICLES or not _is_sure(agent, other):
            continue
        speed = boxes.length(agent.before)
        lost = speed - boxes.length(agent.after)
        brakes = (lost > _INCIDENT.braking) & (boxes.length(agent.later) < _INCIDENT.halt * speed)
        threat = (_aim(agent) > _INCIDENT.aim) & (
            agent.advance() + other.advance() > _INCIDENT.braking
        )
        for row in np.flatnonzero(brakes & threat).tolist():
            confidence = lost[row] / (lost[row] + _INCIDENT.braking)
            yield _Incident(False, confidence, met.times_s[row], row, agent, other)


def _is_sure(*parties: Party) -> bool:
    return all(party.tracklet.confidence >= _INCIDENT.least_confidence for party in parties)


def _facts(incident: _Incident) -> Iterator[Fact]:
    is_impact, confidence, time_s, row, agent, other = incident

    def fact(party: Party, predicate: str, start_s: float, end_s: float, to: str = "") -> Fact:
        return Fact(
            subject=party.tracklet.id,
            predicate=predicate,
            object=to or None,
            start_s=max(start_s, 0),
            end_s=end_s,
            confidence=round(float(confidence), 3),
        )

    verb = "touching" if is_impact else "braking for"
    yield fact(agent, verb, time_s, time_s + _INCIDENT.lasts_s, other.tracklet.id)
    most = max(party.change()[row] for party in (agent, other))
    for party in (agent, other):
        if is_impact and party.change()[row] >= most / 2:
            yield fact(party, "jolted", time_s, time_s)
        if boxes.length(party.before[row]) > _INCIDENT.least_heading:
            heading = f"heading {_direction(*party.before[row])}"
            yield fact(party, heading, time_s - _INCIDENT.lasts_s, time_s)


def _direction(across: float, down: float) -> str:
    # A camera that looks along the ground shortens distances towards it.
    if abs(across) > abs(down) * _INCIDENT.foreshortening:
        return "right" if across > 0 else "left"
    return "towards the camera" if down > 0 else "away from the camera"
