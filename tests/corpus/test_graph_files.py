"""Everything that needs no video, on both stores."""

import json
from datetime import UTC, datetime

import pytest
from scripted import SPILL, content

from sgraph import Corpus, Scope
from sgraph.errors import NotFoundError, UsageError, VideoError
from sgraph.events.why import explain
from sgraph.folders import clip_cache

READING = (("person_1", "sitting on", "couch_1", 0, 20), ("person_1", "reading", "book_1", 5, 15))
NASTY = 'say "hi" {x: $y} \'}) DETACH DELETE n // \\ <b>[red]'


def test_a_graph_survives_export_and_import(corpus, add, tmp_path):
    name = add(*SPILL, (f"{NASTY}_1", NASTY, None, 1, 2), name=NASTY)
    before = corpus.show(name)
    assert NASTY in before.labels().values()
    assert {event.kind for event in before.events} == {"fall", "person_on_floor"}
    corpus.judge(before.events[0].id, "confirmed")
    before = corpus.show(name)
    (tmp_path / "out.json").write_text(corpus.export(name))
    corpus.remove(name)
    assert corpus.clips() == []
    corpus.import_graphs(tmp_path / "out.json")
    assert corpus.show(name) == before


def test_importing_twice_keeps_one_and_a_renamed_export_is_a_new_clip(corpus, add, tmp_path):
    add(*SPILL)
    add(*SPILL)
    renamed = json.loads(corpus.export("clip"))
    renamed["clip"]["name"] = "other"
    (tmp_path / "other.json").write_text(json.dumps(renamed))
    corpus.import_graphs(tmp_path / "other.json")
    assert [clip.name for clip in corpus.clips()] == ["clip", "other"]
    assert len(corpus.events("fall")) == 2


def test_two_clips_with_one_name_are_both_kept(corpus, add):
    add(*SPILL, name="cam")
    add(*READING, name="cam")
    names = [clip.clip for clip in corpus.clips()]
    assert {len(corpus.show(name).facts) for name in names} == {len(SPILL), len(READING)}
    with pytest.raises(NotFoundError) as error:
        corpus.show("cam")
    assert all(name in str(error.value) for name in names)


