"""A detector's model: one ONNX file, with a card in its metadata that describes it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cslt._internal.model_file import BLANK_SEAL, read_model, verify
from cslt.errors import InputError, naming
from cslt.values import Segment
from detectors import evidence
from detectors.evidence.analysis import Analysis, Measured
from detectors.flags import Flags, flags_of
from detectors.runtime import Scores, open_session, transcript_inputs, without_placeholders

SHIPPED = {
    "default": "weights/default.onnx",
    "careful": "weights/careful.onnx",
    "sphinx": "weights/sphinx.onnx",
    "general": "weights/general.onnx",
    "general-full": "weights/general-full.onnx",
}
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
    recogniser: str | None  # that it was fitted for; None if it serves any, or was trained on transcripts
    is_self_contained: bool  # it takes words, confidences and times; otherwise it takes its columns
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
        """cslt reads only the card and the seal. The other keys are for programs that run the graph without it."""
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


class Model:
    def __init__(self, data: bytes, name: str, false_alarms: float | None = None, is_shipped: bool = False) -> None:
        self.data, self.name, self.false_alarms, self.is_shipped = data, name, false_alarms, is_shipped
        self._session = open_session(data)
        try:
            self.card = Card.from_metadata(self._session.metadata, data)
        except ValueError as error:
            raise InputError("its description of itself is damaged") from error
        self.threshold = self.card.threshold_for(false_alarms)
        columns = () if self.card.is_self_contained else self.card.columns
        self.sources = list(dict.fromkeys(map(evidence.source_of, columns)))
        if unknown := sorted(set(columns) - evidence.COLUMNS):
            raise InputError(f"it uses evidence that this cslt lacks ({', '.join(unknown[:5])}): upgrade cslt")

    @classmethod
    def load(cls, name: str | Path, false_alarms: float | None = None) -> "Model":
        shipped = SHIPPED.get(str(name))
        with naming(path := Path(__file__).parent / shipped if shipped else Path(name)):
            return cls(read_model(path), str(name), false_alarms, is_shipped=bool(shipped))

    def features(self, analysis: Analysis) -> np.ndarray:
        return evidence.as_features(evidence.measure(self.sources, analysis), self.card.columns, len(analysis.words))

    def flag(self, analyses: Sequence[Analysis], trust_unit_confidence: bool) -> list[Flags]:
        """Score segments that have words."""
        segments, features, target_doubts = [each.segment for each in analyses], [], []
        cleaned = [without_placeholders(segment, trust_unit_confidence) for segment in segments]
        for given, segment in zip(analyses, cleaned, strict=True):
            analysis = given if segment is given.segment else given.revised(segment)
            if not self.card.is_self_contained:
                features.append(self.features(analysis))
                if len(analyses) > 1:  # or a long recording's would add up
                    given.drop_encodings()
            target_doubts.append(_target_doubts(analysis))
        return [
            flags_of(segment, scores, doubts, self.name, self.threshold)
            for segment, scores, doubts in zip(segments, self._score(cleaned, features), target_doubts, strict=True)
        ]

    def flag_measured(self, segments: Sequence[Segment], measured: Sequence[Measured]) -> list[Flags]:
        """Score segments whose evidence is at hand."""
        pairs = zip(segments, measured, strict=True)
        features = [evidence.as_features(own, self.card.columns, len(segment.words)) for segment, own in pairs]
        scored = zip(segments, self._score(segments, features), strict=True)
        return [flags_of(segment, scores, None, self.name, self.threshold) for segment, scores in scored]

    def no_flags(self) -> Flags:
        """For a turn without words."""
        return Flags(model=self.name, threshold=self.threshold)

    def _score(self, segments: Sequence[Segment], features: Sequence[np.ndarray]) -> list[Scores]:
        if not segments:
            return []
        if self.card.is_self_contained:
            inputs = transcript_inputs([word for segment in segments for word in segment.words])
        else:
            inputs = {"features": np.vstack(features)}
        return self._session.score_in_windows(inputs, [len(segment.words) for segment in segments])


def _target_doubts(analysis: Analysis) -> np.ndarray | None:
    if not analysis.segment.translation:
        return None
    from detectors.evidence.translation import TargetDoubt  # wordfreq is slow to import

    return analysis[TargetDoubt]
