import threading
from itertools import count

import pytest

from sgraph.video import prefetch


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
