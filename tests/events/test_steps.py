"""Rules give the same events step by step as on the whole graph, soon and with little held."""

import gc
import math
import random
import re
from itertools import count, islice
from pathlib import Path

import pytest

from sgraph.events.matching import EventFinder, find_events, in_event_order
from sgraph.events.rules import load_rules, shipped_lists
from sgraph.events.rules.parsing import parse_rules
from sgraph.graph import Box, Clip, Entity, Fact, Graph, Step
from sgraph.graph.types import named_ids

DOCS = (Path(__file__).parents[2] / "docs" / "events.md").read_text(encoding="utf-8")
DOCUMENTED = "\n".join(re.findall(r"```rule\n(.*?)```", DOCS, re.DOTALL))
PEOPLE, CARS = ["man_1", "man_2"], ["car_1", "car_2"]
WORDS = [
    *((PEOPLE, word, [None]) for word in ("standing", "lying", "sitting", "falling", "present")),
    *((PEOPLE, word, ["floor_1", "bed_1"]) for word in ("lying on", "sitting on", "on")),
    *((CARS, word, [None]) for word in ("moving", "stopped", "jolted", "moving left")),
    (PEOPLE, "near", PEOPLE),
    *((CARS, word, PEOPLE + CARS) for word in ("touching", "braking for")),
    (["door_1"], "open", [None]),
]
CONDITIONS = [
    "{} overlaps {}",
    "{} during {} within 2 s",
    "{} before {} within 5 s",
    "{} after {}",
    "{}.end < {}.start + 3 s",
    "{0}.start >= {1}.end - 4 s\n{0}.start <= {1}.end",
    "{} lasts over 4 s",
    "{} lasts under 3 s",
    "{}.confidence >= 0.5",
]


def random_rule(rng, kind):
    lines, names = [f"rule {kind}"], "abc"[: rng.randint(1, 3)]
    for name in names:
        _, word, objects = rng.choice([*WORDS, (CARS, "red", [None])])
        one, other = rng.sample(["?x", "?y"], 2)
        unless = "unless " * (name == names[-1] != "a" and rng.random() < 0.4)
        lines.append(f"{unless}{name}: {one} {word} {other * (objects != [None])}")
        for _ in range(rng.randint(0, 2) if name != "a" else 0):
            lines.append(rng.choice(CONDITIONS).format(*rng.sample([name, "a"], 2)))
    return "\n".join(lines + ["from a.end to a.end"] * (rng.random() < 0.3))


def random_graph(rng, duration_s=150):
    facts = []
    for _ in range(rng.choice([30, 90, 200])):
        subjects, word, objects = rng.choice(WORDS)
        start_s = rng.randrange(2 * duration_s) / 2
        end_s = min(duration_s, start_s + rng.choice([0, 0.5, 1, 2, 4, 9, 40]))
        fields = {"subject": rng.choice(subjects), "predicate": word, "object": rng.choice(objects)}
        confidence = rng.choice([0.2, 0.45, 0.9, 0.9])
        facts.append(Fact(**fields, start_s=start_s, end_s=end_s, confidence=confidence))
    entities = [
        Entity(
            id=name,
            label=name[:-2],
            attributes={"colour": "red"} if name == "car_1" else {},
            boxes=[Box(20, 0, 0, 1, 1), Box(70, 0, 0, 1, 1)] * (name == "car_1"),
        )
        for name in sorted(named_ids(facts))
    ]
    return Graph(clip=Clip(name="c", duration_s=duration_s), entities=entities, facts=facts)


def steps_of(graph, rng):
    """Some facts show late, and an ongoing one has another confidence than it ends with."""
    lag_s, now_s = rng.choice([0, 3, 12]), 0
    left = {fact: fact.start_s + rng.uniform(0, lag_s) for fact in graph.facts}
    while now_s < graph.clip.duration_s:
        now_s = min(now_s + rng.choice([0.5, 2, 7, 20]), graph.clip.duration_s)
        shown = [f for f in left if left[f] <= now_s or now_s == graph.clip.duration_s]
        ended = [fact for fact in shown if fact.end_s <= now_s]
        ongoing = [
            fact.model_copy(update={"end_s": now_s, "confidence": rng.random()})
            for fact in shown
            if fact.end_s > now_s
        ]
        for fact in ended:
            del left[fact]
        named = named_ids([*ended, *ongoing])
        yield Step(now_s - lag_s, [e for e in graph.entities if e.id in named], ended, ongoing)


