from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgraph.extract.smoothing import spells, states

CELLS = st.lists(st.tuples(st.floats(0, 1), st.floats(0.1, 3)), min_size=1, max_size=7)


@given(CELLS, st.floats(0, 3))
def test_no_other_sequence_of_states_is_worth_more(cells, flicker_s):
    probabilities = np.array([(1 - p, p) for p, _ in cells])
    lengths_s = np.array([length_s for _, length_s in cells])

    def worth(path):
        changes = sum(a != b for a, b in pairwise(path))
        return probabilities[range(len(path)), path] @ lengths_s - changes * flicker_s / 2

    found = states(probabilities, lengths_s, flicker_s)
    path = [state for state, run in found for _ in cells[run]]
    assert worth(path) == pytest.approx(max(map(worth, product((0, 1), repeat=len(cells)))))


def test_a_short_break_is_bridged_and_a_short_spell_dropped():
    holds = np.array([mark == "x" for mark in "...xxxx.xxxx.....x....."])
    times_s = np.arange(len(holds)) / 5
    assert list(spells(holds, times_s, times_s + 0.2)) == [slice(3, 12)]
