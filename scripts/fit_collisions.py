"""Fits the collision model, and scores it on each scene with a fit that left that scene out.

    python scripts/fit_collisions.py DATA

DATA is as for bench_collisions.py, and only the `fit` scenes of traffic_scenes.toml are read.
No label names the pair or the exact time, so a stretch of footage scores as its likeliest tick
does (multiple-instance logistic regression).
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bench_collisions import accuracy, clips, looks_of
from scipy.optimize import minimize
from scipy.special import expit

from sgraph.extract.chunks import chunks
from sgraph.extract.facts.collisions import WEIGHTS, incident_facts
from sgraph.extract.facts.encounters import encounters
from sgraph.extract.track.identity import Identities
from sgraph.extract.track.tracker import Tracker
from sgraph.extract.track.tracklets import tracklets
from sgraph.language import kinds

PENALTY = 0.3
# A soft maximum over a clip's ticks, so that the fit can move from one tick to another.
SHARPNESS = 3
# Ordinary footage is cut into stretches as long as the short crash clips, and each one counts.
STRETCH_S = 2.2


class Bag(NamedTuple):
    scene: str
    is_collision: bool
    features: dict[str, np.ndarray]


def backwards(tracklet):
    return tracklet._replace(
        first=-tracklet.stop,
        boxes=tracklet.boxes[::-1],
        velocity=-tracklet.velocity[::-1],
        support=tracklet.support[::-1],
    )


def shots(path):
    """The vehicles' tracklets in each."""
    looks, aspect = looks_of(path)
    tracks = [Identities().resolve(c) for c in chunks(map(Tracker().update, looks), np.inf, 0)]
    return [[t for t in tracklets(own, aspect) if t.label in kinds.VEHICLES] for own in tracks]


def bags(clip, played):
    if not clip.is_collision:
        # Played backwards, traffic that pulls away is traffic that brakes, which is scarce.
        played = played + [sorted(map(backwards, shot), key=lambda t: t.first) for shot in played]
    if not (found := [met for shot in played for met in encounters(shot)]):
        return
    columns = [met.features() for met in found]
    table = {name: np.concatenate([own[name] for own in columns]) for name in columns[0]}
    contact = np.concatenate([met.in_contact() for met in found])
    times_s = np.concatenate([met.times_s for met in found])
    stretches = np.where(clip.shows_impact(times_s), np.inf, times_s // STRETCH_S)
    for stretch in np.unique(stretches[contact]):
        rows = contact & (stretches == stretch)
        features = {name: column[rows] for name, column in table.items()}
        yield Bag(clip.scene, stretch == np.inf, features)


def fit(training):
    tables = [np.column_stack(list(bag.features.values())) for bag in training]
    rows, labels = np.vstack(tables), np.array([bag.is_collision for bag in training])
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    design = np.column_stack([(rows - mean) / spread, np.ones(len(rows))])
    owner = np.repeat(np.arange(len(tables)), list(map(len, tables)))
    starts = np.flatnonzero(np.diff(owner, prepend=-1))

    def loss(weights):
        scores = SHARPNESS * design @ weights
        pooled = np.logaddexp.reduceat(scores, starts)
        odds, slopes = pooled / SHARPNESS, np.append(weights[:-1], 0)
        value = (np.logaddexp(0, odds) - labels * odds).sum() + PENALTY * slopes @ slopes / 2
        errors = (expit(odds) - labels)[owner] * np.exp(scores - pooled[owner])
        return value, design.T @ errors + PENALTY * slopes

    *slopes, bias = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    weights = dict(zip(training[0].features, slopes / spread, strict=True))
    return weights | {"bias": bias - (slopes / spread) @ mean}


def alarms_s(played, weights):
    facts = (fact for shot in played for fact in incident_facts(shot, weights))
    return [fact.start_s for fact in facts if fact.predicate == "touching"]


if __name__ == "__main__":
    footage = {clip: shots(clip.path) for clip in clips(Path(sys.argv[1]), "fit")}
    everything = [bag for clip, played in footage.items() for bag in bags(clip, played)]
    without = {
        scene: fit([bag for bag in everything if bag.scene != scene])
        for scene in {clip.scene for clip in footage}
    }
    raised = {clip: alarms_s(played, without[clip.scene]) for clip, played in footage.items()}
    print("each scene left out:", accuracy(raised))
    rounded = {name: round(float(weight), 3) for name, weight in fit(everything).items()}
    Path(str(WEIGHTS)).write_text(json.dumps(rounded, indent=2) + "\n")
