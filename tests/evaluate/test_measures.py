import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgraph.evaluate.measures import calibration, compare, rate
from sgraph.evaluate.scoring import bleu, normalise, rouge_l, vqa_accuracy


def test_wilson_interval():
    found = rate([True] * 8 + [False] * 2)
    assert (found.value, found.low, found.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert rate([]) is None


def test_mcnemar_looks_only_at_the_disagreements():
    pairs = [(True, False)] * 9 + [(False, True)] + [(True, True)] * 50
    found = compare("a", "b", pairs)
    assert (found.only_first, found.only_second, found.both, found.neither) == (9, 1, 50, 0)
    assert found.p_value == pytest.approx(2 * 11 / 1024)
    assert compare("a", "b", [(True, True)]).p_value == 1


def test_calibration():
    found = calibration([(1.0, True), (1.0, False), (0.25, False), (0.25, False)])
    assert found.expected_error == pytest.approx((0.5 + 0.25) / 2)
    assert found.brier == pytest.approx((1 + 2 * 0.25**2) / 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The two Dogs.", "2 dogs"),
        ("don't", "dont"),
        ("1,000.5", "1000.5"),
        ("A", "a"),
        ("Café", "café"),
        (None, "not seen"),
    ],
)
def test_normalise(text, expected):
    assert normalise(text) == expected


@pytest.mark.parametrize(("agreeing", "expected"), [(0, 0), (1, 0.3), (2, 0.6), (3, 0.9), (4, 1)])
def test_vqa_accuracy(agreeing, expected):
    votes = ["2"] * agreeing + ["3"] * (10 - agreeing)
    assert vqa_accuracy("Two.", votes) == pytest.approx(expected)


def test_text_metrics():
    references = [["blue cup", "red cup"], ["old wooden chair"]]
    assert bleu(["red cup", "chair"], references, 1) == pytest.approx(math.exp(1 - 5 / 3))
    assert rouge_l(["red cup", "chair"], references) == pytest.approx((1 + 0.5) / 2)
    assert bleu(["", ""], references, 4) == rouge_l(["", ""], references) == 0


@given(st.lists(st.text("abcé茶 ", min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_right_answers_get_full_marks(answers):
    references = [[answer] for answer in answers]
    assert bleu(answers, references, 4) == pytest.approx(1)
    assert rouge_l(answers, references) == 1
