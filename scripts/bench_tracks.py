"""IDF1 and counts of people and vehicles, on footage with labelled tracks.

    python scripts/bench_tracks.py TRACKS --detections FILE [--hours 10]

TRACKS holds PETS09-S2L1 in MOT's format and jamcam in CVAT's. Detections are kept in FILE, so that
a rerun only tracks. One box is the same as another if their IoU is at least 0.5.
With --hours, the pedestrians are looped through the track and facts stages, to watch their memory.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import psutil
from PIL import Image
from scipy.optimize import linear_sum_assignment

from sgraph.extract.boxes import overlap
from sgraph.extract.facts.stage import FactFinder, gathered
from sgraph.extract.observations import Look
from sgraph.extract.settings import DETECTOR
from sgraph.graph import WHOLE, Detection
from sgraph.language import kinds
from sgraph.models.vision.detector import load_detector
from sgraph.video import Sampling, open_video, sample

PETS_FPS, PETS_FRAMES, PETS_SIZE = 7, 420, (768, 576)
JAMCAM_FPS, JAMCAM_SIZE = 25, (352, 288)


def detected(folder):
    detect = load_detector(DETECTOR).detect
    found = {
        path.stem: [
            (frame.time_s, detect([frame.image])[0])
            for frame in sample(open_video(path), Sampling.parse("fps:5"))
        ]
        for path in sorted(folder.glob("jamcam/*.mp4"))
    }
    pictures = sorted(folder.glob("PETS09-S2L1/img1/*.jpg"))[:PETS_FRAMES]
    found["pets"] = [
        (index / PETS_FPS, detect([Image.open(path).convert("RGB")])[0])
        for index, path in enumerate(pictures)
    ]
    return found


def truth(folder, name):
    """The labelled boxes of each frame, by track, and the frame rate."""
    frames = defaultdict(dict)
    if name == "pets":
        for frame, track, x, y, w, h, *_ in np.loadtxt(
            folder / "PETS09-S2L1/gt.txt", delimiter=","
        ):
            frames[int(frame) - 1][track] = np.array([x, y, x + w, y + h]) / (PETS_SIZE * 2)
        return frames, PETS_FPS
    for track in ElementTree.parse(folder / f"jamcam/{name}.xml").iter("track"):
        for box in track.iter("box"):
            if box.get("outside") == "0" and track.get("label") == "vehicle":
                edges = np.array([float(box.get(key)) for key in ("xtl", "ytl", "xbr", "ybr")])
                frames[int(box.get("frame"))][track.get("id")] = edges / (JAMCAM_SIZE * 2)
    return frames, JAMCAM_FPS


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


def sequences(folder, file):
    """Each one's name, looks, labels and truth. Pedestrians also come at one look a second."""
    if not file.exists():
        file.write_text(json.dumps(detected(folder)))
    for name, rows in json.loads(file.read_text()).items():
        looks = [Look(time_s, tuple(Detection(*d) for d in found)) for time_s, found in rows]
        yield name, looks, kinds.PEOPLE if name == "pets" else kinds.VEHICLES, truth(folder, name)
        if name == "pets":
            yield "pets, 1 a second", looks[::PETS_FPS], kinds.PEOPLE, truth(folder, name)


def memory(looks, hours):
    lap_s = PETS_FRAMES / PETS_FPS
    laps = range(round(hours * 3600 / lap_s))
    looped = (look._replace(time_s=lap * lap_s + look.time_s) for lap in laps for look in looks)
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
    parser.add_argument("--detections", type=Path, required=True)
    parser.add_argument("--hours", type=float, default=0)
    arguments = parser.parse_args()
    for name, looks, labels, labelled in sequences(arguments.folder, arguments.detections):
        print(f"{name}: {score(tracked(looks, labels), looks, *labelled)}")
    if arguments.hours:
        memory(looks, arguments.hours)
