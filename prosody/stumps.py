"""A sum of decision stumps: all that a fitted LogitBoost needs in order to predict."""

from dataclasses import dataclass

import numpy as np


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
