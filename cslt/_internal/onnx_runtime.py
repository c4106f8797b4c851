"""Open an ONNX model."""

import onnxruntime

from cslt.errors import InputError


def open_runtime(model: bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    """From bytes, so that a model cannot name other files to read."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's exceptions have no base class of their own
        raise InputError("not an ONNX model, or a damaged one, or one for a newer cslt") from error
