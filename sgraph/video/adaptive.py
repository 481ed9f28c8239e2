"""Choosing frames by what has changed. Each choice depends on earlier pictures only."""

from typing import NamedTuple

from sgraph.video.difference import Grey, compare
from sgraph.video.overlay import Overlays, padded

# Just under a second, so that five looks always make one whatever the frame rate.
CHANGE_EVERY_S = 0.9
# Thumbnail pixels: half of a person a tenth of the picture high, or a hand that has moved.
SUBSTANTIAL_AREA = 12
# Two quiet looks. One alone may be the turning point of a movement.
REST_S = 0.35


class Choice(NamedTuple):
    changed: bool
    moving: bool


class Watcher:
    """Is shown thumbnails in time order, and says which frames to keep."""

    def __init__(self, time_s: float, first: Grey) -> None:
        self._overlays = Overlays(first.shape)
        self._overlays.ticks(time_s, [])
        self._previous = first
        self._kept, self._changed = first.copy(), first.copy()
        self._changed_s = time_s
        self._moved_s: float | None = None

    def look(self, time_s: float, picture: Grey, shown_s: float) -> Choice | None:
        """`shown_s` is how long the picture stands until the next look: infinite for the last."""
        moving = self._moves(time_s, picture)
        if moving:
            self._moved_s = time_s
        came_to_rest = self._moved_s is not None and time_s - self._moved_s >= REST_S
        if came_to_rest:
            self._moved_s = None
        # A frame that stays on show is at rest, though no second look will say so.
        stays = shown_s >= CHANGE_EVERY_S
        due = time_s - self._changed_s >= CHANGE_EVERY_S
        if not (moving or came_to_rest or stays or compare(self._kept, picture).patches):
            return None
        area = compare(self._changed, picture).area if due or came_to_rest or stays else 0
        changed = area >= SUBSTANTIAL_AREA or (area > 0 and (came_to_rest or stays))
        if stays and not (changed or moving or came_to_rest):
            return None
        self._kept = picture.copy()
        if changed:
            self._changed, self._changed_s = picture.copy(), time_s
        return Choice(changed, moving)

    def _moves(self, time_s: float, picture: Grey) -> bool:
        patches = compare(self._previous, picture).patches
        self._previous = picture
        ticks = self._overlays.ticks(time_s, patches)
        # The new digits are painted into the remembered pictures. A mask would be a blind spot.
        for remembered in (self._kept, self._changed) if ticks else ():
            _, gain, offset = compare(remembered, picture)
            for tick in ticks:
                region = padded(tick.region)
                remembered[region] = (picture[region] - offset) / gain
        return len(ticks) < len(patches)
