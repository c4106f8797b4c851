"""A maximum-entropy classifier over named features."""

from collections import Counter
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


def fit_maxent(kind: str, items: Sequence[Features], labels: Sequence[str], cutoff: int = 1) -> ModelFile:
    """Features seen fewer than `cutoff` times are left out. The caller fills in `fitted_on`."""
    from sklearn.feature_extraction import DictVectorizer  # only training needs scikit-learn
    from sklearn.linear_model import LogisticRegression

    counts = Counter(name for features in items for name in features)
    vectoriser = DictVectorizer().fit([{name: 1 for name, count in counts.items() if count >= cutoff}])
    model = LogisticRegression(max_iter=500, tol=3e-5).fit(vectoriser.transform(items), labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(model.classes_) == 2:  # scikit-learn leaves out the first class, whose weights are zero
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    facts = {"features": vectoriser.feature_names_, "classes": model.classes_.tolist(), "fitted_on": {}}
    return ModelFile(kind, {"weights": weights.astype(np.float16), "bias": bias.astype(np.float32)}, facts)
