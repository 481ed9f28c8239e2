"""Packed passes against transformers' own forward pass, one sequence at a time."""

import json

import numpy as np
import pytest
import tiny
import torch
import transformers
from PIL import Image

from sgraph.errors import ModelError
from sgraph.models import precision
from sgraph.models.hub import fetch
from sgraph.models.loading import SMOL, load_model, load_network
from sgraph.models.local.model import LocalModel
from sgraph.models.protocol import Probe, Prompt

PROBES = [
    Probe("The person is", "What is the person doing?", ("standing", "sitting", "sit down")),
    Probe("The person is on a", "What is the person doing?", ("bed", "chair")),
    Probe("", "Is it dark?", ("Yes", "No")),
]


def picture(seed):
    pixels = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), dtype=np.uint8)
    return Image.fromarray(pixels).resize((96, 72))


class Stock:
    """A network and processor used as transformers' documentation says."""

    def __init__(self, folder):
        self.network = transformers.AutoModelForImageTextToText.from_pretrained(
            folder, dtype=torch.float32
        ).eval()
        self.processor = transformers.AutoProcessor.from_pretrained(folder)
        self.packed = LocalModel("packed", self.network, self.processor)

    def inputs(self, images, question, reply):
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": question}]
        text = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        text += reply if not reply or text[-1].isspace() else f" {reply}"
        return self.processor(
            text=[text],
            images=[images] if images else None,
            add_special_tokens=False,
            return_tensors="pt",
        )

    def log_probability(self, images, question, opening, option):
        known = self.inputs(images, question, opening)["input_ids"].shape[1]
        inputs = self.inputs(images, question, f"{opening} {option}".strip())
        with torch.inference_mode():
            logits = self.network(**inputs).logits[0, known - 1 : -1]
            logits[:, self.network.config.image_token_id] = -torch.inf
        wanted = inputs["input_ids"][0, known:, None]
        return float(logits.log_softmax(-1).gather(1, wanted).sum())


@pytest.fixture(scope="module", params=[tiny.smolvlm, tiny.gemma3])
def stock(request, tmp_path_factory):
    return Stock(request.param(tmp_path_factory.mktemp("model")))


