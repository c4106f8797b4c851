"""The graph's CRF against enumeration and against CRFsuite."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from detectors.graph.batch import evaluate
from detectors.graph.crf import LinearChain
from detectors.graph.emissions import BinnedEmissions, Bins
from detectors.training.crf import BIAS, burst_labels, read_weights, train_tagger


@given(st.integers(1, 6), st.integers(0, 1000))
def test_marginals_are_those_of_enumerating_every_labelling(length, seed):
    random = np.random.default_rng(seed)
    emissions, transitions = random.normal(0, 2, (length, 3)), random.normal(0, 2, (3, 3))
    paths = np.array(list(product(range(3), repeat=length)))
    weights = np.exp(emissions[range(length), paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1))
    p_error, p_after_correct = expit(evaluate(LinearChain(transitions).error_logits, [emissions])[0]).T

    np.testing.assert_allclose(p_error, weights @ (paths > 0) / weights.sum(), atol=1e-5)
    all_right = (1 - p_error[0]) * np.prod(1 - p_after_correct[1:])
    assert all_right == pytest.approx(weights[0] / weights.sum(), abs=1e-5)


def test_marginals_stay_finite_on_very_long_input():
    random = np.random.default_rng(0)
    [logits] = evaluate(LinearChain(random.normal(0, 3, (3, 3))).error_logits, [random.normal(0, 30, (100_000, 3))])
    assert np.isfinite(logits).all()


def test_the_graph_gives_crfsuites_marginals():
    random = np.random.default_rng(0)
    features = [random.normal(size=(random.integers(1, 12), 3)) for _ in range(200)]
    wrong = [each[:, 0] + np.roll(each[:, 1], 1) + random.normal(size=len(each)) > 1 for each in features]
    for each in features:
        each[random.random(each.shape) < 0.1] = np.nan
    bins = Bins.fit(np.vstack(features), bins=10, context=2)
    items = [[[str(int(n)) for n in word if n] for word in each] for each in evaluate(bins.attributes, features)]
    tagger = train_tagger(zip(items, wrong, strict=True), l2=1, cutoff=2)
    crf = read_weights(tagger, bins.size)
    emissions, chain = BinnedEmissions(bins, crf.attributes, crf.bias), LinearChain(crf.transitions)

    ours = evaluate(lambda graph, raw: chain.error_logits(graph, emissions(graph, raw)), features)
    for words, logits in zip(items, ours, strict=True):
        tagger.set([[*word, BIAS] for word in words])
        theirs = [1 - tagger.marginal("CORRECT", position) for position in range(len(words))]
        np.testing.assert_allclose(expit(logits[:, 0]), theirs, atol=1e-4)


def test_bins_are_equally_full_and_a_category_gets_one_for_each_value():
    features = np.column_stack([np.random.default_rng(0).exponential(size=1000), np.arange(1000) % 3]).astype(
        np.float32
    )
    [numbers] = evaluate(Bins.fit(features, bins=10, context=0).attributes, [features])
    assert np.unique(numbers[:, 0], return_counts=True)[1] == pytest.approx([100] * 10, abs=1)
    assert len(np.unique(numbers[:, 1])) == 3


def test_the_first_word_of_a_burst_has_its_own_label():
    assert burst_labels([True, False, True, True]) == ["BERROR", "CORRECT", "BERROR", "ERROR"]
