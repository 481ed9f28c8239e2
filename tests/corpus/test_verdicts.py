"""A reviewer's verdict stays on its own event, the latest holds, and a dismissal is heeded."""

import json

import pytest
from scripted import SPILL

from sgraph import Corpus
from sgraph.store import StaleVerdictError

TUMBLE = (
    ("person_1", "standing", None, 0, 5),
    ("person_1", "falling", None, 5, 6, 0.9),
    ("person_1", "lying on", "floor_1", 6, 20),
)


def falls(corpus):
    return [(event.participants, event.verdict) for event in corpus.events("fall")]


def judge(corpus, verdict, kind="fall", **options):
    return corpus.judge(corpus.events(kind)[0].id, verdict, **options)


def test_another_persons_fall_does_not_inherit_a_verdict(corpus, add):
    def scene(faller, other):
        up = ((faller, "standing", None, 0, 5), (other, "standing", None, 0, 20))
        add(*up, (faller, "lying", None, 5.5, 20), id="a" * 32)

    scene("person_1", "person_2")
    judge(corpus, "dismissed")
    scene("person_2", "person_1")
    assert set(falls(corpus)) == {(("person_1",), "dismissed"), (("person_2",), None)}


@pytest.mark.parametrize("later", ["confirmed", None])
def test_the_later_verdict_holds_through_import_and_copy(corpus, add, load, tmp_path, later):
    add(*SPILL)
    judge(corpus, "dismissed")
    older = corpus.export("clip")
    untimed = json.loads(older)
    del untimed["events"][0]["judged_at"]
    corpus.copy_to(tmp_path / "other")
    with Corpus(tmp_path / "other") as other:
        judge(other, later)
    corpus.copy_to(tmp_path / "other")
    with Corpus(tmp_path / "other") as other:
        assert falls(other) == [(("person_1",), later)]
        (tmp_path / "newer.json").write_text(other.export("clip"))
    corpus.import_graphs(tmp_path / "newer.json")
    load(older)
    load(untimed)
    assert falls(corpus) == [(("person_1",), later)]


def test_a_verdict_can_be_edited_in_a_current_export(corpus, add, load):
    add(*SPILL)
    judge(corpus, "dismissed")
    load(corpus.export("clip").replace("dismissed", "confirmed"))
    assert falls(corpus) == [(("person_1",), "confirmed")]


def test_a_verdict_on_a_stale_view_is_refused(corpus, add):
    add(*SPILL)
    judge(corpus, "confirmed", expected=None)
    with pytest.raises(StaleVerdictError, match="has become confirmed"):
        judge(corpus, "dismissed", expected=None)
    assert judge(corpus, "confirmed", expected=None).verdict == "confirmed"
    assert judge(corpus, None, expected="confirmed").verdict is None


def test_a_dismissed_fall_no_longer_speaks_through_its_facts(corpus, add):
    def places_that_say_falling():
        texts = {
            "search": [*corpus.search("someone falling"), *corpus.search("someone fell")],
            "timeline": corpus.timeline("clip").facts,
            "why": corpus.why("clip", "person_on_floor").chains,
            "subtitles": corpus.export("clip", "vtt"),
        }
        return {place for place, text in texts.items() if "falling" in str(text)}

    add(*TUMBLE)
    judge(corpus, "dismissed")
    assert places_that_say_falling() == set()
    assert corpus.search("lying on the floor")[0].start_s == 6
    judge(corpus, None)
    assert places_that_say_falling() == {"search", "timeline", "why", "subtitles"}


def test_no_path_runs_through_a_dismissed_collision(corpus, add):
    add(("car_1", "crashing into", "bus_1", 3, 4), ("car_1", "near", "bus_1", 2, 9))
    assert len(corpus.path("clip", "car", "bus")) == 2
    judge(corpus, "dismissed", "collision")
    assert [route.facts[0].predicate for route in corpus.path("clip", "car", "bus")] == ["near"]
