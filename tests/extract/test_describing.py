"""When the model is asked, and what is made of its words."""

import numpy as np
import pytest
from embedded import no_second_source  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import person, seen

from sgraph.cli.demo import sample_video
from sgraph.extract.describe import probes
from sgraph.extract.describe.descriptions import Description, Descriptions
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.extract.describe.views import View
from sgraph.extract.picture.matching import POSES, Picture, phrase, shipped
from sgraph.language.naming import namer_for
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.loading import GEMMA, SMOL
from sgraph.models.profiles import profile_for
from sgraph.models.protocol import Completion
from sgraph.models.vision.matcher import PHRASES, load_pictures, phrase_vector
from sgraph.models.vision.packing import packed, unpacked
from sgraph.video import Frame, Sampling, open_video, sample

IMAGE = Image.new("RGB", (300, 300))


def showing(*phrases):
    """An embedding that lies between the vectors of some shipped phrases."""
    return packed(sum(phrase_vector(phrase(*one)) for one in phrases))


STANDING, LYING = showing(("action", "standing")), showing(("action", "lying on the floor"))


def view(time_s=0, embedding=STANDING, subject=0, track=0, found=None):
    found = found or (person(0.5),)
    return View(Frame(time_s, IMAGE), found, subject, (0, 0, 1, 1), track, embedding=embedding)


def varied(embedding, seed):
    noise = np.random.default_rng(seed).normal(0, 0.025, 768)
    return packed(unpacked([embedding])[0] + noise)


def asked(views, thrifty=True):
    descriptions = Descriptions(thrifty)
    return [one.frame.time_s for one in views if descriptions.of(one)[1]]


def test_an_unchanged_look_is_described_once_unless_the_user_chose_the_frames():
    views = [view(time_s) for time_s in range(60)]
    assert asked(views) == [0]
    assert len(asked(views, thrifty=False)) == 60


def test_a_changing_look_is_described_every_few_seconds_and_a_fall_at_once():
    views = [view(t, varied(LYING if t >= 13 else STANDING, t)) for t in range(14)]
    assert asked(views) == [0, 4, 8, 12, 13]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=100))
def test_a_crowd_that_stays_upright_costs_a_bounded_number_of_views(tracks):
    views = [view(at / 3, varied(STANDING, at), track=track) for at, track in enumerate(tracks)]
    assert len(asked(views)) <= 2 + len(tracks) / 3 / 4


def said(shown, model=GEMMA, vocabulary=None, **replies):
    vocabulary = vocabulary or Vocabulary()
    asking = (
        probes.of_subject("person", vocabulary) if shown.label else probes.of_scene((), vocabulary)
    )
    filled = {name: [Completion(o, 0.01) for o in probe.options] for name, probe in asking.items()}
    filled |= {name: [Completion(*item) for item in it.items()] for name, it in replies.items()}
    description = Description(unpacked([shown.embedding])[0], None, 0, filled)
    interpreter = Interpreter(namer_for(vocabulary), vocabulary, profile_for(model))
    sighting = interpreter.sighting(shown, description, is_new=True)
    return {o[:3]: o.confidence for o in sighting.observations}


def test_the_picture_confirms_or_overrules_what_the_model_says_is_held():
    replies = {"held_word": {"cup": 0.3, "mugs": 0.1}, "holds": {"Yes": 0.85, "No": 0.15}}
    with_cup, with_broom = (
        said(view(embedding=showing(("thing", name))), SMOL, **replies) for name in ("cup", "broom")
    )
    assert with_broom[None, "holding", "cup"] < 0.5 < with_cup[None, "holding", "cup"]
    assert (None, "holding", "broom") not in with_broom


@pytest.mark.usefixtures("no_second_source")
class TestWords:
    def test_an_unknown_model_is_taken_at_its_word_under_the_users_names(self):
        found = said(
            view(),
            vocabulary=Vocabulary(objects=("beaker, cup",)),
            holding={"guitar": 0.8, "white cup": 0.1, "door": 0.1},
        )
        held = {key[2]: confidence for key, confidence in found.items() if key[1] == "holding"}
        assert held == pytest.approx({"guitar": 0.8, "beaker": 0.1}, abs=0.01)

    def test_a_bed_behind_someone_is_not_under_them(self):
        replies = {"lying_on": {"bed": 0.5, "floor": 0.3, "rug": 0.2}}
        for y, expected in ((0.4, "bed"), (0.8, "floor")):
            found = (seen("person", 0.5, y, 0.5, 0.15), seen("bed", 0.5, 0.45, 0.7, 0.4))
            on = {k[2]: c for k, c in said(view(found=found), **replies).items() if "lying on" in k}
            assert max(on, key=on.get) == expected

    @pytest.mark.parametrize(
        ("caption", "expected"),
        [
            (
                "A man is playing a trombone on a stage, next to a dining table",
                {"person playing trombone", "trombone", "stage", "table"},
            ),
            ("A group of people are dancing in a kitchen", {"person dancing"}),
            ("A close-up of a plank being cut with a saw", {"plank", "saw"}),
            (
                "A dog is lying on a couch and chewing a shoe",
                {"dog", "couch", "dog eating shoe", "shoe"},
            ),
        ],
    )
    def test_a_captions_things_and_actions(self, caption, expected):
        found = said(view(subject=None), caption={caption: 1})
        words = {" ".join(filter(None, key)).removesuffix(" present") for key in found}
        assert words - {"floor wet"} == expected

    def test_only_the_detector_vouches_for_people(self):
        empty = view(subject=None, found=(seen("chair", 0.5, 0.5),))
        assert "person" not in {key[0] for key in said(empty, caption={"A man is cooking": 1})}


def test_the_phrases_that_every_ingest_needs_are_shipped():
    needed = {phrase(g, name) for g in ("thing", "place", "action") for name in shipped(g)}
    needed |= {phrase("action", way) for ways in POSES.values() for way in ways}
    assert needed < set(np.load(PHRASES)["phrases"].tolist())


@pytest.mark.model
def test_a_real_picture_fits_what_it_shows():
    video = open_video(sample_video().with_name("carphone_pristine.mp4"))
    (frame,) = sample(video, Sampling.parse("uniform:1"))
    picture = Picture(unpacked([packed(load_pictures().embed([frame.image])[0])])[0])
    assert picture.fit("thing", "bed") < 0 < picture.fit("thing", "car")
    assert picture.fit("thing", "trombone") < 0 < picture.fit("thing", "bow tie")
