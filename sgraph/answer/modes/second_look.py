"""Keyframes made when a question is asked, for a graph that was stored without any."""

from collections.abc import Sequence

from sgraph.graph import Keyframe, Window
from sgraph.models.vision.matcher import load_pictures
from sgraph.models.vision.packing import packed
from sgraph.video import Sampling, Video, sample

_FRAMES = Sampling.parse("uniform:12")


def fresh_keyframes(video: Video, window: Window) -> Sequence[Keyframe]:
    frames = list(sample(video, _FRAMES, window))
    vectors = load_pictures().embed([frame.image for frame in frames])
    return [
        Keyframe(time_s=frame.time_s, end_s=frame.time_s, embedding=packed(vector))
        for frame, vector in zip(frames, vectors, strict=True)
    ]
