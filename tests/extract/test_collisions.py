"""Collisions and near misses, from pictures of made-up streets and real optical flow."""

import numpy as np
import pytest
from PIL import Image
from scenes import facts_of, seen, track, watched

from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.events.why import explain
from sgraph.extract.detect.colours import vehicle_colours, with_embedded_colours
from sgraph.extract.observations import Look, Sighting, Trait
from sgraph.graph import Clip, Graph
from sgraph.models.vision.matcher import phrase_vector
from sgraph.models.vision.packing import packed


def graph_of(looks):
    clip = Clip(name="street", duration_s=10)
    graph = Graph(clip=clip, entities=track(looks).entities, facts=facts_of(looks))
    return graph.model_copy(update={"events": find_events(graph, load_rules())})


def car(x, y=0.5):
    return seen("car", x, y, 0.15, 0.12, 0.99)


def slid(t):
    """How far, at a speed of 1, something gets that is pushed at 2 s and stops at 2.6 s."""
    since = min(max(t - 2, 0), 0.6)
    return since - since**2 / 1.2


def side_impact(t):
    before = min(t, 2) - 2
    return [
        car(0.7 + 0.15 * slid(t), 0.6 + 0.2 * before + 0.1 * slid(t)),
        car(0.56 + 0.22 * before + 0.12 * slid(t), 0.61 + 0.08 * slid(t)),
    ]


def rear_impact(t):
    return [car(0.25 - 0.2 * slid(t)), car(0.39 - 0.25 * (min(t, 2) - 2) - 0.1 * slid(t))]


@pytest.mark.parametrize(
    ("scene", "ways"),
    [
        (side_impact, ("right", "towards the camera")),
        (rear_impact, ("left", None)),
    ],
)
def test_a_crash_in_a_busy_street_has_its_time_striker_directions_and_approach(scene, ways):
    graph = graph_of(watched(lambda t: [*scene(t), car(0.2, 0.1), car(0.4, 0.1)], 4))
    (event,) = graph.events
    assert (event.kind, event.participants) == ("collision", ("car_2", "car_1"))
    assert event.start_s == pytest.approx(2, abs=0.3)
    assert [(p.role, p.direction) for p in event.parties] == [
        ("striker", ways[0]),
        ("struck", ways[1]),
    ]
    shown = {(f.subject, f.predicate) for c in explain(graph, event).chains for f in c.facts}
    assert ("car_2", "approaching") in shown


def test_a_person_thrown_by_a_car_is_a_collision():
    def scene(t):
        thrown = 0.3 * min(max(t - 2, 0), 1)
        return [seen("person", 0.61 + thrown, 0.52, 0.05, 0.13), car(0.12 + 0.2 * t)]

    (event,) = graph_of(watched(scene, 3.2)).events
    assert (event.kind, event.participants) == ("collision", ("car_1", "person_1"))


def test_an_emergency_stop_short_of_another_car_is_a_near_miss():
    def scene(t):
        return [car(0.8), car(0.53 + 0.3 * (min(t + 0.6, 2) - 2) + 0.3 * slid(t + 0.6))]

    (event,) = graph_of(watched(scene, 3.5)).events
    assert (event.kind, event.participants) == ("near_miss", ("car_2", "car_1"))


@pytest.mark.parametrize("jitter", [0, 0.006])
@pytest.mark.parametrize(
    "other",
    [
        lambda t: car(0.1 + 0.2 * t, 0.54),
        lambda t: car(0.1 + 0.2 * t, 0.45),
        lambda t: car(0.48 - 0.04 * max(3 - t, 0) ** 2, 0.54),
        lambda t: seen("person", 0.35 + 0.08 * t, 0.52, 0.05, 0.13),
    ],
    ids=["passes in front", "passes behind", "joins a queue", "walks by"],
)
def test_overlapping_without_a_jolt_is_no_event(other, jitter):
    assert not graph_of(watched(lambda t: [other(t), car(0.6)], 4, jitter=jitter)).events


@pytest.mark.parametrize("reach", [0.01, 0.05])
def test_parked_cars_stand_still_before_a_camera_that_is_shaken(reach):
    def shake(t):
        return np.random.default_rng(round(t * 5)).uniform(-reach, reach, 3)

    parked = [car(0.15, 0.8), car(0.29, 0.82), car(0.43, 0.8), car(0.57, 0.83)]
    graph = graph_of(watched(lambda t: parked, 4, shake))
    assert {fact.predicate for fact in graph.facts} == {"stopped"}


@pytest.mark.parametrize(
    ("paint", "names"),
    [("#333", ["black"]), ("#666", []), ("#ddd", ["white"]), ("#b22", ["red"])],
)
def test_pixels_name_a_cars_paint_and_not_its_glass_unless_in_doubt(paint, names):
    image = Image.new("RGB", (100, 100), (120, 115, 110))
    image.paste(paint, (30, 30, 70, 70))
    image.paste((20, 20, 20), (30, 42, 70, 54))
    (sighting,) = vehicle_colours(image, [seen("car", 0.5, 0.5, 0.4, 0.4)])
    assert [trait.value for trait in sighting.traits if trait.confidence] == names


@pytest.mark.model
def test_an_embedding_names_a_cars_colour_from_then_on():
    grey = Sighting(0, (), (Trait(None, "colour", "grey", 0.4),))
    crop = Sighting(0, (), embedding=packed(phrase_vector("a black saloon on a sunny road")))
    said = [(grey,), (grey, crop), (grey,)]
    looks = [Look(t, (car(0.5),), own, tracks=(7,)) for t, own in enumerate(said)]
    colours = [look.sightings[0].traits[0].value for look in with_embedded_colours(looks)]
    assert colours == ["grey", "black", "black"]
