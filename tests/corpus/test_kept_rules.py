"""A store keeps its user's rules, and events that no rule made."""

import json

import pytest
from scripted import content

from sgraph import Corpus
from sgraph.errors import NotFoundError

HALL = (
    ("person_1", "standing", None, 0, 5),
    ("person_1", "lying", None, 5.5, 20),
    ("door_1", "open", None, 0, 20),
)
STRICT = "$down = lying\nrule fall\n  down: ?p $down  # for long\n  down lasts over 10 s"
DOOR = "rule door_open\n  open: ?door open"
OWN, SHIPPED = ("fall", 5.5, 20), ("fall", 5, 5.5)


@pytest.fixture
def rule(tmp_path):
    def rule(text):
        (tmp_path / "my.rule").write_text(text)
        return tmp_path / "my.rule"

    return rule


def events(corpus, clip="clip"):
    return [(e.kind, e.start_s, e.end_s) for e in corpus.events(clip=clip)]


def test_rules_outlast_other_rules_and_reach_later_clips(corpus, add, load, rule):
    load(content(*HALL), rules=rule(STRICT))
    corpus.apply_rules(rule(DOOR))
    corpus.apply_rules()
    add(*HALL, name="later")
    assert events(corpus) == events(corpus, "later") == [("door_open", 0, 20), OWN]


def test_rules_travel_with_the_corpus(corpus, load, rule, tmp_path):
    load(content(*HALL), rules=rule(f"{STRICT}\n{DOOR}"))
    corpus.export_all(tmp_path / "files")
    corpus.remove_rule("door_open")
    corpus.export_all(tmp_path / "files")
    corpus.copy_to(tmp_path / "copy")
    with Corpus(tmp_path / "copy") as copied, Corpus(tmp_path / "read") as read:
        read.import_graphs(tmp_path / "files")
        for other in (copied, read):
            assert [(r.kind, r.text) for r in other.rules()] == [("fall", STRICT)]
            assert events(other) == [OWN]


def test_an_older_export_does_not_replace_a_rule(corpus, load, rule, tmp_path):
    load(content(*HALL), rules=rule(STRICT))
    corpus.export_all(tmp_path / "files")
    corpus.apply_rules(rule(STRICT.replace("10 s", "99 s")))
    (outcome,) = corpus.import_graphs(tmp_path / "files")
    assert "99 s" in corpus.rules()[0].text and events(corpus) == []
    assert "does not find every fall" in outcome.notes[0]


def test_removing_a_rule_brings_back_the_shipped_one(corpus, load, rule):
    load(content(*HALL), rules=rule(f"{STRICT}\n{DOOR}"))
    corpus.remove_rule("fall")
    assert events(corpus) == [("door_open", 0, 20), SHIPPED]
    corpus.remove_rule("door_open")
    assert (events(corpus), corpus.rules()) == ([SHIPPED], [])
    with pytest.raises(NotFoundError, match="keeps none"):
        corpus.remove_rule("fall")


def test_an_event_added_by_hand_stays_until_it_is_edited_out(corpus, load):
    mine = {"id": "mine", "kind": "fall", "start_s": 1, "end_s": 2, "confidence": 1, "evidence": []}
    load(content(*HALL) | {"events": [mine | {"participants": ["person_1"]}]})
    corpus.apply_rules()
    assert load(corpus.export("clip")).notes == ()
    assert events(corpus) == [("fall", 1, 2), SHIPPED]
    (note,) = load(json.loads(corpus.export("clip")) | {"events": []}).notes
    assert "lacks the fall from 1 s to 2 s" in note
    assert events(corpus) == [SHIPPED]


def test_a_corrected_event_takes_the_place_of_the_found_one(corpus, add, load):
    add(*HALL)
    edited = json.loads(corpus.export("clip"))
    edited["events"][0]["start_s"] = 4.5
    load(edited)
    assert events(corpus) == [("fall", 4.5, 5.5)]


@pytest.mark.parametrize("clip", [{"name": "other"}, {"name": "other", "id": ""}])
def test_a_found_event_goes_with_its_facts_in_an_edited_copy(corpus, add, load, clip):
    add(*HALL)
    edited = json.loads(corpus.export("clip"))
    load(edited | {"clip": edited["clip"] | clip, "facts": edited["facts"][:1]})
    assert events(corpus, "other") == []


def test_several_clips_may_give_their_own_events_one_id(corpus, tmp_path):
    mine = {"id": "missed", "kind": "wave", "start_s": 1, "end_s": 2, "confidence": 1}
    mine |= {"participants": ["person_1"], "evidence": []}
    files = [tmp_path / f"{name}.json" for name in "abc"]
    for file in files:
        graph = content(*HALL, name=file.stem, id=file.stem * 32)
        file.write_text(json.dumps(graph | {"events": [mine]}))
    corpus.import_graphs(files[:2])
    corpus.import_graphs(files[2])
    found = corpus.events("wave")
    assert [event.clip for event in found] == ["a", "b", "c"] and found[0].id == "missed"
    corpus.import_graphs(files[::-1])
    assert corpus.events("wave") == found


def test_a_corrected_end_is_kept_under_a_new_id_and_else_noted(corpus, add, load):
    add(*HALL)
    edited = json.loads(corpus.export("clip"))
    assert load(edited).notes == ()
    edited["events"][0]["end_s"] = 9
    assert "give that event an id of your own" in load(edited).notes[0]
    edited["events"][0]["id"] = "mine"
    assert (load(edited).notes, events(corpus)) == ((), [("fall", 5, 9)])


def test_a_copy_gets_the_targets_rules_and_spares_its_own_events(corpus, add, rule, tmp_path):
    add(*HALL)
    mine = {"id": "mine", "kind": "wave", "start_s": 1, "end_s": 2, "confidence": 1, "evidence": []}
    edited = json.loads(corpus.export("clip")) | {"events": [mine | {"participants": ["person_1"]}]}
    (tmp_path / "edited.json").write_text(json.dumps(edited))
    with Corpus(tmp_path / "other") as other:
        other.import_graphs(tmp_path / "edited.json", rules=rule(DOOR))
        for _ in range(2):
            corpus.copy_to(tmp_path / "other")
            assert events(other) == [("door_open", 0, 20), ("wave", 1, 2), SHIPPED]
