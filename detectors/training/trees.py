"""Fit boosted trees, and score every utterance with trees that never saw its speaker."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from detectors.model.batch import evaluate
from detectors.model.trees import Trees
from detectors.training.labelled import Folds
from detectors.training.recipe import TreeSettings

COLUMNS_TRIED = 30  # at each split


def fit_stacked_trees(
    inputs: Sequence[np.ndarray], labels: Sequence[np.ndarray], folds: Folds, settings: TreeSettings
) -> tuple[Trees, list[np.ndarray]]:
    """Trees fitted on everything, and each utterance's out-of-fold logits."""

    def fit(chosen: Sequence[int]) -> Trees:
        return read_trees(
            boost(np.vstack([inputs[i] for i in chosen]), np.hstack([labels[i] for i in chosen]), settings)
        )

    logits: dict[int, np.ndarray] = {}
    for fitted, held_out in folds:
        logits |= zip(held_out, evaluate(fit(fitted), [inputs[i] for i in held_out]), strict=True)
    return fit(range(len(inputs))), [logits[index] for index in range(len(inputs))]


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
    sizes = np.array([len(tree) for tree in trees])
    roots, nodes = sizes.cumsum() - sizes, np.concatenate(trees)
    missing = np.where(nodes["missing_go_to_left"], nodes["left"], nodes["right"])
    children = np.column_stack([nodes["left"], nodes["right"], missing]) + roots.repeat(sizes)[:, None]
    return Trees(
        roots=roots.astype(np.int32),
        depth=int(nodes["depth"].max()),
        feature=nodes["feature_idx"].astype(np.int32),
        threshold=nodes["num_threshold"],
        children=np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], children).astype(np.int32),
        value=nodes["value"],
        baseline=classifier._baseline_prediction.item(),
    )
