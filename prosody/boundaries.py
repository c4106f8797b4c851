"""Does the sound have a word boundary where the words say there is one?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from cslt.audio.forced_alignment import AlignedWord, align_words
from cslt.model_file import ModelFile
from cslt.values import Clip, Seconds
from prosody.features import EXTENDED, boundary_features
from prosody.stumps import Stump, log_odds

KIND = "boundaries"
SHIPPED = Path(__file__).parent / "models/boundaries.safetensors"
TOLERANCE = 0.03  # seconds between a boundary and a true one


@dataclass(frozen=True)
class Boundary:
    """It follows the word at `after`, and lasts from that word's end to the next one's start."""

    after: int
    start: Seconds
    end: Seconds
    features: np.ndarray


def find_boundaries(clip: Clip, words: Sequence[str]) -> list[Boundary]:
    """Between the words that are pronounced; none if the words cannot be aligned with the sound."""
    aligned = {position: word for position, word in enumerate(align_words(clip, tuple(words)) or ()) if word}
    if len(aligned) < 2:
        return []
    features = boundary_features(clip, list(aligned.values()))
    return [
        Boundary(left, aligned[left][-1].end, aligned[right][0].start, row)
        for (left, right), row in zip(pairwise(aligned), features, strict=True)
    ]


def is_true_boundary(start: Seconds, end: Seconds, reference: Sequence[AlignedWord]) -> bool:
    """Whether the force-aligned reference has a boundary within `TOLERANCE`."""
    distances = (max(left[-1].end - end, start - right[0].start) for left, right in pairwise(reference))
    return any(round(distance, 3) <= TOLERANCE for distance in distances)


@dataclass(frozen=True)
class BoundaryModel:
    features: Sequence[str]
    stumps: list[Stump]

    @classmethod
    def load(cls, path: str | Path = SHIPPED) -> "BoundaryModel":
        return cls.from_facts(ModelFile.read(Path(path), KIND).facts)

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> "BoundaryModel":
        return cls(facts["features"], [Stump(**stump) for stump in facts["stumps"]])

    def to_facts(self) -> dict[str, Any]:
        return asdict(self)

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """That each boundary, a row of `EXTENDED`, is a true one."""
        return log_odds(self.stumps, features[:, [EXTENDED.index(name) for name in self.features]])

    def posteriors(self, boundaries: Sequence[Boundary]) -> np.ndarray:
        features = np.array([boundary.features for boundary in boundaries]).reshape(-1, len(EXTENDED))
        return np.asarray(1 / (1 + np.exp(-self.log_odds(features))))
