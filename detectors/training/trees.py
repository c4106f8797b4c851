"""Fit boosted trees, and score every utterance with trees that never saw its speaker."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from cslt.cache import remembered
from cslt.graph import at_or_below
from detectors.model.batch import evaluate
from detectors.model.trees import Trees
from detectors.training.labelled import Folds
from detectors.training.recipe import TreeSettings

COLUMNS_TRIED = 30  # at each split


def fit_stacked_trees(
    inputs: Sequence[np.ndarray], labels: Sequence[np.ndarray], folds: Folds, settings: TreeSettings
) -> tuple[Trees, list[np.ndarray]]:
    """Trees fitted on everything, and each utterance's out-of-fold logits. Each fit is kept, so that work resumes."""
    digest = sha256()
    for array in (*inputs, *labels):
        digest.update(array.tobytes())

    def fit(chosen: list[int]) -> dict[str, Any]:
        rows, truth = np.vstack([inputs[i] for i in chosen]), np.hstack([labels[i] for i in chosen])
        return vars(read_trees(boost(rows, truth, settings)))

    choices = [*(fitted for fitted, _ in folds), list(range(len(inputs)))]
    fits = remembered("boosting", choices, lambda chosen: (digest.digest(), settings, chosen), partial(map, fit))
    *of_folds, of_all = (Trees(**fields) for fields in fits)
    logits: dict[int, np.ndarray] = {}
    for trees, (_, held_out) in zip(of_folds, folds, strict=True):
        logits |= zip(held_out, evaluate(trees, [inputs[i] for i in held_out]), strict=True)
    return of_all, [logits[index] for index in range(len(inputs))]


def boost(inputs: np.ndarray, labels: np.ndarray, settings: TreeSettings) -> HistGradientBoostingClassifier:
    classifier = HistGradientBoostingClassifier(
        max_iter=settings.rounds,
        learning_rate=settings.learning_rate,
        max_depth=settings.depth,
        max_features=min(COLUMNS_TRIED / inputs.shape[1], 1.0),
        max_bins=32,
        l2_regularization=20,
        early_stopping=False,
        random_state=0,
    )
    # One imagined row of each outcome, so that small data have both classes and no column is wholly missing.
    return classifier.fit(np.vstack([inputs, np.zeros((2, inputs.shape[1]))]), np.r_[labels, False, True])


def read_trees(classifier: HistGradientBoostingClassifier) -> Trees:
    """scikit-learn has no public view of these trees; a test compares ours with its predictions."""
    trees = [predictor.nodes for [predictor] in classifier._predictors]
    nodes = np.concatenate(trees)
    return Trees(
        tree=[number for number, tree in enumerate(trees) for _ in tree],
        node=[number for tree in trees for number in range(len(tree))],
        is_leaf=nodes["is_leaf"].astype(bool).tolist(),
        feature=nodes["feature_idx"].tolist(),
        threshold=at_or_below(nodes["num_threshold"]).tolist(),
        lower=nodes["left"].tolist(),
        higher=nodes["right"].tolist(),
        missing_goes_lower=nodes["missing_go_to_left"].tolist(),
        value=nodes["value"].tolist(),
        baseline=classifier._baseline_prediction.item(),
    )