def test_an_unknown_clip_lists_near_names(corpus, add):
    add(*READING, name="kitchen_cam")
    with pytest.raises(NotFoundError, match="did you mean kitchen_cam"):
        corpus.show("kichen")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a JSON graph file"),
        ("[]", "needs clip, entities and facts"),
        ("[" * 5000, "not a JSON graph file"),
        ('{"format": 2}', "upgrade sgraph"),
        (json.dumps(content(("a_1", "p", None, 5, 2))), "facts[0]: end_s 2 is before start_s 5"),
        (json.dumps(content(("a_1", "p", None, 0, 1)) | {"entities": []}), "add it to entities"),
        (json.dumps(content(("a_1", "p", None, 0, float("nan")))), "not a JSON graph file"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_and_the_rest_go_in(corpus, tmp_path, text, message):
    folder = tmp_path / "graphs"
    folder.mkdir()
    (folder / "bad.json").write_text(text)
    (folder / "good.JSON").write_text(json.dumps(content(*READING)), encoding="utf-8-sig")
    bad, good = corpus.import_graphs(folder)
    assert (bad.status, good.status) == ("failed", "imported")
    assert "bad.json" in bad.error and message in bad.error


@pytest.mark.parametrize("key", ["Confidence", "confidense", "conf", "score"])
def test_a_misspelt_field_is_refused(corpus, load, key):
    graph = content(*READING)
    graph["facts"][1][key] = 0.05
    assert f"facts[1].{key} is no field; write confidence" in load(graph).error
    assert "clip.Camera is no field; write camera" in load(content(Camera="hall")).error
    assert corpus.clips() == []


def test_another_tools_fields_are_passed_over(corpus, load):
    graph = content(*READING, dataset="mine") | {"licence": "none"}
    graph["facts"][1] |= {"confidence": 0.5, "score": 7, "frame": 3}
    assert corpus.show(load(graph).clip).facts[1].confidence == 0.5


def test_attributes_can_be_numbers_and_booleans(corpus, add):
    given = {"age": 81, "height": 1.6, "awake": True, "hurt": False, "name": None}
    add(*READING, attributes={"person_1": given})
    stored = {"age": "81", "height": "1.6", "awake": "true", "hurt": "false"}
    assert corpus.show("clip").entities[0].attributes == stored


def test_a_file_of_any_size_is_read(tmp_path):
    path = tmp_path / "long.json"
    with path.open("w") as file:
        file.write(json.dumps(content(*READING))[:-1])
        file.writelines([*[" " * 2**20] * 257, "}"])
    with Corpus() as corpus:
        (outcome,) = corpus.import_graphs(path)
    path.unlink()
    assert outcome.status == "imported"


def test_why_reads_only_what_bears_on_the_event(corpus, add):
    add(*SPILL, ("dog_1", "on", "floor_1", 20, 22), ("rug_1", "under", "cat_1", 40, 50))
    whole = corpus.show("clip")
    assert corpus.why("clip", "fall", limit=99) == explain(whole, whole.events[0], 99)


def test_remove_erases_the_cache(corpus, add):
    folder = clip_cache(corpus.clip(add(*READING)).id)
    folder.mkdir(parents=True)
    (folder / "thumbnail.jpg").touch()
    corpus.remove("clip")
    assert not folder.exists()


def test_a_corpus_moves_unchanged(corpus, add, tmp_path):
    add(*SPILL, name="../a/b", camera="room 12", recorded_at="2026-03-01T22:00:00+01:00")
    add(*READING, name="b")
    corpus.judge(corpus.events("fall")[0].id, "dismissed")
    assert corpus.copy_to(tmp_path / "copy") == corpus.export_all(tmp_path / "files") == 2
    with Corpus(tmp_path / "copy") as copied, Corpus(tmp_path / "read") as read:
        read.import_graphs(tmp_path / "files")
        for name in ("../a/b", "b"):
            assert copied.show(name) == read.show(name) == corpus.show(name)


def test_camera_and_time_narrow_clips_events_and_search(corpus, add):
    add(*SPILL, name="night", camera="Room 12", recorded_at="2026-03-01T23:00:00Z")
    add(*SPILL, name="noon", camera="Room 12", recorded_at="2026-03-01T12:00:00Z")
    add(*SPILL, name="hall", camera="hall", recorded_at="2026-03-01T23:00:00Z")
    add(*SPILL, name="undated", camera="Room 12")
    night = Scope("room 12", since=datetime(2026, 3, 1, 22, tzinfo=UTC))
    assert [clip.name for clip in corpus.clips(night)] == ["night"]
    (fall,) = corpus.events("fall", scope=night)
    assert fall.at == datetime(2026, 3, 1, 23, 0, 42, tzinfo=UTC)
    assert {moment.clip for moment in corpus.search("lying on the floor", scope=night)} == {"night"}
    early = Scope(since=night.since, until=datetime(2026, 3, 1, 23, 0, 30, tzinfo=UTC))
    assert corpus.events("fall", scope=early) == []


def test_search_goes_by_meaning(corpus, add):
    add(*SPILL, name="fall")
    add(*READING, name="calm")
    best = corpus.search("someone lying on the ground")[0]
    assert (best.clip, best.start_s, best.evidence[0].predicate) == ("fall", 42.5, "lying on")
    assert corpus.search("a woman seated on a sofa")[0].clip == "calm"
    assert corpus.search("someone fell")[0].start_s == 42
    assert corpus.search("a giraffe") == []


def test_own_rules_apply_to_stored_clips_and_keep_verdicts(corpus, add, tmp_path):
    add(("door_1", "open", None, 0, 70), *SPILL, duration_s=70)
    corpus.judge(corpus.events("fall")[0].id, "confirmed")
    rule = tmp_path / "door.rule"
    rule.write_text("rule door_open\n?d is door\nopen: ?d open\nopen lasts over 1 min\n")
    assert [event.kind for event in corpus.apply_rules(rule)] == ["door_open"]
    corpus.apply_rules()
    assert len(corpus.events("door_open")) == 1
    assert corpus.events("fall")[0].verdict == "confirmed"


def test_why_and_path(corpus, add):
    add(*SPILL)
    chain = corpus.why("clip", "fall").chains[0]
    assert [(f.subject, f.object) for f in chain.facts] == [
        ("liquid_1", "floor_1"),
        ("person_1", "floor_1"),
    ]
    assert corpus.path("clip", "liquid", "fall")[0].facts == chain.facts
    assert corpus.path("clip", "liquid", "ball") == []
    with pytest.raises(NotFoundError, match="it has fall"):
        corpus.why("clip", "collision")
    with pytest.raises(NotFoundError, match="no entity or event 'dog'"):
        corpus.path("clip", "dog", "fall")


def test_bad_questions_fail_before_a_model_loads(corpus, add):
    add(*READING)
    for arguments in (
        {"choices": ["one"]},
        {"start_s": 5, "end_s": 2},
        {"start_s": 99},
        {"mode": "x"},
    ):
        with pytest.raises(UsageError):
            corpus.ask("clip", "What?", model="no/such-model", **arguments)
    with pytest.raises(VideoError, match="has no video"):
        corpus.ask("clip", "What?", mode="direct", model="no/such-model")
