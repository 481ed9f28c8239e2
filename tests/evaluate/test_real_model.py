import json

import pytest
from PIL import Image

from sgraph.evaluate import evaluate
from sgraph.models.loading import SMOL


@pytest.mark.model
def test_a_still_image_is_ingested_and_asked_about(tmp_path):
    Image.new("RGB", (256, 256), "red").save(tmp_path / "wall.png")
    row = {"video": "wall", "question": "What colour is the picture?", "answer": "red"}
    (tmp_path / "q.jsonl").write_text(json.dumps(row | {"choices": ["blue", "red", "green"]}))
    report = evaluate(tmp_path / "q.jsonl", videos=tmp_path, model=SMOL)
    graph, direct, blind = report.arms
    assert report.failures == ()
    assert direct.accuracy.value == 1
    assert graph.ingest_s > 0
    assert blind.ingest_s is None
