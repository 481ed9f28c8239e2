"""An image encoder with no opinion, for logic tests on made-up pictures."""

import numpy as np
import pytest

from sgraph.extract.picture import crops, matching


class Indifferent:
    batch_size = 1

    def embed(self, images):
        return np.ones((len(images), 768), np.float32)


@pytest.fixture
def no_second_source(monkeypatch):
    monkeypatch.setattr(crops, "load_pictures", Indifferent)
    monkeypatch.setattr(matching.Picture, "fit", lambda *_: 0.0)
    monkeypatch.setattr(matching.Picture, "lead", lambda *_: 0.0)
