"""LogitBoost on decision stumps (Friedman, Hastie and Tibshirani, 2000), as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from prosody.boundaries import Stump, log_odds

MOST_CUTS = 255
TINY = 1e-12


class LogitBoost(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Each round is a Newton step: the weighted least-squares stump for the working responses.

    `categorical` lists the columns whose values are categories. NaN takes a branch of its own.
    Responses are limited to `max_response`, as the authors advise and Weka does.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 1.0,
        max_response: float = 4.0,
        categorical: Sequence[int] = (),
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_response = max_response
        self.categorical = categorical

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if (kind := type_of_target(labels)) != "binary":
            raise ValueError(f"Only binary classification is supported. The type of the target is {kind}.")
        self.classes_, positive = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("LogitBoost needs two classes, and the data hold one class.")

        columns = [_Column.of(index, values, index in self.categorical) for index, values in enumerate(features.T)]
        self.stumps_: list[Stump] = []
        scores = np.zeros(len(features))
        for _ in range(self.n_estimators):
            p = expit(scores).clip(TINY, 1 - TINY)
            responses = np.where(positive, 1 / p, -1 / (1 - p)).clip(-self.max_response, self.max_response)
            weights = (positive - p) / responses  # p(1 - p), unless the response was limited: the gradient stays exact
            fits = (column.best_stump(weights, weights * responses, self.learning_rate) for column in columns)
            _, stump = max(fits, key=lambda fit: fit[0])
            self.stumps_.append(stump)
            scores += stump(features)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return log_odds(self.stumps_, validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return np.asarray(expit(np.outer(self.decision_function(X), [-1, 1])))

    def predict(self, X: ArrayLike) -> np.ndarray:
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.allow_nan = False, True
        return tags


@dataclass(frozen=True)
class _Column:
    """A feature sorted into levels once, so that each round is a histogram. The last bin holds NaN."""

    index: int
    levels: np.ndarray
    bins: np.ndarray
    is_categorical: bool

    @classmethod
    def of(cls, index: int, values: np.ndarray, is_categorical: bool) -> "_Column":
        known = values[~np.isnan(values)]
        levels = np.unique(known) if len(known) else np.zeros(1)
        if len(levels) > MOST_CUTS and not is_categorical:
            levels = np.unique(np.quantile(known, np.linspace(0, 1, MOST_CUTS), method="lower"))
        return cls(index, levels, np.searchsorted(levels, values), is_categorical)

    def best_stump(self, weights: np.ndarray, weighted_responses: np.ndarray, shrinkage: float) -> tuple[float, Stump]:
        """The fall in squared error, and the stump that brings it."""
        mass, pull = (np.bincount(self.bins, each, len(self.levels) + 1) for each in (weights, weighted_responses))
        # Ordering categories by their mean response makes the best subset a prefix (Fisher, 1958).
        order = np.argsort(pull[:-1] / (mass[:-1] + TINY)) if self.is_categorical else np.arange(len(self.levels))

        def branches(totals: np.ndarray) -> np.ndarray:
            left = totals[order].cumsum()
            return np.column_stack([left, left[-1] - left, np.full_like(left, totals[-1])])

        means = branches(pull) / (branches(mass) + TINY)
        gains = (means * branches(pull)).sum(axis=1)
        cut = int(gains.argmax())
        threshold = None if self.is_categorical else float(self.levels[cut])
        categories = self.levels[order[: cut + 1]].tolist() if self.is_categorical else []
        return gains[cut], Stump(self.index, threshold, categories, *(shrinkage * means[cut]).tolist())
