"""What a detector's file says about itself, in its ONNX metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

KEY = "cslt.detector"
FORMAT = 1


@dataclass(frozen=True)
class Card:
    recogniser: str
    columns: list[str]
    threshold: float  # the default
    correct_word_quantiles: list[float]  # of `p_error`, evenly from 0 to 1
    fitted_on: dict[str, Any]
    boundary_model: dict[str, Any] | None = None

    def threshold_for(self, false_alarms: float | None) -> float:
        if false_alarms is None:
            return self.threshold
        if not 0 <= false_alarms <= 1:
            raise ValueError(f"false_alarms is a share of the correct words, from 0 to 1, not {false_alarms}")
        quantiles = [0.0, *self.correct_word_quantiles[1:-1], 1.0]
        return float(np.interp(1 - false_alarms, np.linspace(0, 1, len(quantiles)), quantiles))

    def to_metadata(self) -> dict[str, str]:
        return {KEY: json.dumps({"format": FORMAT, **asdict(self)})}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> "Card":
        if KEY not in metadata:
            raise ValueError("an ONNX model, but not a cslt detector")
        fields = json.loads(metadata[KEY])
        if (version := fields.pop("format")) != FORMAT:
            raise ValueError(f"it is in format {version}, and this cslt reads format {FORMAT}: upgrade cslt")
        return cls(**fields)
