import threading
from itertools import count

import pytest
from footage import numbered, write_video

from sgraph.video import Sampling, open_video, prefetch, sample
from sgraph.video.background import _abandoned


def test_items_come_in_order_and_then_the_error():
    def failing():
        yield from [0, None, 2]
        raise OSError("unplugged")

    seen = []
    with pytest.raises(OSError, match="unplugged"):
        for item in prefetch(failing()):
            seen.append(item)
    assert seen == [0, None, 2]


def test_it_stays_a_few_ahead_and_stops_with_its_consumer():
    makers = []

    def endless():
        for number in count():
            makers.append(threading.current_thread())
            yield number

    source = endless()
    ahead = prefetch(source, depth=3)
    assert [next(ahead), next(ahead)] == [0, 1]
    ahead.close()
    assert len(makers) <= 5
    assert not any(maker.is_alive() for maker in makers)
    assert list(source) == []


def test_stopping_does_not_wait_for_a_still_stretch_to_end(tmp_path):
    video = open_video(write_video(tmp_path / "still.mp4", [next(numbered(1))] * 100))
    looked, under_way = [], threading.Event()

    def hold_at_one_second(time_s):
        looked.append(time_s)
        if time_s == 1:
            under_way.set()
            _abandoned.get().wait()

    ahead = prefetch(sample(video, Sampling.parse("adaptive"), on_progress=hold_at_one_second))
    next(ahead)
    under_way.wait()
    ahead.close()
    assert 1 <= looked[-1] < 2
