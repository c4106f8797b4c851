"""Run a detector's ONNX graph."""

from dataclasses import dataclass

import numpy as np
import onnxruntime

from cslt.runtime import open_runtime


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
    return Session(open_runtime(model))
