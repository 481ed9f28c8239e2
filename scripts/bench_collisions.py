"""Collisions and near misses in traffic clips, from the detector and optical flow alone.

    python scripts/bench_collisions.py DATA [--split fit]

DATA holds collisions and collisions_long, each with a labels.csv, and ordinary and tracks/jamcam,
which are taken to show no incident. traffic_scenes.toml says which clips are held out.
"""

import argparse
import csv
import statistics
import tomllib
from pathlib import Path
from typing import NamedTuple

from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.extract.facts.stage import FactFinder, gathered
from sgraph.extract.pipeline import footage_of
from sgraph.extract.settings import DETECTOR
from sgraph.extract.tracked import followed_looks
from sgraph.graph import WHOLE, Clip, Graph
from sgraph.models.vision.detector import load_detector
from sgraph.video import Sampling, content_id, open_video

FOLDERS = ("collisions", "collisions_long", "ordinary", "tracks/jamcam")
TOLERANCE_S = 1.5


class Labelled(NamedTuple):
    scene: str
    path: Path
    is_collision: bool
    impact_s: float | None
    """Known only for the longer clips."""

    def shows_impact(self, times_s):
        offsets_s = times_s - (times_s if self.impact_s is None else self.impact_s)
        return self.is_collision & (abs(offsets_s) <= TOLERANCE_S)


def clips(data, split):
    paths = {p.stem: p for name in FOLDERS for p in (data / name).iterdir() if p.suffix != ".xml"}
    crashes = {
        row["file"]
        for name in FOLDERS[:2]
        for row in csv.DictReader((data / name / "labels.csv").read_text().splitlines())
        if row["event"] == "collision"
    }
    scenes = tomllib.loads(Path(__file__).with_name("traffic_scenes.toml").read_text())
    for scene, names in scenes[split].items():
        for path in (paths[name] for name in names.split()):
            yield Labelled(scene, path, path.name in crashes, scenes["impact_s"].get(path.stem))


def looks_of(path):
    """The clip's looks and its aspect. Detections are kept in the cache."""
    video = open_video(path)
    footage = footage_of(video, content_id(path), Sampling(), WHOLE, lambda _: None, print)
    looks = [look for _, look in followed_looks(load_detector(DETECTOR), footage)]
    return looks, video.width / video.height


def graph_of(path):
    looks, aspect = looks_of(path)
    entities, facts = gathered(FactFinder(WHOLE, aspect).settle(looks))[:2]
    clip = Clip(name=path.stem, duration_s=looks[-1].time_s)
    graph = Graph(clip=clip, entities=entities, facts=facts)
    return graph.model_copy(update={"events": find_events(graph, load_rules())})


def accuracy(alarms_s):
    """Of the times at which each clip raised an alarm. One far from the impact is no hit."""
    crashes = {clip: own for clip, own in alarms_s.items() if clip.is_collision}
    hits = [any(map(clip.shows_impact, own)) for clip, own in crashes.items()]
    quiet = [not own for clip, own in alarms_s.items() if not clip.is_collision]
    stray = sum(not clip.shows_impact(time_s) for clip, own in crashes.items() for time_s in own)
    balanced = (statistics.fmean(hits) + statistics.fmean(quiet)) / 2
    return (
        f"{sum(hits)} of {len(hits)} collisions found, {sum(quiet)} of {len(quiet)} others "
        f"rejected, balanced accuracy {balanced:.1%}; {stray} alarms elsewhere in crash clips"
    )


def report(chosen):
    graphs = {clip: graph_of(clip.path) for clip in chosen}
    for graph in graphs.values():
        events = (f"{e.kind} {e.start_s:.1f} s {'>'.join(e.participants)}" for e in graph.events)
        print(f"{graph.clip.name}: {len(graph.facts)} facts", *events, sep="; ")
    alarms_s = {
        c: [e.start_s for e in g.events if e.kind == "collision"] for c, g in graphs.items()
    }
    short = {clip: own for clip, own in alarms_s.items() if clip.path.parent.name == FOLDERS[0]}
    print(f"short clips: {accuracy(short)}\nall clips: {accuracy(alarms_s)}")
    ordinary = [graph for clip, graph in graphs.items() if not clip.is_collision]
    seconds = sum(graph.clip.duration_s for graph in ordinary)
    print(f"{sum(len(g.events) for g in ordinary)} events in {seconds:.0f} s without a collision")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["fit", "held_out"], default="held_out")
    arguments = parser.parse_args()
    report(list(clips(arguments.data, arguments.split)))
