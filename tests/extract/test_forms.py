"""A model on a server is asked about each track, and gets boxes, identities and collisions."""

import json

import numpy as np
import pytest
from embedded import no_second_source  # noqa: F401
from footage import write_video
from PIL import Image
from scenes import seen
from scripted_server import completion, scripted, text_of

from sgraph.errors import ModelError
from sgraph.extract import pipeline
from sgraph.extract.settings import Settings
from sgraph.graph import POSTURES, Detection, Window
from sgraph.video import content_id, open_video

SIDE, FPS = 320, 15
COLOURS = {"car": [(255, 0, 0), (0, 0, 255)], "person": [(0, 255, 0)]}
SCENE = {
    "place": "street",
    "things": ["a walker", "tree", "trees"],
    "on_ground": [],
    "wet_ground": True,
}
SUBJECT = {
    "posture": "sitting",
    "resting_on": "bench",
    "doing": "reading a book",
    "holding": "nothing",
    "clothing": "a green coat",
}


class ByColour:
    """Finds the rectangles that `street` draws."""

    name = "by colour"

    def __init__(self, batch_size):
        self.batch_size, self.batches = batch_size, []

    def detect(self, images):
        self.batches.append(len(images))
        return [list(self._detect(np.asarray(image, int))) for image in images]

    def _detect(self, pixels):
        for label, colours in COLOURS.items():
            for colour in colours:
                ys, xs = np.nonzero(abs(pixels - colour).max(axis=2) < 90)
                edges = xs.min(), ys.min(), xs.max() + 1, ys.max() + 1
                yield Detection(label, 0.99, *(float(edge / SIDE) for edge in edges))


def street(time_s):
    """A car runs into a parked one at 2 s, while someone looks on."""
    slide = 0.1 * min(max(time_s - 2, 0), 0.3)
    things = [
        seen("car", 0.1 + 0.2 * min(time_s, 2) + slide, 0.7),
        seen("car", 0.595 + slide, 0.7),
        seen("person", 0.85, 0.2, 0.1, 0.3),
    ]
    image = Image.new("RGB", (SIDE, SIDE), "grey")
    for thing, colour in zip(things, [*COLOURS["car"], *COLOURS["person"]], strict=True):
        left, top, right, bottom = (round(edge * SIDE) for edge in thing[2:])
        # Optical flow cannot follow a blank surface.
        shade = np.random.default_rng(0).integers(0, 60, (8, 8, 1))
        patch = Image.fromarray(abs(np.array(colour) - shade).astype(np.uint8))
        image.paste(patch.resize((right - left, bottom - top)), (left, top))
    return image


def filled(body):
    text = text_of(body)
    if "response_format" not in body:
        return completion("Something is there.")
    form = json.dumps(SUBJECT if "posture" in text else SCENE)
    return completion({form: 0.8}, prompt_tokens=len(text))


@pytest.fixture
def server():
    with scripted() as started:
        started.script = [filled]
        yield started


@pytest.fixture
def extract(tmp_path, server, monkeypatch, no_second_source):  # noqa: F811
    path = write_video(tmp_path / "street.mp4", [street(n / FPS) for n in range(4 * FPS)], FPS)

    def run(detector=None, **settings):
        monkeypatch.setattr(pipeline, "load_detector", lambda _: detector or ByColour(1))
        chosen = Settings(model=server.url, **settings)
        return pipeline.extract(open_video(path), content_id(path), chosen)

    return run


def test_by_default_a_server_gets_tracks_and_collisions(extract):
    graph = extract()
    (event,) = graph.events
    assert (event.kind, set(event.participants)) == ("collision", {"car_1", "car_2"})
    assert event.start_s == pytest.approx(2, abs=0.3)
    said = {(f.subject, f.predicate, f.object) for f in graph.facts if f.confidence >= 0.3}
    assert {fact[1:] for fact in said if fact[0] == "person_1"} == {
        ("present", None),
        ("sitting", None),
        ("sitting on", "bench_1"),
        ("reading", "book_1"),
    }
    assert ("road_1", "wet", None) in said
    assert [fact.confidence for fact in graph.facts if fact.subject == "tree_1"] == [
        pytest.approx(0.8, abs=0.01)
    ]
    (person,) = (entity for entity in graph.entities if entity.label == "person")
    assert person.boxes and person.attributes == {"clothing": "a green coat"}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The person is lying on the floor, possibly tired.", {"lying", "lying on floor_1"}),
        ("A man in a coat is seated in a chair and waving.", {"sitting", "sitting on chair_1"}),
        ("She is standing in front of a door.", {"standing"}),
    ],
)
def test_a_posture_in_the_models_own_words_wins_over_its_form(extract, server, sentence, expected):
    server.script = [
        lambda body: filled(body) if "response_format" in body else completion({sentence: 0.8})
    ]
    posed = (fact for fact in extract().facts if fact.predicate.split()[0] in POSTURES)
    assert {f"{f.predicate} {f.object or ''}".strip() for f in posed} - {
        "standing on road_1"
    } == expected


def test_a_users_words_are_offered_and_win(extract, server, tmp_path):
    (tmp_path / "words.toml").write_text('objects = ["walking frame, walker"]')
    graph = extract(vocabulary=tmp_path / "words.toml")
    assert all(
        "walking frame" in text_of(body) for body in server.bodies if "response_format" in body
    )
    assert "walking frame" in graph.labels().values()


def test_unusable_forms_make_no_graph_and_are_asked_for_again(extract, server):
    server.script = [completion("{", finish="length", prompt_tokens=None)]
    with pytest.raises(ModelError, match="the answers were cut off"):
        extract()
    server.script = [filled]
    assert not extract().clip.notes


def test_detecting_in_batches_changes_no_graph(extract, monkeypatch, tmp_path):
    alone = extract()
    monkeypatch.setenv("SGRAPH_CACHE", str(tmp_path / "other"))
    assert extract(detector := ByColour(8)) == alone
    assert 1 < max(detector.batches) <= 8


@pytest.mark.parametrize("step_s", [0.7, 2])
def test_closer_looks_that_span_chunks_are_all_taken_once(extract, monkeypatch, step_s):
    monkeypatch.setattr("sgraph.extract.closer._windows", lambda _: [Window(1.1, 2.9)])
    whole = extract()
    monkeypatch.setattr("sgraph.extract.closer._STEP_S", step_s)
    monkeypatch.setattr("sgraph.extract.closer._MARGIN_S", 1.9)
    assert extract() == whole
