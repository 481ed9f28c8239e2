"""Opening an ONNX network. The package's `__init__` has turned the runtime's telemetry off."""

from pathlib import Path
from typing import TYPE_CHECKING

from sgraph.errors import ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def open_session(path: Path) -> "InferenceSession":
    import onnxruntime

    # Windows logs events through the system, and only this call stops those.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Idle threads that spin would take cores from the language model, which runs next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise ModelError(
            f"cannot load the network {path} ({error}); delete that file, and get it again"
        ) from error
