"""Fit a maximum-entropy classifier."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from cslt._internal.model_file import ModelFile
from detectors.maxent import Features


def fit_maxent(kind: str, items: Sequence[Features], labels: Sequence[str], cutoff: int = 1) -> ModelFile:
    """Features seen fewer than `cutoff` times are left out. The caller fills in `fitted_on`."""
    counts = Counter(name for features in items for name in features)
    vectoriser = DictVectorizer().fit([{name: 1 for name, count in counts.items() if count >= cutoff}])
    model = LogisticRegression(max_iter=500, tol=3e-5).fit(vectoriser.transform(items), labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(model.classes_) == 2:  # scikit-learn leaves out the first class, whose weights are zero
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    facts = {"features": vectoriser.feature_names_, "classes": model.classes_.tolist(), "fitted_on": {}}
    return ModelFile(kind, {"weights": weights.astype(np.float16), "bias": bias.astype(np.float32)}, facts)
