"""Peak memory of one ingest of busy footage, from the tracker to the store.

    python scripts/bench_memory.py HOURS [--repeat TIMES] [--db STORE]

The looks are made up, so no model runs: eight people are in view, a new one every 3 s, and one in
fifty falls. Each has five boxes and one keyframe a second. With --repeat, the steps of that footage
are stored several times over under new ids, which spares the time that tracking takes.
"""

import argparse
import random
import resource
import tempfile
from contextlib import closing
from pathlib import Path

from sgraph.corpus.rules import write_with_events
from sgraph.extract.observations import Look, Observation, Sighting, Trait
from sgraph.extract.pipeline import extract_steps
from sgraph.extract.settings import Settings
from sgraph.graph import Detection, Step
from sgraph.store import Draft, open_store
from sgraph.video import Video

FPS, EVERY_S, STAY_S = 5, 3, 24


def person(number, time_s):
    """A box and a posture. People cross the picture in lanes, in both directions."""
    age_s = time_s - number * EVERY_S
    down = max(0, min((age_s - 10) / 0.8, 1, (16 - age_s) / 2)) if number % 50 == 7 else 0
    x = 0.88 * (age_s / STAY_S if number % 2 else 1 - age_s / STAY_S)
    foot = 0.35 + 0.08 * (number * 3 % 8)
    box = Detection("person", 0.97, x, foot - 0.25 + 0.18 * down, x + 0.06 + 0.06 * down, foot)
    return box, "lying" if down == 1 else "walking"


class Crowd:
    name = "probe"

    def looks(self, footage):
        end_s, rng = min(footage.part.end_s, footage.video.duration_s), random.Random(0)
        for tick in range(round(footage.part.start_s * FPS), round(end_s * FPS)):
            time_s, is_keyframe = tick / FPS, tick % FPS == 0
            last = int(time_s // EVERY_S)
            people = [person(n, time_s) for n in range(last - STAY_S // EVERY_S + 1, last + 1)]
            sightings = tuple(
                Sighting(
                    index,
                    (Observation(None, posture, None, 0.9, posture),),
                    (Trait(None, "clothing", "coat", 0.9),),
                    rng.randbytes(768),
                )
                for index, (_, posture) in enumerate(people * is_keyframe)
            )
            yield Look(time_s, tuple(box for box, _ in people), sightings, is_keyframe=is_keyframe)


def later(step, lap, lap_s):
    """The step as it would be in a later lap, with other people."""

    def moved(item, times, ids):
        changes = {key: getattr(item, key) + lap * lap_s for key in times}
        changes |= {key: (name := getattr(item, key)) and f"{name}_{lap}" for key in ids}
        return item.model_copy(update=changes)

    def boxed(entity):
        boxes = tuple(box._replace(time_s=box.time_s + lap * lap_s) for box in entity.boxes)
        return moved(entity, (), ["id"]).model_copy(update={"boxes": boxes})

    facts, ongoing = (
        [moved(fact, ["start_s", "end_s"], ["subject", "object"]) for fact in own]
        for own in (step.facts, step.ongoing)
    )
    keyframes = [moved(keyframe, ["time_s", "end_s"], ["entity"]) for keyframe in step.keyframes]
    return Step(step.firm_s + lap * lap_s, [*map(boxed, step.entities)], facts, ongoing, keyframes)


def report(stage):
    print(f"{stage}: peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def measure(db, lap_s, laps):
    settings, taken = Settings(model="none/needed", extractor="frame"), []
    with closing(open_store(db)) as store, closing(Draft()) as draft:
        video, on_step = Video(Path("crowd"), 768, 576, lap_s), taken.append if laps else draft.add
        clip = extract_steps(video, "0" * 32, settings, on_step, sources=[Crowd()])
        for lap in range(laps):
            for step in taken:
                draft.add(later(step, lap, lap_s))
        report(f"{draft.fact_count} facts made")
        write_with_events(store, clip.model_copy(update={"duration_s": lap_s * (laps or 1)}), draft)
        report(f"stored with {len(store.events())} events")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hours", type=float)
    parser.add_argument("--repeat", type=int, default=0)
    parser.add_argument("--db")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.db or folder, arguments.hours * 3600, arguments.repeat)
