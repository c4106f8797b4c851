"""A maximum-entropy classifier over named features."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cslt._internal.model_file import ModelFile

Features = Mapping[str, float]


class Maxent:
    def __init__(self, file: ModelFile) -> None:
        self.classes: Sequence[str] = file.facts["classes"]
        self.fitted_on: dict[str, Any] = file.facts["fitted_on"]
        self._rows = {name: row for row, name in enumerate(file.facts["features"])}
        self._weights, self._bias = file.arrays["weights"].astype(np.float32), file.arrays["bias"]

    def posteriors(self, items: Iterable[Features]) -> np.ndarray:
        """Items by classes. A feature that training never saw is ignored."""
        scores = np.array([self._score(features) for features in items]).reshape(-1, len(self.classes))
        return np.asarray(np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)))

    def posterior(self, items: Iterable[Features], name: str) -> np.ndarray:
        return self.posteriors(items)[:, self.classes.index(name)]

    def _score(self, features: Features) -> np.ndarray:
        known = {self._rows[name]: value for name, value in features.items() if name in self._rows}
        return np.asarray(self._bias + np.array([*known.values()]) @ self._weights[[*known]])
