"""IDF1 and counts of people and vehicles, on footage with labelled tracks.

    python scripts/bench_tracks.py TRACKS [--hours 10]

TRACKS holds PETS09-S2L1 in MOT's format and jamcam in CVAT's. They are watched at default settings,
and a rerun takes its detections from the cache. One box is the same as another if their IoU is at
least 0.5. The tracker was tuned on jamcam and the first minute of PETS.
With --hours, the pedestrians are looped through the track and facts stages, to watch their memory.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import av
import numpy as np
import psutil
from bench_collisions import looks_of
from PIL import Image
from scipy.optimize import linear_sum_assignment

from sgraph.extract.boxes import overlap
from sgraph.extract.facts.stage import FactFinder, gathered
from sgraph.graph import WHOLE
from sgraph.language import kinds

PETS_FPS, PETS_SIZE = 7, (768, 576)
PETS_PARTS = {"pets, first minute": range(420), "pets, the rest": range(420, 795)}
JAMCAM_FPS, JAMCAM_SIZE = 25, (352, 288)


def pets_looks(folder, part):
    pictures = sorted(folder.glob("img1/*.jpg"))
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "pets.mp4"
        with av.open(path, "w") as container:
            options = {"crf": "12", "preset": "ultrafast", "threads": "1"}
            stream = container.add_stream("libx264", PETS_FPS, options)
            stream.width, stream.height = PETS_SIZE
            for index in part:
                container.mux(stream.encode(av.VideoFrame.from_image(Image.open(pictures[index]))))
            container.mux(stream.encode())
        return looks_of(path)[0]


def pets_truth(folder, part):
    """The labelled boxes of each frame, by track."""
    frames = defaultdict(dict)
    for frame, track, x, y, w, h, *_ in np.loadtxt(folder / "gt.txt", delimiter=","):
        frames[int(frame) - 1 - part.start][track] = np.array([x, y, x + w, y + h]) / (
            PETS_SIZE * 2
        )
    return frames


def jamcam_truth(path):
    frames = defaultdict(dict)
    for track in ElementTree.parse(path.with_suffix(".xml")).iter("track"):
        for box in track.iter("box"):
            if box.get("outside") == "0" and track.get("label") == "vehicle":
                edges = np.array([float(box.get(key)) for key in ("xtl", "ytl", "xbr", "ybr")])
                frames[int(box.get("frame"))][track.get("id")] = edges / (JAMCAM_SIZE * 2)
    return frames


def tracked(looks, labels):
    entities, *_ = gathered(FactFinder(WHOLE, 1.0).settle(looks))
    return [entity.boxes for entity in entities if entity.label in labels]


def score(tracks, looks, frames, fps):
    true = [frames[round(look.time_s * fps)] for look in looks]
    names = list({name: None for frame in true for name in frame})
    shared = Counter(
        (row, names.index(name))
        for row, boxes in enumerate(tracks)
        for time_s, *box in boxes
        for name, labelled in frames[round(time_s * fps)].items()
        if overlap(np.array(box), labelled) >= 0.5
    )
    table = np.zeros((len(tracks), len(names)))
    for pair, count in shared.items():
        table[pair] = count
    matched = table[linear_sum_assignment(table, maximize=True)].sum()
    idf1 = 2 * matched / (sum(map(len, tracks)) + sum(map(len, true)))
    return f"IDF1 {idf1:.3f}, {len(tracks)} tracks for {len(names)}"


def sequences(folder):
    """Each one's name, looks, labels, truth and frame rate."""
    for path in sorted(folder.glob("jamcam/*.mp4")):
        yield path.stem, looks_of(path)[0], kinds.VEHICLES, jamcam_truth(path), JAMCAM_FPS
    pets = folder / "PETS09-S2L1"
    for name, part in PETS_PARTS.items():
        yield name, pets_looks(pets, part), kinds.PEOPLE, pets_truth(pets, part), PETS_FPS


def delayed(look, delay_s):
    flows = tuple(tuple(w._replace(time_s=w.time_s + delay_s) for w in flow) for flow in look.flows)
    return look._replace(time_s=look.time_s + delay_s, flows=flows)


def memory(looks, hours):
    lap_s = looks[-1].time_s + 1 / PETS_FPS
    laps = range(round(hours * 3600 / lap_s))
    looped = (delayed(look, lap * lap_s) for lap in laps for look in looks)
    hour = facts = 0
    for step in FactFinder(WHOLE, 4 / 3).settle(looped):
        facts += len(step.facts)
        if step.until_s + lap_s >= hour * 3600:
            held_mb = psutil.Process().memory_info().rss / 1e6
            print(f"{step.until_s / 3600:.1f} h: {facts} facts, {held_mb:.0f} MB", flush=True)
            hour += 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hours", type=float, default=0)
    arguments = parser.parse_args()
    for name, looks, labels, *labelled in sequences(arguments.folder):
        print(f"{name}: {score(tracked(looks, labels), looks, *labelled)}")
    if arguments.hours:
        memory(looks, arguments.hours)
