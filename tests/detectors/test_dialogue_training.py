import numpy as np
import pytest

from cslt._internal.model_file import ModelFile
from detectors.alternatives import KIND, WEIGHTS, Features, Origin
from detectors.training.dialogue import fit_conditional_logit


def test_the_conditional_logit_recovers_the_weights_that_made_the_choices():
    random, weights = np.random.default_rng(0), np.array([1.5, -1, 0])
    candidates = np.pad(random.normal(size=(2000, 4, 3)), ((0, 0), (1, 0), (0, 0)))
    chosen = (candidates @ weights + random.gumbel(size=(2000, 5))).argmax(axis=1)
    assert fit_conditional_logit(list(zip(candidates, chosen, strict=True)), l2=0.1) == pytest.approx(weights, abs=0.15)


def test_the_recipe_fits_a_model_like_the_shipped_one_on_real_speech(cslt, root, tmp_path):
    recipe = 'based_on = "dialogue"\ncorpus = { manifest = "manifest.jsonl", every = 3, degrade = ["telephone"] }\n'
    (tmp_path / "small.toml").write_text(recipe)
    result = cslt("build", "small.toml", root / "tests/speech", "--out", "mine", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    mine, shipped = (ModelFile.read(path, KIND) for path in (tmp_path / "mine", WEIGHTS))
    assert mine.facts["features"] == shipped.facts["features"] == list(Features._fields)
    assert mine.arrays["alternatives"].shape == shipped.arrays["alternatives"].shape == (len(Origin), 8)
    assert mine.facts["fitted_on"]["log_loss"]["fitted"] < mine.facts["fitted_on"]["log_loss"]["shipped"]
    assert mine.facts["worth_asking"] > 1
