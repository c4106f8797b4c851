"""Run a detector's ONNX graph."""

from dataclasses import dataclass

import numpy as np
import onnxruntime


@dataclass(frozen=True)
class Session:
    runtime: onnxruntime.InferenceSession

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self.runtime.get_modelmeta().custom_metadata_map)

    def score(self, features: np.ndarray) -> dict[str, np.ndarray]:
        """Each output, for one utterance's words-by-columns evidence."""
        inputs = {"features": features[None].astype(np.float32), "lengths": np.array([len(features)], np.int64)}
        results = self.runtime.run(None, inputs)
        return {output.name: result[0] for output, result in zip(self.runtime.get_outputs(), results, strict=True)}


def open_session(model: bytes) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the graph is small, and the other cores are recognising
    options.log_severity_level = 4
    try:
        return Session(onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]))
    except Exception as error:  # onnxruntime's exceptions have no base class of their own
        raise ValueError("not an ONNX model, or a damaged one") from error
