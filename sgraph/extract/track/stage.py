"""Adding to each look what only pixels can tell: the camera's pan, and each box's flow."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence

import cv2
import numpy as np

from sgraph.extract import boxes
from sgraph.extract.boxes import Floats
from sgraph.extract.observations import Look, Waypoint
from sgraph.extract.source import Footage
from sgraph.extract.track.flow import (
    Camera,
    Picture,
    background_corners,
    camera_between,
    follow,
    is_repeat,
)
from sgraph.extract.tuned import Section
from sgraph.graph import Window
from sgraph.language import kinds
from sgraph.video import Frame, Sampling, sample

_FLOW, _CAMERA = Section("flow"), Section("camera")
# Skipping more footage than this is slower than opening the video again.
_REOPEN_S = 3.0

Between = Callable[[float, float], Iterable[Frame]]


class FramesBetween:
    """Reads small frames between the sampled ones, from one decoder while they keep coming."""

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._frames: Generator[Frame, None, None] | None = None
        self._read_s = -math.inf

    def __call__(self, start_s: float, end_s: float) -> Iterator[Frame]:
        if self._frames is None or start_s - self._read_s > _REOPEN_S:
            self.close()
            video = self._footage.video
            self._frames = sample(
                video,
                Sampling("fps", _FLOW.fps),
                Window(start_s, self._footage.part.end_s),
                max_side=max(_size(video.width, video.height)),
                on_gap=self._footage.on_gap,
            )
        for frame in self._frames:
            self._read_s = frame.time_s
            if frame.time_s >= end_s:
                return
            if frame.time_s > start_s:
                yield frame

    def close(self) -> None:
        if self._frames:
            self._frames.close()


def followed(
    detected: Iterable[tuple[Frame, Look | None]], between: Between = lambda *_: ()
) -> Iterator[tuple[Frame, Look]]:
    """The frames that have a look. Each is held back until its boxes have been followed onward."""
    film = _Film()
    held: tuple[Frame, Look] | None = None

    def fill(look: Look, until_s: float) -> None:
        """Also where sampling passed over a still picture: that vehicles stopped is evidence."""
        if any(d.label in kinds.VEHICLES for d in look.detections):
            end_s = min(until_s, look.time_s + _FLOW.span_s)
            for extra in between(film.pictures[-1].time_s, end_s):
                film.add(extra, is_needed=False)

    for frame, look in detected:
        is_cut = bool(look and look.opens_shot)
        if not is_cut:
            if held:
                fill(held[1], frame.time_s)
            film.add(frame, is_needed=bool(look))
        if held and (look or frame.time_s - held[0].time_s >= _FLOW.span_s):
            yield held[0], film.onward(held[1])
            held = None
        if is_cut:
            film = _Film()
            film.add(frame)
        if not held:
            film.trim()
        if look:
            held = frame, film.backward(look)
    if held:
        fill(held[1], math.inf)
        yield held[0], film.onward(held[1])


class _Film:
    """The latest pictures of one shot since its last look."""

    def __init__(self) -> None:
        self.pictures: deque[Picture] = deque()
        self._corners = np.zeros(0, complex)
        self._pan = 0j

    def add(self, frame: Frame, is_needed: bool = True) -> None:
        grey = np.asarray(frame.image.convert("L"))
        size = self.pictures[-1].grey.shape[::-1] if self.pictures else _size(*frame.image.size)
        grey = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)
        camera = Camera()
        if self.pictures:
            # Recorders repeat frames, which would look like stopping and starting.
            is_soon = frame.time_s - self.pictures[-1].time_s < _FLOW.longest_repeat_s
            if is_soon and not is_needed and is_repeat(self.pictures[-1].grey, grey):
                return
            camera = camera_between(self.pictures[-1].grey, grey, self._corners)
            self._corners = camera.moved(self._corners)
            self._pan += (camera.factor - 1) * complex(*size) / 2 + camera.shift
        self.pictures.append(Picture(frame.time_s, grey, camera))

    def trim(self) -> None:
        while (
            self.pictures[-1].time_s - self.pictures[0].time_s > _FLOW.span_s + _FLOW.longest_step_s
        ):
            self.pictures.popleft()

    def backward(self, look: Look) -> Look:
        """For a look at the last picture, with which the film then starts again."""
        latest = self.pictures[-1]
        height, width = latest.grey.shape
        pan = self._pan if abs(self._pan) > _CAMERA.jitter * height else 0j
        flows = tuple(flow[::-1] for flow in _flows(look, list(reversed(self.pictures))))
        self._corners = background_corners(latest.grey, _movers(look, latest)[1])
        self.pictures, self._pan = deque([latest]), 0j
        return look._replace(pan=(pan.real / width, pan.imag / height), flows=flows)

    def onward(self, look: Look) -> Look:
        pairs = zip(look.flows, _flows(look, list(self.pictures)), strict=True)
        return look._replace(flows=tuple(back[:-1] + on for back, on in pairs))


def _flows(look: Look, pictures: Sequence[Picture]) -> list[tuple[Waypoint, ...]]:
    """For each detection, its way from the first picture on."""
    times_s = np.array([picture.time_s for picture in pictures])
    count = 1 + int(np.cumprod(abs(np.diff(times_s)) <= _FLOW.longest_step_s).sum())
    height, width = pictures[0].grey.shape
    indices, places = _movers(look, pictures[0])
    chosen = np.argsort(-boxes.size(places), kind="stable")[: int(_FLOW.most_boxes)]
    chosen = chosen[boxes.size(places[chosen]) >= _FLOW.least_size * height]
    flows: list[tuple[Waypoint, ...]] = [()] * len(look.detections)
    found = follow(pictures[:count], places[chosen]) if len(chosen) else ()
    for index, steps in zip(indices[chosen], found, strict=True):
        moved = np.vstack([np.zeros(2), steps[:, :2].cumsum(axis=0)]) / (width, height)
        rows = np.column_stack([times_s[:count], moved, np.append(1, steps[:, 2])])
        flows[index] = tuple(map(Waypoint._make, rows.tolist()))
    return flows


def _movers(look: Look, picture: Picture) -> tuple[np.ndarray, Floats]:
    """Their indices, and their boxes in pixels."""
    indices = [index for index, d in enumerate(look.detections) if d.label in kinds.MOVERS]
    found = np.array([look.detections[index][2:] for index in indices]).reshape(-1, 4)
    return np.array(indices, int), found * (picture.grey.shape[::-1] * 2)


def _size(width: int, height: int) -> tuple[int, int]:
    scale = min(1.0, math.sqrt(_FLOW.pixels / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))
