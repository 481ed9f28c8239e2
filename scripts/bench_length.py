"""Time and peak memory of `sgraph ingest` as a video gets longer and larger.

    python scripts/bench_length.py VIDEO

VIDEO supplies the scene for the mostly still footage of bench_speed.py, here at 5 frames a second.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
from bench_speed import write_still


def repeat(source, target, times):
    """Loop a video without encoding it again."""
    with av.open(str(target), "w") as output:
        copy = None
        for loop in range(times):
            with av.open(str(source)) as container:
                stream = container.streams.video[0]
                copy = copy or output.add_stream_from_template(stream)
                for packet in container.demux(stream):
                    if packet.dts is not None:
                        packet.pts += loop * stream.duration
                        packet.dts += loop * stream.duration
                        packet.stream = copy
                        output.mux(packet)


def ingest(path):
    folder = path.with_suffix("")
    command = [sys.executable, "-m", "sgraph", "--db", folder / "store", "ingest", path]
    environment = os.environ | {"SGRAPH_CACHE": str(folder / "cache")}
    started = time.perf_counter()
    process = subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"ingesting {path.name} failed")
    return f"{time.perf_counter() - started:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, size, lengths in (("720p", (1280, 720), (6, 60)), ("4K", (3840, 2160), (6,))):
            base = Path(folder, f"{name}.mp4")
            write_still(base, Path(sys.argv[1]), 2, fps=5, size=size)
            for minutes in lengths:
                repeat(base, path := Path(folder, f"{name}-{minutes}.mp4"), minutes // 2)
                print(f"{name}, {minutes} min: {ingest(path)}", flush=True)
