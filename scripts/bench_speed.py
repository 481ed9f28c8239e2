"""Ingest against the paper's method on llama.cpp.

    python scripts/bench_speed.py VIDEO_OR_FOLDER... [--still-minutes 5] [--no-peer]

Run it on an idle machine. The store and the cache start empty, and models are loaded first.
"""

import argparse
import os
import resource
import tempfile
import time
from itertools import chain, cycle, islice
from pathlib import Path

import av
import numpy as np

from sgraph import Corpus
from sgraph.cli.demo import sample_video
from sgraph.video import Sampling, find_media, open_video, sample


def write_still(path, source, minutes, fps=15, size=(1280, 720)):
    """A real scene under sensor noise. Each minute, its next two seconds play."""
    frames = sample(open_video(source), Sampling.parse(f"fps:{fps}"))
    pictures = cycle(np.asarray(frame.image.resize(size)) for frame in frames)
    noises = np.random.default_rng(0).normal(0, 2, (7, size[1], size[0], 1)).astype(np.float32)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=fps, options={"preset": "veryfast"})
        stream.width, stream.height = size
        for _ in range(minutes):
            action = list(islice(pictures, 2 * fps))
            before, after = (
                islice(cycle(np.clip(end + noises, 0, 255).astype(np.uint8)), 29 * fps)
                for end in (action[0], action[-1])
            )
            for picture in chain(before, action, after):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())


def ingest(corpus, paths):
    """Seconds of work for each second of video."""
    started = time.perf_counter()
    clips = [outcome.clip for outcome in corpus.ingest(paths)]
    seconds = time.perf_counter() - started
    return seconds / sum(corpus.clip(clip).duration_s for clip in clips)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--still-minutes", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    videos = find_media(arguments.videos)
    with tempfile.TemporaryDirectory() as folder, Corpus(Path(folder, "store")) as corpus:
        os.environ["SGRAPH_CACHE"] = str(Path(folder, "cache"))
        corpus.ingest(sample_video(), sampling="uniform:2")
        costs = {}
        costs["busy"] = ingest(corpus, videos)
        # Read now, since writing the still video takes memory that is not ingest's.
        peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        print(f"peak memory on busy footage {peak_bytes / 1e9:.2f} GB")
        if arguments.still_minutes:
            write_still(Path(folder, "still.mp4"), videos[0], arguments.still_minutes)
            costs["mostly still"] = ingest(corpus, Path(folder, "still.mp4"))
    peer_s = None
    if not arguments.no_peer:
        from peer import seconds_per_frame

        middles = [
            next(sample(open_video(path), Sampling.parse("uniform:1"))) for path in videos[:8]
        ]
        images = [frame.image for frame in middles]
        peer_s = seconds_per_frame(images[:3], at_once=1)
        print(f"peer: {peer_s:.2f} s a frame; in batches of 8, {seconds_per_frame(images):.2f} s")
    for name, cost in costs.items():
        ratio = f": {peer_s / cost:.1f} times the peer's speed" if peer_s else ""
        print(f"{name}: {cost:.3f} s a second of video{ratio}")
