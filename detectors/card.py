"""What a detector's file says about itself, in its ONNX metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from cslt import InputError
from cslt._internal.model_file import BLANK_SEAL, verify

KEY = "cslt.detector"
FORMAT = 1

LENGTHS = {"lengths": "int64 [batch]: the words in each utterance; whatever pads it is ignored"}
TRANSCRIPT_INPUTS = {
    "words": "string [batch, words]: as the recogniser wrote them",
    "confidence": "float32 [batch, words]: from 0 to 1; NaN if the recogniser gives none, or only 0 or 1",
    "start": "float32 [batch, words]: seconds, or NaN",
    "end": "float32 [batch, words]: seconds, or NaN",
}
EVIDENCE_INPUTS = {"features": "float32 [batch, words, columns]: from Detector.features, with NaN for what is missing"}


@dataclass(frozen=True)
class Card:
    recogniser: str | None  # None, where it is for any, or for one that wrote transcripts
    is_self_contained: bool  # or else its columns are its input
    columns: list[str]
    threshold: float  # the default
    correct_word_quantiles: list[float]  # of `p_error`, evenly from 0 to 1
    fitted_on: dict[str, Any]
    boundary_model: dict[str, Any] | None = None

    def threshold_for(self, false_alarms: float | None) -> float:
        if false_alarms is None:
            return self.threshold
        if not 0 <= false_alarms <= 1:
            raise InputError(f"false_alarms is a share of the correct words, from 0 to 1, not {false_alarms}")
        quantiles = [0.0, *self.correct_word_quantiles[1:-1], 1.0]
        return float(np.interp(1 - false_alarms, np.linspace(0, 1, len(quantiles)), quantiles))

    def to_metadata(self) -> dict[str, str]:
        """The further keys are for programs without cslt."""
        thresholds = {str(share): round(self.threshold_for(share), 6) for share in (0.01, 0.02, 0.05, 0.1, 0.2)}
        return {
            "cslt.seal": BLANK_SEAL,
            KEY: json.dumps({"format": FORMAT, **asdict(self)}),
            "threshold": str(self.threshold),
            "thresholds_by_false_alarms": json.dumps(thresholds),
            "inputs": json.dumps((TRANSCRIPT_INPUTS if self.is_self_contained else EVIDENCE_INPUTS) | LENGTHS),
        }

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], model: bytes) -> "Card":
        if KEY not in metadata:
            raise InputError("an ONNX model, but not a cslt detector")
        fields = json.loads(metadata[KEY])
        verify(model, fields.pop("format", None), FORMAT)
        return cls(**fields)
