"""Finding people, vehicles and things in a frame, with any transformers object detector."""

import threading
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

from PIL import Image

from sgraph.errors import ModelError
from sgraph.graph import Detection
from sgraph.models.hub import fetch
from sgraph.models.loading import load_network
from sgraph.models.memory import Batches

# Low, because a weak detection can still continue a track that a strong one began.
MIN_SCORE = 0.3
# Detectors that take any size get about this many pixels, whatever the frame's shape.
_PIXELS = 400 * 600
_STRIDE = 32
# One thing is often reported twice: under one label loosely, or under two with the same box.
_SAME_LABEL_OVERLAP = 0.6
_ANY_LABEL_OVERLAP = 0.85
_loading = threading.Lock()


class Detector:
    def __init__(self, name: str, network: Any, processor: Any) -> None:
        from sgraph.models.precision import images_at_once

        self.name = name
        self.batch_size = images_at_once(network.device)
        self._network = network
        self._processor = processor
        self._batches = Batches("the detector", self.batch_size)

    def detect(self, images: Sequence[Image.Image]) -> list[list[Detection]]:
        """What each image shows, most confident first."""
        # Only images of one size share a batch, since padding would change their boxes.
        runs = (list(run) for _, run in groupby(images, key=lambda image: image.size))
        return [found for run in runs for found in self._batches.run(run, self._detect)]

    def _detect(self, images: Sequence[Image.Image]) -> list[list[Detection]]:
        import torch

        network = self._network
        # Resizing on the CPU would keep a fast GPU waiting.
        device = network.device if network.device.type == "cuda" else None
        sizing = self._sizing(images[0])
        batch = self._processor(list(images), return_tensors="pt", device=device, **sizing)
        with torch.inference_mode():
            outputs = network(pixel_values=batch.pixel_values.to(network.device, network.dtype))
            outputs.logits = outputs.logits.float().cpu()
            outputs.pred_boxes = outputs.pred_boxes.float().cpu()
            found = self._processor.post_process_object_detection(outputs, threshold=MIN_SCORE)
        return list(map(self._read, found))

    def _read(self, found: Any) -> list[Detection]:
        boxes, scores, labels = found["boxes"].clamp(0, 1), found["scores"], found["labels"]
        detections = (
            Detection(
                self._network.config.id2label[int(labels[index])].lower(),
                *(round(value, 4) for value in (float(scores[index]), *boxes[index].tolist())),
            )
            for index in _distinct(boxes, scores, labels)
        )
        # COCO's unused class numbers are named "N/A".
        return [d for d in detections if d.label != "n/a" and d.left < d.right and d.top < d.bottom]

    def _sizing(self, image: Image.Image) -> dict[str, Any]:
        if not self._processor.size.get("shortest_edge"):
            return {"do_pad": False}
        scale = (_PIXELS / (image.width * image.height)) ** 0.5
        width, height = (max(1, round(side * scale / _STRIDE)) * _STRIDE for side in image.size)
        return {"do_pad": False, "size": {"height": height, "width": width}}


def load_detector(name: str) -> Detector:
    """A detector by hub id or folder, loaded once in each process."""
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> Detector:
    import transformers

    from sgraph.models.vision import detr

    network = load_network(transformers.AutoModelForObjectDetection, name)
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(fetch(name))
    except (OSError, ValueError) as error:
        raise ModelError(
            f"detector {name} has no image processor; name a complete transformers object detector"
        ) from error
    if network.config.model_type == "detr":
        detr.tune(network)
    return Detector(name, network, processor)


def _distinct(boxes: Any, scores: Any, labels: Any) -> list[int]:
    from torchvision.ops import batched_nms, nms

    kept = batched_nms(boxes, scores, labels, _SAME_LABEL_OVERLAP)
    return list(kept[nms(boxes[kept], scores[kept], _ANY_LABEL_OVERLAP)].tolist())
