"""Recipes run for real, from synthetic speech to a detector and its figures."""

import json
import os
import re
from pkgutil import resolve_name

import pytest

from cslt import InputError
from cslt.app.cli.build import BUILDERS
from cslt.training.recipes import SHIPPED, DataFolders, Recipe
from detectors import Detector
from detectors.training.corpus import read_corpus
from detectors.training.recognition import fold_vocabulary, jackknife
from detectors.training.settings import CorpusSettings, DetectorSettings

TRAIN = [
    "Information is a necessity.",
    "The university is in California.",
    "It is an expensive television.",
    "Yesterday the government met.",
    "Put the newspaper in the basement.",
    "My grandmother understands it.",
    "A beautiful afternoon in September.",
    "Scientists discovered it in Australia.",
    "We had an interesting conversation.",
    "The passengers remember the accident.",
    "He is at the top of it.",
    "It is in the big red bag.",
]
HELD_OUT = [
    "The population of the community is up.",
    "Electricity is a bit of a challenge.",
    "He had an important examination in it.",
    "Professors get to the restaurant at ten.",
]
RECIPE = """
based_on = "chen2013"
recogniser = "openai/whisper-tiny.en"
evidence = ["confidence", "phones", "boundaries", "translation"]
corpora = [{ manifest = "speech.jsonl" }]
crf = { kind = "bins", bins = 4, context = 1, cutoff = 1, l2 = 1 }
boundaries = { rounds = 5 }
ablation.dev = { manifest = "held_out.jsonl" }
ablation.steps = { baseline = ["confidence", "phones"], more = ["boundaries", "translation"] }
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory, say, save_audio):
    """The references differ at every long word, so the recogniser seems to get just those wrong.

    The recipe has no evidence of spelling: its detector must learn this from the sound. The held-out sentences have
    other long words, and another voice.
    """
    folder = tmp_path_factory.mktemp("data")
    for name, texts, voice in ("speech", TRAIN, "ljspeech"), ("held_out", HELD_OUT, "john"):
        with (folder / f"{name}.jsonl").open("w") as manifest:
            for number, text in enumerate(texts):
                path = save_audio(folder / f"{name}{number}.wav", say(text, voice=f"en_US-{voice}-medium"))
                reference = re.sub(r"\w{8,}", "policeman", text)
                row = {"audio_filepath": path.name, "text": reference, "speaker": f"{voice}{number % 4}"}
                print(json.dumps(row), file=manifest)
    (folder / "small.toml").write_text(RECIPE)
    return folder


def test_train_detector_takes_recordings(cslt, data):
    result = cslt(
        "train-detector", "speech.jsonl", "--recogniser", "openai/whisper-tiny.en", "--out", "own.onnx", cwd=data
    )
    assert "errors than the confidence does" in result.stdout, result.stderr
    assert Detector.load(data / "own.onnx").card.recogniser == "openai/whisper-tiny.en"


def test_build_then_evaluate(cslt, data):
    built = cslt("build", "small.toml", ".", "--out", "mine.onnx", cwd=data)
    assert built.returncode == 0, built.stderr
    card = Detector.load(data / "mine.onnx").card
    assert card.recogniser == "openai/whisper-tiny.en"
    assert {"boundaries.from", "boundaries.left_duration", "translation.mean", "phones.fit_min"} < set(card.columns)

    result = cslt(
        "evaluate", "detector", "held_out.jsonl", "--detector", "mine.onnx", "--json", "--plot", "roc.png", cwd=data
    )
    figures = json.loads(result.stdout)
    assert figures["p_error"]["ap"]["low"] <= figures["p_error"]["ap"]["value"] <= figures["p_error"]["ap"]["high"]
    # About 0.83 and 0.43. Trained with the errors moved to random words, it gets under 0.4 and under 0.
    assert figures["p_error"]["ap"]["value"] > 0.6
    assert figures["p_error"]["nce"]["value"] > 0.2
    assert figures["boundaries"]["auc"]["value"] > 0.6  # about 0.79
    assert (data / "roc.png").read_bytes().startswith(b"\x89PNG")

    table = cslt("evaluate", "ablation", "small.toml", cwd=data).stdout
    assert [line.split()[0] for line in table.splitlines() if line[0] != " "] == [
        "confidence",
        "baseline",
        "more",
        "boundaries",
    ]


def test_jackknifing_hides_a_folds_singletons_from_the_recogniser(say, save_audio, tmp_path, monkeypatch):
    monkeypatch.setenv("CSLT_CACHE", os.fspath(tmp_path))
    texts = ["Please close the window.", "Please close the garden."]
    rows = [
        {"audio_filepath": str(save_audio(tmp_path / f"{n}.wav", say(text))), "text": text}
        for n, text in enumerate(texts)
    ]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    examples = jackknife(read_corpus(CorpusSettings(manifest="m.jsonl"), DataFolders([tmp_path])), 2, background=[])
    for example, singleton in zip(examples, ["window", "garden"], strict=True):
        heard = [word.text for word in example.words]
        assert heard[:3] == ["please", "close", "the"]
        assert singleton not in heard


def test_only_words_said_once_and_nowhere_else_are_singletons():
    vocabulary = fold_vocabulary(own=[["weld", "pipe", "pipe", "tank"]], others=[["tank"]])
    assert [word in vocabulary for word in ("weld", "pipe", "tank")] == [False, True, True]


@pytest.mark.parametrize(("name", "recipe"), [("default", "detector"), ("careful", "careful"), ("sphinx", "sphinx")])
def test_each_shipped_detector_was_made_by_its_recipe(name, recipe):
    recorded = DetectorSettings.model_validate(Detector.load(name).card.fitted_on["recipe"])
    assert recorded == Recipe.read(SHIPPED / f"{recipe}.toml").settings(DetectorSettings)


def test_a_mistake_in_a_recipe_is_named(tmp_path):
    (tmp_path / "r.toml").write_text('based_on = "detector"\nevidence = ["confidance"]\n')
    with pytest.raises(InputError, match=r"r\.toml: evidence\.0: .*'confidance' is none of"):
        Recipe.read(tmp_path / "r.toml").settings(DetectorSettings)


def test_every_shipped_recipe_has_its_builder():
    kinds = {Recipe.read(path).makes for path in SHIPPED.glob("*.toml")}
    assert kinds - {"translator", "robustness"} == BUILDERS.keys()  # those two have commands of their own
    assert all(callable(resolve_name(builder)) for builder in BUILDERS.values())
