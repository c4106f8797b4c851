import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from prosody.logitboost import LogitBoost


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(LogitBoost(n_estimators=20), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_each_round_is_a_newton_step_with_scikit_learns_stump():
    random = np.random.default_rng(0)
    features = random.integers(20, size=(400, 3)).astype(float)
    labels = random.random(400) < expit((features[:, 0] - features[:, 1]) / 6)
    scores = np.zeros(400)
    for _ in range(10):
        p = expit(scores)
        stump = DecisionTreeRegressor(max_depth=1).fit(
            features, (labels - p) / (p * (1 - p)), sample_weight=p * (1 - p)
        )
        scores += stump.predict(features)
    ours = LogitBoost(10, max_response=np.inf).fit(features, labels)
    np.testing.assert_allclose(ours.decision_function(features), scores, atol=1e-6)


def test_one_stump_splits_categories_in_any_order():
    phones = np.tile(np.arange(10.0), 20)[:, None]
    labels = np.isin(phones[:, 0], [0, 3, 4, 8])
    assert LogitBoost(1, categorical=[0]).fit(phones, labels).score(phones, labels) == 1
    assert LogitBoost(1).fit(phones, labels).score(phones, labels) < 0.8


def test_a_rare_class_and_missing_values_get_their_true_rates():
    features = np.repeat([0, 1, np.nan], 1000)[:, None]
    labels = np.concatenate([np.arange(1000) < count for count in (20, 500, 900)])
    scores = LogitBoost(50).fit(features, labels).decision_function([[0], [1], [np.nan]])
    assert scores == pytest.approx(logit([0.02, 0.5, 0.9]), abs=0.01)