def test_adjacent_texts_keep_the_space_between_them(stock):
    apart, whole = Prompt(("Facts:\n", "none\n", "Who?")), Prompt(("Facts:\nnone\nWho?",))
    assert stock.packed.score(apart, "ab") == stock.packed.score(whole, "ab")


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError("CUDA out of memory"), RuntimeError("MPS backend out of memory")],
)
@pytest.mark.parametrize("part", ["images", "rows"])
def test_a_batch_shrinks_until_it_fits(stock, monkeypatch, error, part):
    def fit(_module, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > room:
            raise error

    monkeypatch.setattr("sgraph.models.local.model.images_at_once", lambda device: 32)
    model = LocalModel("tiny", stock.network, stock.processor)
    jobs = [(picture(seed), PROBES[:1]) for seed in range(5)]
    prompts = [Prompt((image, "Who?")) for image, _ in jobs]
    probed, generated = model.probe(jobs), model.generate(prompts, 3)

    layers = [m for m in stock.network.modules() if isinstance(m, torch.nn.Conv2d)]
    layer = layers[0] if part == "images" else stock.network.get_decoder().norm
    sizes, room = [], 2
    with layer.register_forward_pre_hook(fit):
        for (found,), (expected,) in zip(model.probe(jobs), probed, strict=True):
            assert dict(found) == pytest.approx(dict(expected), rel=1e-3)
        assert [r.text for r in model.generate(prompts, 3)] == [r.text for r in generated]
        assert sum(size > room for size in sizes) == 1
        room = 0
        with pytest.raises(ModelError, match="not enough memory for tiny; close other programs"):
            model.score(prompts[0], "ab")


def test_a_packed_pass_equals_separate_passes(stock):
    jobs = [(picture(0), PROBES), (picture(1), PROBES[1:])]
    assert stock.inputs([picture(0)], "", "")["input_ids"].shape[1] > tiny.SLIDING_WINDOW
    for (image, probes), results in zip(jobs, stock.packed.probe(jobs), strict=True):
        for probe, completions in zip(probes, results, strict=True):
            assert {c.text for c in completions} == set(probe.options)
            for text, probability in completions:
                expected = stock.log_probability([image], probe.question, probe.opening, text)
                assert np.log(probability) == pytest.approx(expected, abs=2e-3)


@pytest.mark.model
def test_words_are_options_of_one_token():
    words = ("cup", "book", "zqxjkvw")
    probes = [Probe("It is a", "What?", words=words), Probe("It is a", "What?", options=words)]
    ((cheap, full),) = load_model(SMOL).probe([(picture(0), probes)])
    assert dict(cheap) == {word: dict(full)[word] for word in ("cup", "book")}


def test_no_word_of_one_token_gives_no_completion(stock):
    assert stock.packed.probe([(picture(0), [Probe("It is", words=("Zqxjkvw",))])]) == [[[]]]


def test_the_image_matters(stock):
    first, second = stock.packed.probe([(picture(0), PROBES[2:]), (picture(1), PROBES[2:])])
    assert np.log(dict(first[0])["Yes"]) != pytest.approx(np.log(dict(second[0])["Yes"]), abs=0.01)


def test_branches_decoded_together_equal_branches_decoded_alone(stock):
    probes = [
        Probe(opening, "What is here?", branches=3) for opening in ("A", "There is a", "On the")
    ]
    jobs = [(picture(2), probes), (picture(3), probes[:2])]
    together = stock.packed.probe(jobs)
    assert any(completions for results in together for completions in results)
    for (image, asked), results in zip(jobs, together, strict=True):
        for probe, completions in zip(asked, results, strict=True):
            ((alone,),) = stock.packed.probe([(image, [probe])])
            assert dict(completions) == pytest.approx(dict(alone), rel=2e-3)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_scores_match_with_any_number_of_images(stock, count):
    images = [picture(seed) for seed in range(count)]
    scores = stock.packed.score(Prompt((*images, "Which?"), "Answer:"), ["A", "B", "Cd"])
    expected = [stock.log_probability(images, "Which?", "Answer:", o) for o in ("A", "B", "Cd")]
    assert scores == pytest.approx(torch.tensor(expected).softmax(0).tolist(), abs=1e-3)


def test_batched_generation_equals_generate_past_the_sliding_window(stock):
    asked = [([picture(4)], "Describe it."), ([], "Say something much longer than that, please.")]
    replies = stock.packed.generate([Prompt((*images, text)) for images, text in asked], 30)
    for (images, text), reply in zip(asked, replies, strict=True):
        inputs = stock.inputs(images, text, "")
        tokens = stock.network.generate(
            **inputs,
            max_new_tokens=30,
            do_sample=False,
            suppress_tokens=[stock.network.config.image_token_id],
        )[0, inputs["input_ids"].shape[1] :]
        assert reply.text == stock.processor.decode(tokens, skip_special_tokens=True).strip()


def test_a_schema_holds_and_a_capped_reply_says_so(stock):
    schema = {
        "type": "object",
        "properties": {"pose": {"enum": ["standing", "lying"]}},
        "required": ["pose"],
        "additionalProperties": False,
    }
    (whole,) = stock.packed.generate([Prompt((picture(0), "Pose?"))], 40, schema)
    assert json.loads(whole.text)["pose"] in ("standing", "lying")
    assert not whole.cut_off
    (short,) = stock.packed.generate([Prompt((picture(0), "Pose?"))], 5, schema)
    assert short.cut_off


def test_control_tokens_in_text_stay_text(stock):
    text = "<image> <start_of_image> <image_soft_token> <end_of_turn>"
    assert sum(stock.packed.score(Prompt((picture(0), text)), [text, "no"])) == pytest.approx(1)


def test_a_prompt_that_does_not_fit_is_refused(stock):
    with pytest.raises(ModelError, match="holds 4096"):
        stock.packed.score(Prompt(("word " * 1000,)), ["A", "B"])


@pytest.mark.parametrize("build", [tiny.smolvlm, tiny.gemma3])
def test_a_folder_loads_in_the_devices_own_precision(build, tmp_path):
    folder = build(tmp_path)
    model = load_model(folder)
    assert model.name == folder
    prompt = Prompt((picture(0), "Which?"), "Answer:")
    assert model.score(prompt, "ABC") == pytest.approx(
        Stock(folder).packed.score(prompt, "ABC"), abs=0.2
    )


@pytest.mark.model
@pytest.mark.parametrize("as_on_an_older_cpu", [False, True])
def test_the_real_model_as_loaded_agrees_with_stock_float32(as_on_an_older_cpu, monkeypatch):
    stock, image = Stock(fetch(SMOL)), picture(0)
    if as_on_an_older_cpu:
        monkeypatch.setattr(precision, "best_dtype", lambda device: torch.float32)
    network = load_network(transformers.AutoModelForImageTextToText, SMOL)
    (results,) = LocalModel(SMOL, network, stock.processor).probe([(image, PROBES[1:])])
    for probe, completions in zip(PROBES[1:], results, strict=True):
        text, probability = completions[0]
        expected = stock.log_probability([image], probe.question, probe.opening, text)
        assert np.log(probability) == pytest.approx(expected, abs=0.3)
