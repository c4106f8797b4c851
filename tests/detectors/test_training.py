"""Training on made-up evidence, where the true probability of each error is known."""

import numpy as np
import pytest
from scipy.special import expit

from cslt import Segment, Word
from detectors import metrics
from detectors.evidence import as_features
from detectors.evidence.prosodic import POSTERIORS, RAW, with_posteriors
from detectors.graph.batch import evaluate, run
from detectors.model import Model
from detectors.runtime import open_session
from detectors.training.crf import boost, read_trees
from detectors.training.phonetic_models import with_boundary_classifier
from detectors.training.settings import DetectorSettings, TreeSettings
from detectors.training.speech import train
from detectors.training.utterances import TrainingUtterance
from prosody import BoundaryModel

COLUMNS = ["confidence.word", "frequency.zipf"]
CRFS = [{"kind": "trees", "rounds": 100, "depth": 3}, {"kind": "bins", "bins": 12, "context": 1, "l2": 5}]


def true_p_error(features):
    return expit(-2.5 - 2 * features[:, 0] - 0.5 * features[:, 1])


def utterances(count, seed):
    random = np.random.default_rng(seed)
    for number in range(count):
        features = random.normal(size=(8, 2)).astype(np.float32)
        dropped = random.random(9) < np.append(0.3 * (features[:, 1] > 1.5), 0)
        wrong, segment = random.random(8) < true_p_error(features), Segment((Word("a"),) * 8)
        yield TrainingUtterance(segment, "", f"speaker {number % 20}", wrong.tolist(), dropped, features=features)


def settings(crf):
    evidence = ["confidence", "frequency"]
    return DetectorSettings(recogniser="made up", evidence=evidence, corpora=[{"manifest": ""}], crf=crf, folds=3)


@pytest.fixture(scope="module", params=CRFS, ids=lambda crf: crf["kind"])
def trained(request):
    model = train(list(utterances(2000, seed=0)), COLUMNS, settings(request.param))
    session = open_session(model)
    return (
        Model(model, "made up"),
        lambda rows: session.score({"features": rows.astype("f")}, [len(rows)])[0],
        list(utterances(2000, seed=1)),
    )


def test_the_true_probabilities_are_learnt(trained):
    _, score, new = trained
    assert np.mean([np.abs(score(each.features)["p_error"] - true_p_error(each.features)) for each in new]) < 0.04


def test_gaps_and_utterances_are_calibrated(trained):
    _, score, new = trained
    scores = [score(each.features) for each in new]
    assert metrics.auc(np.hstack([each.dropped for each in new]), np.hstack([s["p_missing"] for s in scores])) > 0.9
    assert (
        metrics.ece(np.array([not e.is_right for e in new]), np.array([s["p_utterance_error"] for s in scores])) < 0.04
    )


def test_missing_evidence_does_not_skew_the_probabilities(trained):
    _, score, new = trained
    p_error = np.hstack([score(each.features * [np.nan, 1])["p_error"] for each in new])
    assert metrics.ece(np.hstack([each.wrong for each in new]), p_error) < 0.03


def test_the_thresholds_keep_their_promises_on_new_speech(trained):
    detector, score, new = trained
    p_errors = [score(each.features)["p_error"] for each in new]
    peaks = np.array([p.max() for p, each in zip(p_errors, new, strict=True) if not any(each.wrong)])
    correct = np.hstack([p[~each.labels] for p, each in zip(p_errors, new, strict=True)])
    assert 0.08 < np.mean(peaks > detector.threshold) <= 0.17
    assert np.mean(correct > detector.card.threshold_for(0.05)) == pytest.approx(0.05, abs=0.01)


def test_the_boundary_classifier_in_the_graph_is_prosodys_own():
    model, random = BoundaryModel.load(), np.random.default_rng(0)
    measured = {f"boundaries.{name}": random.normal(0, 2, 200).round(n % 3).astype("f") for n, name in enumerate(RAW)}
    for column in measured.values():
        column[random.random(200) < 0.1] = np.nan
    graph, columns, posteriors = with_boundary_classifier(POSTERIORS, model)
    [ours] = run(graph.part(posteriors), {"features": as_features(measured, columns, 200)}, [200])
    np.testing.assert_allclose(ours, as_features(with_posteriors(measured, model), POSTERIORS, 200), atol=1e-4)


def test_the_graphs_trees_are_scikit_learns():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(3000, 4)).round(1).astype(np.float32)
    labels = (random.random(3000) < true_p_error(inputs)) | (inputs[:, 2] > 1)
    inputs[(random.random(inputs.shape) < 0.1) | (inputs > 1)] = np.nan
    classifier = boost(inputs, labels, TreeSettings(rounds=30))
    [logits] = evaluate(read_trees(classifier), [inputs])
    np.testing.assert_allclose(logits[:, 0], classifier.decision_function(inputs), atol=1e-4)


def test_large_data_may_lack_a_column_wholly_or_nearly():
    inputs = np.full((1_000_000, 4), np.nan, np.float32)
    inputs[:, 0], inputs[7, 1] = np.arange(len(inputs)) % 2, 1
    classifier = boost(inputs, inputs[:, 0] > 0, TreeSettings(rounds=2))
    assert classifier.predict(inputs[:4]).tolist() == [False, True] * 2
