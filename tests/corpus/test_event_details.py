"""Roles and the course of a fall, as they are stored."""

from scripted import content

FALL = (
    ("person_1", "walking", None, 0, 5),
    ("person_1", "lying on", "floor_1", 6, 30),
    ("nurse_1", "touching", "person_1", 20, 32),
    ("person_1", "standing", None, 31, 60),
)


def test_cypher_sees_them_also_after_another_clip_is_removed(corpus, add):
    add(*FALL)
    corpus.remove(add(*FALL, name="other"))
    (row,) = corpus.cypher(
        "MATCH (h:Entity)-[a:CAME_TO]->(v:Event)-[i:INVOLVES]->(e:Entity) RETURN i.role, e.id, "
        "v.from_posture, v.from_place, v.landed_on, v.down_s, v.outcome, h.id, a.time_s"
    ).rows
    fall = ["walking", None, "floor", 24, "got_up"]
    assert list(row.values()) == ["person", "person_1", *fall, "nurse_1", 20]


def test_a_judged_fall_that_is_kept_follows_entities_whose_ids_change(corpus, load):
    load(content(*FALL, id="a" * 32))
    corpus.judge(corpus.events("fall")[0].id, "confirmed")
    load(content(("nurse_7", "near", "person_7", 0, 9), id="a" * 32))
    (fall,) = corpus.events("fall")
    assert (fall.parties[0].entity, fall.fall.came[0].entity) == ("person_7", "nurse_7")
