"""Fit the CRF with CRFsuite, on boosted trees or on bins, and score every utterance out of fold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pycrfsuite
from sklearn.ensemble import HistGradientBoostingClassifier

from cslt._internal.cache import cached_map
from cslt._internal.onnx_builder import Tensor, at_or_below
from detectors.graph.batch import Batch, evaluate
from detectors.graph.crf import LABELS, LinearChain
from detectors.graph.emissions import BinnedEmissions, Bins, TreeEmissions, Trees
from detectors.training.settings import BinSettings, TreeSettings
from detectors.training.utterances import Folds, TrainingUtterance

BIAS = "bias"

Attributes = list[str] | Mapping[str, float]  # a word's, named by number

COLUMNS_TRIED = 30  # at each split


@dataclass(frozen=True)
class FittedCrf:
    emissions: Callable[[Batch, Tensor], Tensor]
    chain: LinearChain
    held_out_logits: list[np.ndarray]  # as `Chain.error_logits` gives them


def fit_crf(utterances: Sequence[TrainingUtterance], folds: Folds, settings: TreeSettings | BinSettings) -> FittedCrf:
    if isinstance(settings, BinSettings):
        return _fit_on_bins(utterances, folds, settings)
    return _fit_on_trees(utterances, folds, settings)


def _fit_on_trees(utterances: Sequence[TrainingUtterance], folds: Folds, settings: TreeSettings) -> FittedCrf:
    features, wrong = [each.features for each in utterances], [each.labels for each in utterances]
    inputs = evaluate(lambda graph, raw: graph.in_context(raw, settings.context), features)
    trees, logits = fit_stacked_trees(inputs, wrong, folds, settings)

    attributes: list[list[Attributes]] = [[{"0": float(logit)} for [logit] in words] for words in logits]
    crf = read_weights(train_tagger(zip(attributes, wrong, strict=True), l2=1), attributes=1)
    chain = LinearChain(crf.transitions)
    return FittedCrf(
        TreeEmissions(settings.context, trees, crf.attributes, crf.bias),
        chain,
        evaluate(chain.error_logits, [words @ crf.attributes + crf.bias for words in logits]),
    )


def _fit_on_bins(utterances: Sequence[TrainingUtterance], folds: Folds, settings: BinSettings) -> FittedCrf:
    features = [each.features for each in utterances]
    bins = Bins.fit(np.vstack(features), settings.bins, settings.context)
    numbers = evaluate(bins.attributes, features)
    names = np.arange(bins.size).astype(str).astype(object)

    def fit(chosen: Sequence[int]) -> tuple[BinnedEmissions, LinearChain]:
        sequences = (
            ([list(names[word[word > 0]]) for word in numbers[i].astype(int)], utterances[i].labels) for i in chosen
        )
        crf = read_weights(train_tagger(sequences, settings.l2, settings.cutoff), bins.size)
        return BinnedEmissions(bins, crf.attributes, crf.bias), LinearChain(crf.transitions)

    def score(emissions: BinnedEmissions, chain: LinearChain, chosen: Sequence[int]) -> list[np.ndarray]:
        return evaluate(
            lambda graph, raw: chain.error_logits(graph, emissions(graph, raw)), [features[i] for i in chosen]
        )

    logits: dict[int, np.ndarray] = {}
    for fitted, held_out in folds:
        logits |= zip(held_out, score(*fit(fitted), held_out), strict=True)
    return FittedCrf(*fit(range(len(features))), [logits[index] for index in range(len(features))])


@dataclass(frozen=True)
class CrfWeights:
    attributes: np.ndarray
    bias: np.ndarray
    transitions: np.ndarray


def burst_labels(wrong: Iterable[bool]) -> list[str]:
    """Errors come in bursts, and the first word of one has a label of its own."""
    labels = []
    was_wrong = False
    for is_wrong in wrong:
        labels.append(LABELS[1 + int(was_wrong) if is_wrong else 0])
        was_wrong = is_wrong
    return labels


def train_tagger(
    sequences: Iterable[tuple[Sequence[Attributes], np.ndarray]], l2: float, cutoff: int | None = None
) -> pycrfsuite.Tagger:
    """`cutoff` is how often an attribute must occur with a label to get a weight; None keeps every pair."""
    options = {"c2": l2, "max_iterations": 100, "feature.possible_transitions": True}
    # CRFsuite counts by adding up values, so a real-valued attribute can have a negative count.
    options |= (
        {"feature.possible_states": True, "feature.minfreq": -1e30} if cutoff is None else {"feature.minfreq": cutoff}
    )
    trainer = pycrfsuite.Trainer(params=options, verbose=False)
    for words, wrong in sequences:
        trainer.append(
            [[*word, BIAS] if isinstance(word, list) else {**word, BIAS: 1} for word in words], burst_labels(wrong)
        )
    tagger = pycrfsuite.Tagger()
    with TemporaryDirectory() as folder:
        trainer.train(str(path := Path(folder, "model")))
        tagger.open(str(path))
    return tagger


def read_weights(tagger: pycrfsuite.Tagger, attributes: int) -> CrfWeights:
    model = tagger.info()
    weights = CrfWeights(np.zeros((attributes, len(LABELS))), np.zeros(len(LABELS)), np.zeros((len(LABELS),) * 2))
    weights.bias[[label not in model.labels for label in LABELS]] = -30  # never seen, so never predicted
    for (attribute, label), weight in model.state_features.items():
        (weights.bias if attribute == BIAS else weights.attributes[int(attribute)])[LABELS.index(label)] = weight
    for (before, after), weight in model.transitions.items():
        weights.transitions[LABELS.index(before), LABELS.index(after)] = weight
    return weights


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
    fits = cached_map(
        "boosting", choices, lambda chosen: (digest.digest(), settings, chosen), partial(map, fit), made_by=__name__
    )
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
    rows = np.vstack([inputs, np.zeros((2, inputs.shape[1]))])  # one of each outcome, which small data may lack
    rows[:, np.isnan(rows).mean(axis=0) > 0.9999] = 0  # scikit-learn bins a sample, and fails if it holds no value
    return classifier.fit(rows, np.r_[labels, False, True])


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
