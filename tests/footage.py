"""Small videos made for tests."""

from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from PIL import Image

BITS = 16


def write_video(
    path,
    images,
    fps=10,
    *,
    codec="libx264",
    times=None,
    start_s=0,
    rotation=0,
    mirrored=False,
    pixel_aspect=None,
    pix_fmt="yuv420p",
    options=None,
    container_options=None,
    metadata=None,
    sound_s=0,
    colours=None,
):
    """Encode PIL images or uint8 arrays (RGB or grey) of an even size, and return the path.

    `times` gives each frame its own time. `rotation` is the anticlockwise turn a player applies.
    `colours` sets colour tags of the codec, such as `color_trc`.
    """
    frames = map(_frame, images)
    first = next(frames)
    tick = Fraction(1, 1000) if times else 1 / Fraction(fps)
    if options is None and codec == "libx264":
        options = {"preset": "veryfast", "crf": "18", "g": "20"}
    with av.open(f"file:{path}", "w", container_options=container_options or {}) as container:
        container.metadata.update(metadata or {})
        stream = container.add_stream(codec, rate=Fraction(fps), options=options)
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, pix_fmt
        stream.codec_context.time_base = tick
        stream.codec_context.thread_count = 1
        for tag, value in (colours or {}).items():
            setattr(stream.codec_context, tag, value)
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        if sound_s:
            _add_silence(container, sound_s, "aac")
        for index, frame in enumerate(chain([first], frames)):
            frame.time_base = tick
            frame.pts = round((start_s + (times[index] if times else index / fps)) / tick)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def write_sound(path, duration_s=1, *, codec="aac", cover=None):
    """A file of silence, with an image as cover art if one is given."""
    with av.open(f"file:{path}", "w") as container:
        if cover is not None:
            frame = _frame(cover)
            art = container.add_stream("png")
            art.width, art.height, art.pix_fmt = frame.width, frame.height, "rgb24"
            art.disposition = av.stream.Disposition.attached_pic
        _add_silence(container, duration_s, codec)
        if cover is not None:
            container.mux(art.encode(frame) + art.encode())
    return Path(path)


def truncate(path, share=0.5):
    """Keep only the first part of a file, as a copy that was interrupted does."""
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def numbered(count, size=(128, 64)):
    """Images whose stripes spell their index, which `number_of` reads back after any codec."""
    for index in range(count):
        stripes = np.array([[255 * (index >> bit & 1) for bit in range(BITS)]], np.uint8)
        yield Image.fromarray(stripes).resize(size, Image.Resampling.NEAREST)


def number_of(image):
    stripes = np.asarray(image.convert("L").resize((BITS, 1), Image.Resampling.BOX))[0]
    return sum(1 << bit for bit in range(BITS) if stripes[bit] > 127)


def _frame(image):
    picture = image if isinstance(image, Image.Image) else Image.fromarray(image)
    return av.VideoFrame.from_ndarray(np.asarray(picture.convert("RGB")), format="rgb24")


def _add_silence(container, duration_s, codec):
    rate = 8000
    stream = container.add_stream(codec, rate=rate, layout="mono")
    samples = np.zeros((1, int(duration_s * rate)), np.float32)
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
    frame.sample_rate, frame.pts = rate, 0
    container.mux(stream.encode(frame) + stream.encode())
