"""Real keyframes of the sample footage: a man in a car, and a cyclist at two moments."""

from functools import cache

from scripted import graph

from sgraph.cli.demo import sample_video
from sgraph.graph import Keyframe
from sgraph.models.vision.matcher import load_pictures
from sgraph.models.vision.packing import packed
from sgraph.video import frames_at, open_video

_SOURCES = {
    "car": ("carphone_pristine.mp4", 1.0),
    "car again": ("carphone_pristine.mp4", 3.0),
    "bike": ("bikes.mp4", 5.0),
}


def image(name):
    file, time_s = _SOURCES[name]
    return next(frames_at(open_video(sample_video().with_name(file)), [time_s])).image


@cache
def embedding(name):
    return packed(load_pictures().embed([image(name)])[0])


def keyframe(name, time_s, end_s, **details):
    return Keyframe(time_s=time_s, end_s=end_s, embedding=embedding(name), **details)


def pictured(*keyframes, facts=(("person_1", "present", None, 0, 20, 0.9),), **details):
    return graph(*facts, duration_s=20, **details).model_copy(update={"keyframes": keyframes})
