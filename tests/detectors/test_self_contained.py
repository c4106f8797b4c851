"""The exported file, as a program without cslt meets it."""

import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt import Word
from detectors import Detector, runtime


@pytest.fixture(scope="module")
def exported(cslt, tmp_path_factory):
    path = tmp_path_factory.mktemp("deploy") / "detector.onnx"
    assert cslt("export", "--out", path).returncode == 0
    return path


@pytest.fixture(scope="module")
def run(exported):
    session = onnxruntime.InferenceSession(exported)

    def run(words, lengths=None, confidence=0.8):
        words = np.array(words, object)
        start = np.float32(0.3) * np.indices(words.shape, np.float32)[1]
        inputs = {"words": words, "confidence": np.full(words.shape, confidence, np.float32), "start": start}
        lengths = np.array(lengths or [words.shape[1]] * len(words), np.int64)
        return session.run(None, inputs | {"end": start + np.float32(0.25), "lengths": lengths})

    return run


def test_the_file_is_small_and_standard_and_describes_itself(exported):
    onnx.checker.check_model(model := onnx.load(exported), full_check=True)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert exported.stat().st_size < 10_000_000
    assert {opset.domain: opset.version for opset in model.opset_import} == {"": 20, "ai.onnx.ml": 3}
    assert json.loads(metadata["inputs"]).keys() == {each.name for each in model.graph.input}
    assert float(metadata["threshold"]) == Detector.load("general").threshold


@pytest.mark.parametrize(
    "written", [" Weld,", "WELD", '"weld?!"', "(weld)", "...weld", "\u2018weld\u2019", "'weld'", "weld--", "weld\n"]
)
def test_case_and_punctuation_make_no_other_word(run, written):
    plain, other, unknown = (run([["the", word, "is", "cracked"]])[0] for word in ("weld", written, "wxld"))
    assert (plain == other).all()
    assert (plain != unknown).any()


def test_either_apostrophe_is_part_of_its_word(run):
    straight, curly, bare = (run([[word, "go"]])[0] for word in ("we'll", "We\u2019ll", "we"))
    assert (straight == curly).all()
    assert (straight != bare).any()


@given(st.lists(st.sampled_from(["the", "weld", "is", "", "50"]) | st.text(max_size=5), max_size=30))
def test_an_utterance_scores_the_same_alone_and_in_a_padded_batch(run, words):
    batch = run([[*words, *["of"] * (40 - len(words))], ["so"] * 40], [len(words), 40])
    for alone, padded in zip(run([words]), batch, strict=True):
        assert np.isfinite(alone).all()
        np.testing.assert_allclose(np.ravel(padded[0])[: alone.size], np.ravel(alone), atol=1e-5)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (2, 0)])
def test_an_empty_input_gives_empty_outputs(run, shape):
    batch, words = shape
    assert [each.shape for each in run(np.full(shape, "a"))] == [shape, shape, (batch, words + 1), (batch,)]


def test_late_words_of_a_very_long_input_score_as_early_ones(run):
    [p_error], *others = run([["the", "weld", "is", "cracked"] * 25_000])
    assert all(np.isfinite(each).all() for each in others)
    np.testing.assert_allclose(p_error[12_000:12_004], p_error[100:104], atol=1e-5)


def test_ones_are_placeholders_unless_the_recogniser_has_shown_doubt():
    detector = Detector.load("general")
    sure, zero, bare, doubtful = ([Word(text, confidence=p) for text in ("the", "weld")] for p in (1, 0, None, 0.5))
    among_doubts = [flags.p_error for flags in detector.flag_many([sure, zero, bare, doubtful])]
    assert detector.flag(sure).p_error == detector.flag(bare).p_error
    assert among_doubts[0] < among_doubts[1] == among_doubts[2]


@pytest.fixture(scope="module")
def python_alone(exported):
    subprocess.run([sys.executable, "-m", "venv", folder := exported.parent / "venv"], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "onnxruntime", "numpy"], check=True)
    return [folder / "bin/python", "-I"]


@pytest.fixture(scope="module")
def node(exported, program):
    subprocess.run([program("npm"), "install", "--silent", "--prefix", exported.parent, "onnxruntime-web"], check=True)
    return [program("node")]


@pytest.mark.parametrize(("runner", "name"), [("python_alone", "flag.py"), ("node", "flag.mjs")])
def test_the_examples_give_the_numbers_of_cslt_flag(request, cslt, root, exported, runner, name):
    utterance = root / "examples/deploy/utterance.json"
    script = shutil.copy(utterance.with_name(name), exported.parent)
    output = subprocess.check_output([*request.getfixturevalue(runner), script, exported, utterance], text=True)
    expected = [word["p_error"] for word in json.loads(cslt("flag", utterance, "--json").stdout)["words"]]
    assert [float(line.split()[0]) for line in output.splitlines()] == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("length", [1500, 1501, 1730])
def test_windows_give_the_numbers_of_the_whole(monkeypatch, length):
    random = np.random.default_rng(length)
    texts = random.choice(["the", "weld", "is", "cracked", "a", "while"], length)
    utterances = [words := list(map(Word, texts, *np.sort(random.random((3, length)), axis=0).tolist())), words[:9]]
    detector = Detector.load("general")
    wholes = list(detector.flag_many(utterances))
    monkeypatch.setattr(runtime, "WINDOW", 500)
    for whole, windowed in zip(wholes, detector.flag_many(utterances), strict=True):
        assert [w.p_error for w in windowed.words] == pytest.approx([w.p_error for w in whole.words], abs=1e-5)
        assert windowed.p_missing == pytest.approx(whole.p_missing, abs=1e-5)
        assert windowed.p_error == pytest.approx(whole.p_error, abs=1e-3)
