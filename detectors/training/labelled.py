"""An utterance as the detector learns from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold

Folds = list[tuple[list[int], list[int]]]


@dataclass(frozen=True)
class Labelled:
    features: np.ndarray  # words by columns
    wrong: np.ndarray  # for each word
    dropped: np.ndarray  # for each gap, whether a word is missing there
    speaker: str
    sets_thresholds: bool = False
    confidence: np.ndarray | None = None  # the recogniser's own, to compare with

    @property
    def is_right(self) -> bool:
        return not (self.wrong.any() or self.dropped.any())


def speaker_folds(speakers: Sequence[str], folds: int) -> Folds:
    """For each fold, the positions to fit on and those held out. No speaker is in both."""
    splits = GroupKFold(folds).split(np.zeros(len(speakers)), groups=speakers)
    return [(fitted.tolist(), held_out.tolist()) for fitted, held_out in splits]
