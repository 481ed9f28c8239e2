"""Scores for shipped things, and what becomes of them."""

import math

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from sgraph.cli.demo import sample_video
from sgraph.extract.describe import probes, things
from sgraph.extract.describe.interpreting import Interpreter
from sgraph.graph import SEEN, Detection
from sgraph.language.naming import namer_for
from sgraph.language.vocabulary import Vocabulary
from sgraph.models.hub import fetch
from sgraph.models.loading import GEMMA, SMOL
from sgraph.models.profiles import profile_for
from sgraph.models.protocol import Completion
from sgraph.models.vision.matcher import MATCHER, Matcher
from sgraph.video import Sampling, open_video, sample

PROFILE = profile_for(SMOL)
SHARES = st.dictionaries(st.sampled_from(things.candidates()), st.floats(0, 1), max_size=6)


def observed(vocabulary=None, holds=0.9, profile=PROFILE, **said):
    vocabulary = vocabulary or Vocabulary()
    replies = {
        name: [Completion(option, 0.1) for option in probe.options]
        for name, probe in probes.of_subject("person", False, vocabulary).items()
    }
    said = {"matched": {}, "holds": {"Yes": holds, "No": 1 - holds}} | said
    replies |= {name: [Completion(*item) for item in it.items()] for name, it in said.items()}
    person = Detection("person", 0.99, 0.1, 0.1, 0.4, 0.9)
    sighting = Interpreter(namer_for(vocabulary), vocabulary, profile).subject(
        0, [person], replies, 0.4
    )
    return {(o.predicate, o.object): o.confidence for o in sighting.observations if o.object}


@given(SHARES, SHARES, st.sampled_from(things.candidates()))
def test_more_evidence_raises_one_thing_and_moves_no_other(held, matched, name):
    before = things.confidences(held, matched, PROFILE)
    after = things.confidences(held | {name: 1}, matched | {name: 1}, PROFILE)
    assert all(0 < confidence < 1 for confidence in after.values())
    assert after.pop(name) >= before.pop(name) and after == before


def test_no_evidence_is_no_fact():
    assert not any(predicate in ("holding", "near") for predicate, _ in observed())


def test_a_name_that_the_model_gives_anything_needs_more_evidence():
    both = {"phone": 0.05, "broom": 0.05}
    found = things.confidences(both, both, PROFILE)
    assert found["broom"] > 2 * found["phone"]


def test_an_unknown_model_is_taken_at_its_word():
    plain = profile_for(GEMMA)
    assert plain == profile_for("someone/else") != PROFILE
    both = {"phone": 0.05, "broom": 0.05}
    found = things.confidences(both, both, plain)
    assert found["broom"] == found["phone"] < SEEN
    said = observed(profile=plain, holds=0.5, holding={"guitar": 0.8})
    assert said["holding", "guitar"] == pytest.approx(0.4)


def test_every_shipped_thing_has_a_prior():
    assert PROFILE.priors.keys() == set(things.candidates())


def test_what_is_worn_or_fixed_is_not_held_for_being_in_the_picture():
    found = observed(matched={"sweater": 0.5, "door": 0.5})
    assert found["near", "door"] > 0.2
    assert not {("holding", "sweater"), ("holding", "door")} & found.keys()


@given(SHARES)
def test_the_matcher_alone_states_nothing(matched):
    found = observed(matched=matched)
    assert all(c < SEEN for (verb, _), c in found.items() if verb in ("holding", "near"))


def test_a_rare_name_that_only_one_model_offers_stays_a_guess():
    said = {"held_word": {"broom": 0.24}}
    assert 0.2 < observed(matched={"broom": 0.005}, **said)["holding", "broom"] < SEEN
    assert observed(matched={"broom": 0.2}, **said)["holding", "broom"] > 0.6


def test_a_small_thing_that_the_matcher_misses_is_still_held():
    assert observed(held_word={"phone": 0.7}, matched={"chair": 0.9})["holding", "phone"] > 0.6


def test_empty_hands_state_nothing():
    said = {"held_word": {"cup": 0.3, "mugs": 0.1}, "matched": {"cup": 0.5}}
    assert observed(**said)["holding", "cup"] > 0.7
    assert observed(holds=0.55, **said)["holding", "cup"] < SEEN


def test_things_that_are_not_shipped_are_still_held():
    assert observed(holding={"guitar": 0.6})["holding", "guitar"] > 0.7


def test_a_users_name_wins():
    found = observed(
        Vocabulary(objects=("beaker, cup",)), held_word={"cup": 0.4}, matched={"cup": 0.5}
    )
    assert found["holding", "beaker"] > 0.7 and ("holding", "cup") not in found


def test_an_action_counts_for_more_when_its_thing_is_seen():
    doing = {"reading a book": 0.1}
    alone = observed(doing=doing)["reading", "book"]
    backed = observed(doing=doing, held_word={"book": 0.4}, matched={"book": 0.6})
    assert alone < SEEN < backed["reading", "book"]


@pytest.mark.model
def test_the_matcher_agrees_with_stock_siglip():
    video = open_video(sample_video().with_name("carphone_pristine.mp4"))
    (frame,) = sample(video, Sampling.parse("uniform:1"))
    listed = ("car", "bed", "washing machine")
    (shares,) = Matcher(listed).shares([frame.image])
    inputs = transformers.AutoProcessor.from_pretrained(fetch(MATCHER))(
        text=[f"a photo of a {thing}." for thing in listed],
        images=frame.image,
        padding="max_length",
        return_tensors="pt",
    )
    with torch.inference_mode():
        logits = transformers.AutoModel.from_pretrained(fetch(MATCHER))(**inputs).logits_per_image
    assert max(shares, key=lambda share: share.probability).text == "car"
    logs = [math.log(share.probability) for share in shares]
    assert logs == pytest.approx(logits[0].log_softmax(0).tolist(), abs=0.7)
