"""The two ways to fit a CRF to the evidence. Each also scores every utterance out of fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cslt.graph import Tensor
from detectors.model.batch import Batch, evaluate
from detectors.model.bins import BinnedEmissions, Bins
from detectors.model.chain import Chain
from detectors.model.trees import TreeEmissions
from detectors.training.crf import Attributes, read_weights, train_tagger
from detectors.training.labelled import Folds, Labelled
from detectors.training.recipe import BinSettings, TreeSettings
from detectors.training.trees import fit_stacked_trees


@dataclass(frozen=True)
class FittedCrf:
    emissions: Callable[[Batch, Tensor], Tensor]
    chain: Chain
    held_out_logits: list[np.ndarray]  # as `Chain.error_logits` gives them


def fit_crf(utterances: Sequence[Labelled], folds: Folds, settings: TreeSettings | BinSettings) -> FittedCrf:
    if isinstance(settings, BinSettings):
        return _fit_on_bins(utterances, folds, settings)
    return _fit_on_trees(utterances, folds, settings)


def _fit_on_trees(utterances: Sequence[Labelled], folds: Folds, settings: TreeSettings) -> FittedCrf:
    features, wrong = [each.features for each in utterances], [each.wrong for each in utterances]
    inputs = evaluate(lambda graph, raw: graph.in_context(raw, settings.context), features)
    trees, logits = fit_stacked_trees(inputs, wrong, folds, settings)

    attributes: list[list[Attributes]] = [[{"0": float(logit)} for [logit] in words] for words in logits]
    crf = read_weights(train_tagger(zip(attributes, wrong, strict=True), l2=1), attributes=1)
    chain = Chain(crf.transitions)
    return FittedCrf(
        TreeEmissions(settings.context, trees, crf.attributes, crf.bias),
        chain,
        evaluate(chain.error_logits, [words @ crf.attributes + crf.bias for words in logits]),
    )


def _fit_on_bins(utterances: Sequence[Labelled], folds: Folds, settings: BinSettings) -> FittedCrf:
    features = [each.features for each in utterances]
    bins = Bins.fit(np.vstack(features), settings.bins, settings.context)
    numbers = evaluate(bins.attributes, features)
    names = np.arange(bins.size).astype(str).astype(object)

    def fit(chosen: Sequence[int]) -> tuple[BinnedEmissions, Chain]:
        sequences = (
            ([list(names[word[word > 0]]) for word in numbers[i].astype(int)], utterances[i].wrong) for i in chosen
        )
        crf = read_weights(train_tagger(sequences, settings.l2, settings.cutoff), bins.size)
        return BinnedEmissions(bins, crf.attributes, crf.bias), Chain(crf.transitions)

    def score(emissions: BinnedEmissions, chain: Chain, chosen: Sequence[int]) -> list[np.ndarray]:
        return evaluate(
            lambda graph, raw: chain.error_logits(graph, emissions(graph, raw)), [features[i] for i in chosen]
        )

    logits: dict[int, np.ndarray] = {}
    for fitted, held_out in folds:
        logits |= zip(held_out, score(*fit(fitted), held_out), strict=True)
    return FittedCrf(*fit(range(len(features))), [logits[index] for index in range(len(features))])
