"""Pretrained models. Only this package imports torch, and only when a model is loaded."""

import os

DEVICE_VARIABLE = "SGRAPH_DEVICE"

# Each library reads its variable once, when it is first imported.
# ONNX Runtime would write a device id and queue telemetry, whatever its Python switch says.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# By default torch's threads spin for milliseconds while they wait for each other, which is ten
# times slower as soon as anything else needs a core.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
