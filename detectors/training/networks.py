"""Fit a small network on each fold of speakers, so that every utterance is scored by one that never saw it."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from detectors.model.graph import evaluate
from detectors.model.network import Network
from detectors.training.labelled import Folds
from detectors.training.recipe import NetworkSettings


def fit_networks(
    inputs: Sequence[np.ndarray],
    labels: Sequence[np.ndarray],
    folds: Folds,
    settings: NetworkSettings,
) -> tuple[Network, list[np.ndarray]]:
    """The average of the folds' networks, and each utterance's out-of-fold logits."""
    networks = []
    logits: dict[int, np.ndarray] = {}
    for seed, (fitted, held_out) in enumerate(folds):
        network = _fit(np.vstack([inputs[i] for i in fitted]), np.hstack([labels[i] for i in fitted]), settings, seed)
        logits |= zip(held_out, evaluate(network, [inputs[i] for i in held_out]), strict=True)
        networks.append(network)
    return Network.average(networks), [logits[index] for index in range(len(inputs))]


def _fit(inputs: np.ndarray, labels: np.ndarray, settings: NetworkSettings, seed: int) -> Network:
    classifier = MLPClassifier(
        [settings.units],
        alpha=settings.l2,
        batch_size=min(256, len(inputs)),
        max_iter=settings.epochs,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the intent
        classifier.fit(inputs, labels)
    (hidden, output), (hidden_bias, output_bias) = classifier.coefs_, classifier.intercepts_
    return Network(hidden, hidden_bias, output, output_bias)
