"""Stages hand on what is settled, keep little, and give what one pass over everything would."""

import gc
import math
import weakref
from itertools import count, islice, pairwise

import pytest
from footage import numbered, write_video
from hypothesis import given
from hypothesis import strategies as st
from scenes import person, seen

from sgraph.extract import pipeline
from sgraph.extract.chunks import chunks
from sgraph.extract.facts.stage import FactFinder, gathered
from sgraph.extract.observations import Look, Observation, Sighting, Trait
from sgraph.extract.settings import Settings
from sgraph.graph import POSTURES, WHOLE, Window
from sgraph.video import content_id, open_video

ROUND_S = 40


def saying(index, *said):
    parts = (text.partition(":")[::2] for text in said)
    observations = (Observation(None, verb, thing or None, 0.9, "so") for verb, thing in parts)
    return Sighting(index, tuple(observations), (Trait(None, "clothing", "coat", 0.9),))


def visits(fps=5):
    """For ever, someone walks in, takes a cup, falls and leaves. A chair is often hidden."""
    for step in count():
        time_s, t = step / fps, step / fps % ROUND_S
        found, said = [], ["standing", *["holding:cup"] * (8 <= t < 14)]
        if t < 30:
            down = max(min((t - 16) / 0.8, 1, (24 - t) / 2), 0)
            x = 0.1 * min(t, 5) + 0.1 * max(t - 25, 0)
            found.append(seen("person", x, 0.5 + 0.2 * down, 0.12 + 0.2 * down, 0.5 - 0.4 * down))
            said = ["lying", "lying on:floor"] if down == 1 else said
        is_keyframe = step % fps == 0
        sightings = (saying(0, *said),) if found and is_keyframe else ()
        found += [seen("chair", 0.8, 0.1)] * (time_s % 100 < 10)
        yield Look(time_s, tuple(found), sightings, is_keyframe=is_keyframe)


def until(end_s, looks):
    return list(islice(looks, round(end_s * 5)))


@given(st.lists(st.tuples(st.floats(0.1, 5), st.booleans(), st.integers(0, 20)), max_size=80))
def test_each_look_is_due_once_and_no_chunk_spans_a_cut(steps):
    looks, time_s = [], 0
    for gap_s, is_keyframe, dice in steps:
        looks.append(Look(time_s := time_s + gap_s, is_keyframe=is_keyframe, opens_shot=not dice))
    found = list(chunks(looks, 3, 2))
    assert [look for chunk in found for look in chunk.due] == looks
    assert not any(look.opens_shot for chunk in found for look in chunk.looks[1:])
    assert all(one.next_s == other.due[0].time_s for one, other in pairwise(found))


@pytest.mark.parametrize("step_s", [3, 16.3, 60])
def test_chunks_give_the_graph_of_one_pass(step_s):
    looks, span = until(210, visits()), Window(0, 210)
    entities, facts, _ = gathered(FactFinder(span, 1.0, 0.5, step_s=step_s).settle(looks))
    whole = gathered(FactFinder(span, 1.0, 0.5, step_s=math.inf).settle(looks))
    assert sorted(entities, key=lambda e: e.id) == sorted(whole[0], key=lambda e: e.id)
    assert facts == whole[1]
    assert sum(fact.predicate == "falling" for fact in facts) == 5
    assert [(f.start_s, f.end_s) for f in facts if f.subject == "chair_1"] == [(0, 210)]


def test_an_endless_source_yields_facts_and_leaves_nothing_behind():
    class Note(str):
        pass

    alive = weakref.WeakValueDictionary()

    def marked():
        for number, look in enumerate(visits(fps=1)):
            alive[number] = note = Note(number)
            yield look._replace(notes=(note,))

    steps, sizes = FactFinder(WHOLE, 1.0).settle(marked()), []
    for _ in range(3):
        *_, step = islice(steps, 10)
        gc.collect()
        sizes.append((len(alive), len(step.entities), len(step.ongoing)))
        assert any(fact.predicate == "lying" for fact in step.facts)
    assert sizes[0] == sizes[1] == sizes[2]
    assert sizes[0][0] < 150


def test_someone_who_lies_still_while_only_the_detector_looks_goes_on_lying():
    looks = [Look(0, (person(0.5),), (saying(0, "lying"),))]
    looks += [Look(t, (person(0.5),), is_keyframe=False) for t in range(1, 300)]
    facts = gathered(FactFinder(Window(0, 300), 1.0).settle(looks))[1]
    assert [(f.start_s, f.end_s) for f in facts if f.predicate in POSTURES] == [(0, 300)]


class Replay:
    def __init__(self, name, looks):
        self.name, self._looks = name, looks

    def looks(self, footage):
        part = footage.part
        yield from (look for look in self._looks if part.start_s <= look.time_s <= part.end_s)


@pytest.fixture
def extract(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(30), 1)
    arguments = open_video(path), content_id(path), Settings(model="none/needed")
    return lambda *looks: pipeline.extract(*arguments, sources=list(map(Replay, "ab", looks)))


def test_a_fall_where_two_parts_meet_is_one_fall_of_one_person(extract, monkeypatch):
    whole = extract(until(30, visits()))
    monkeypatch.setattr(pipeline, "PART_S", 16.4)
    assert extract(until(30, visits())) == whole
    assert [e.participants for e in whole.events if e.kind == "fall"] == [("person_1",)]


def test_a_second_source_adds_facts_that_it_times_itself(extract):
    words = Observation("voice", "saying", None, 0.8, "help me", end_s=19.5)
    graph = extract(until(30, visits()), [Look(18, sightings=(Sighting(None, (words,)),))])
    (said,) = (fact for fact in graph.facts if fact.subject == "voice_1")
    assert (said.start_s, said.end_s, said.phrase, said.confidence) == (18, 19.5, "help me", 0.8)
    assert set(graph.facts) - {said} == set(extract(until(30, visits())).facts)


def test_each_fact_names_its_source_and_those_of_two_are_not_joined(extract):
    def ringing(start_s, end_s):
        heard = Sighting(None, (Observation("bell", "ringing", None, 0.9, "rings"),))
        return [
            Look(t, sightings=(heard if start_s <= t < end_s else Sighting(None, ()),))
            for t in range(30)
        ]

    one, other = extract(ringing(0, 15), ringing(10, 30)).facts
    assert (one.source, one.start_s, other.source, other.end_s) == ("a", 0, "b", 30)
    assert other.start_s < one.end_s < 30


def test_an_events_evidence_names_its_source(extract):
    graph = extract(until(30, visits()))
    cited = {fact for event in graph.events for fact in event.evidence}
    assert cited <= set(graph.facts) and {fact.source for fact in cited} == {"a"}
