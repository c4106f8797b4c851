from itertools import groupby, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import Wav2Vec2ForCTC

from cslt._internal.executor import Cores
from cslt.values import Clip, Segment
from detectors.evidence.analysis import Analysis, Steps
from detectors.evidence.ctc import MODEL, CtcEncoding, best_path


def emissions(samples):
    return Analysis(Segment((), clip=Clip(samples)), Steps(Cores(1)))[CtcEncoding]


@given(st.lists(st.integers(1, 2), min_size=1, max_size=3), st.integers(1, 5), st.integers(0, 99))
def test_the_best_path_is_the_best_of_all_paths(labels, frames, seed):
    scores = np.random.default_rng(seed).normal(size=(frames, 3))
    paths = [p for p in product(range(3), repeat=frames) if [symbol for symbol, _ in groupby(p) if symbol] == labels]
    states = best_path(scores, labels)
    if not paths:
        assert states is None
    else:
        symbols = [labels[state // 2] if state % 2 else 0 for state in states]
        assert scores[range(frames), symbols].sum() == pytest.approx(max(scores[range(frames), p].sum() for p in paths))


def test_the_quantised_model_spells_what_it_hears(say):
    assert emissions(say("Please close the valve.")).best_text(slice(None)) == "please close the valve"


def test_without_quantisation_the_graph_is_transformers_model(say, tmp_path, monkeypatch):
    def exact(graph, inputs, weights):
        return graph.Add(graph.MatMul(inputs, weights["weight"].T), weights["bias"])

    monkeypatch.setenv("CSLT_CACHE", str(tmp_path))
    monkeypatch.setattr("cslt.checkpoints.wav2vec2._linear", exact)
    samples = say("Please close the valve.")
    with torch.no_grad():
        standard = torch.tensor((samples - samples.mean()) / samples.std())[None]
        theirs = Wav2Vec2ForCTC.from_pretrained(MODEL)(standard).logits[0].softmax(-1).numpy()
    np.testing.assert_allclose(np.exp(emissions(samples).scores), theirs, atol=0.005)