@pytest.mark.parametrize("seed", range(40))
def test_steps_give_the_events_of_the_whole_graph(seed):
    rng = random.Random(seed)
    text = "\n".join([DOCUMENTED, *(random_rule(rng, f"own_{n % 6}") for n in range(8))])
    rules = [*load_rules(), *parse_rules(text, "own.rule", shipped_lists())]
    graph = random_graph(rng)
    finder = EventFinder("", rules, graph.entities)
    found = [event for step in steps_of(graph, rng) for event in finder.advance(step)]
    found += finder.finish(graph.clip.duration_s)
    assert in_event_order(found) == find_events(graph, rules)


def nights():
    """For ever, a resident falls, is helped by someone new and goes to bed, by a parked car."""
    for lap in count():
        at, helper = 100 * lap, f"nurse_{lap}"
        rows = [
            ("man_1", "walking", None, 0, 10),
            ("man_1", "lying on", "floor_1", 10.5, 30),
            (helper, "near", "man_1", 20, 35),
            ("man_1", "standing", None, 31, 40),
            ("man_1", "lying on", "bed_1", 44, 99),
        ]
        facts = [
            Fact(subject=s, predicate=p, object=o, start_s=at + a, end_s=at + b)
            for s, p, o, a, b in rows
        ]
        always = (("man_1", "present"), ("car_1", "stopped"))
        for now_s in range(at + 5, at + 105, 5):
            ongoing = [Fact(subject=s, predicate=p, start_s=0, end_s=now_s) for s, p in always]
            begun = (fact for fact in facts if fact.start_s <= now_s <= fact.end_s)
            ongoing += [fact.model_copy(update={"end_s": now_s}) for fact in begun]
            ended = [fact for fact in facts if now_s - 5 <= fact.end_s < now_s]
            named = named_ids([*ended, *ongoing])
            yield Step(now_s, [Entity(id=i, label=i.split("_")[0]) for i in named], ended, ongoing)


def test_an_endless_series_gives_each_fall_soon_and_leaves_nothing_behind():
    rules = [*load_rules(), *parse_rules(DOCUMENTED, "own.rule", shipped_lists())]
    finder, steps, alive = EventFinder("", rules), nights(), []
    for _ in range(3):
        falls = [
            (step.firm_s - event.start_s, event.fall.outcome, len(event.fall.came))
            for step in islice(steps, 100)
            for event in finder.advance(step)
            if event.fall
        ]
        assert falls == [(35, "got_up", 1)] * 5
        gc.collect()
        alive.append(sum(type(item) in (Fact, Entity) for item in gc.get_objects()))
    assert alive[0] == alive[1] == alive[2]


def test_a_rule_with_too_many_possible_matches_still_finds_the_real_ones(monkeypatch):
    monkeypatch.setattr("sgraph.events.rules.search._FREE_TRIES", 100)
    lines = "\n".join(f"c{n}: ?x p{n}" for n in range(16))
    rules = parse_rules(f"rule all\n{lines}", "own.rule", {})
    facts = [Fact(subject="x", predicate=f"p{n}", start_s=0, end_s=1) for n in range(16)]
    later = [fact.model_copy(update={"subject": "y", "start_s": 2, "end_s": 9}) for fact in facts]
    entities, finder = [Entity(id=i, label=i) for i in "xy"], EventFinder("", rules)
    assert not finder.advance(Step(5, entities, facts, later))
    found = finder.finish(9, Step(math.inf, entities, later))
    assert {(e.participants, e.start_s, e.end_s) for e in found} == {(("x",), 0, 1), (("y",), 2, 9)}
