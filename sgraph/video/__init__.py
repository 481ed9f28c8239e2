"""Decoding and sampling: files in, upright timestamped frames out."""

from sgraph.video.background import prefetch
from sgraph.video.files import content_id, find_media
from sgraph.video.opening import open_video
from sgraph.video.reading import frames_at, sample
from sgraph.video.sampling import Sampling
from sgraph.video.types import Frame, Video

__all__ = [
    "Frame",
    "Sampling",
    "Video",
    "content_id",
    "find_media",
    "frames_at",
    "open_video",
    "prefetch",
    "sample",
]
