import numpy as np
import pytest
import torch
import transformers

from sgraph.models.hub import fetch
from sgraph.models.vision.texts import SIGLIP, text_encoder

pytestmark = pytest.mark.model


def test_it_gives_what_transformers_gives():
    texts = ["A red car.", "", "naïve 猫 </s> " + "and so on " * 40]
    network = transformers.SiglipModel.from_pretrained(fetch(SIGLIP))
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(fetch(SIGLIP))
    ids = tokenizer(texts, padding="max_length", truncation=True, return_tensors="pt").input_ids
    with torch.inference_mode():
        units = torch.nn.functional.normalize(network.text_model(ids).pooler_output)
        expected = (units * network.logit_scale.exp()).numpy()
    np.testing.assert_allclose(text_encoder().embed(texts), expected, atol=2e-3)
