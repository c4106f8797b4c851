"""Does the sound have a word boundary where the words say there is one?"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from cslt._internal.model_file import ModelFile
from cslt.formats.textgrid import Interval, Point, textgrid
from cslt.phonetics.forced_alignment import AlignedWord, Aligner
from cslt.values import Clip, Seconds
from prosody.features import EXTENDED, boundary_features

KIND = "boundaries"
SHIPPED = Path(__file__).parent / "weights/boundaries.safetensors"
TOLERANCE = 0.03  # seconds between a boundary and a true one


@dataclass(frozen=True)
class Stump:
    """Rows at or below `threshold`, or else with a value among `categories`, get `left`."""

    feature: int
    threshold: float | None
    categories: list[float]
    left: float
    right: float
    missing: float

    def __call__(self, features: np.ndarray) -> np.ndarray:
        values = features[:, self.feature]
        goes_left = (
            (values[:, None] == self.categories).any(axis=1) if self.threshold is None else values <= self.threshold
        )
        return np.where(np.isnan(values), self.missing, np.where(goes_left, self.left, self.right))


def log_odds(stumps: list[Stump], features: np.ndarray) -> np.ndarray:
    return sum((stump(features) for stump in stumps), np.zeros(len(features)))


@dataclass(frozen=True)
class Boundary:
    """The gap from the end of the word at position `after` to the start of the next."""

    after: int
    start: Seconds
    end: Seconds
    features: np.ndarray


def find_boundaries(clip: Clip, words: Sequence[str]) -> list[Boundary]:
    """Between the words that are pronounced; none if the words cannot be aligned with the sound."""
    return boundaries_between(clip, Aligner().align(clip, words) or ())


def boundaries_between(clip: Clip, words: Sequence[AlignedWord]) -> list[Boundary]:
    """As `find_boundaries`, for words that are already aligned."""
    aligned = {position: word for position, word in enumerate(words) if word}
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
        """The log odds that each boundary, a row of `EXTENDED`, is a true one."""
        return log_odds(self.stumps, features[:, [EXTENDED.index(name) for name in self.features]])

    def posteriors(self, boundaries: Sequence[Boundary]) -> np.ndarray:
        features = np.array([boundary.features for boundary in boundaries]).reshape(-1, len(EXTENDED))
        return np.asarray(1 / (1 + np.exp(-self.log_odds(features))))


def annotate(speech: Iterable[tuple[Clip, list[str]]], duration: Seconds, model: BoundaryModel) -> str:
    """A TextGrid of the words, phones and boundary posteriors of each clip with its words.

    A clip that cannot be aligned is left blank. Raises ValueError if none can.
    """
    words: list[Interval] = []
    phones: list[Interval] = []
    posteriors: list[Point] = []
    aligner = Aligner()
    for clip, texts in speech:
        aligned = aligner.align(clip, texts) or []
        for text, word in zip(texts, aligned, strict=False):
            words += [Interval(word[0].start, word[-1].end, text)] if word else []
            phones += (Interval(phone.start, phone.end, phone.name) for phone in word)
        boundaries = boundaries_between(clip, aligned)
        for boundary, posterior in zip(boundaries, model.posteriors(boundaries), strict=True):
            posteriors.append(Point(round((boundary.start + boundary.end) / 2, 3), f"{posterior:.3f}"))
    if not words:
        raise ValueError("no words could be aligned with the sound")
    return textgrid(duration, {"words": words, "phones": phones}, {"p_boundary": posteriors})
