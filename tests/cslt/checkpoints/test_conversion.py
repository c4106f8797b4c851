"""Converted models against Transformers, which runs the original weights."""

import os
import shutil

import numpy as np
import pytest
import torch
import transformers

from cslt import InputError, Pipeline, Segment, Word
from cslt._internal.executor import Cores
from cslt.checkpoints import conversion, model_folder
from cslt.checkpoints.reading import read_torch_file
from cslt.translators import load_translator
from detectors.evidence.analysis import Analysis, Steps
from detectors.evidence.rescoring import Gpt2


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CSLT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/models"


def assert_scores_as_transformers(translator, model, tokeniser, prefix, sentence):
    [words] = translator.translate_batch([sentence])
    batch = tokeniser(prefix + sentence, text_target=" ".join(word.text for word in words), return_tensors="pt")
    with torch.no_grad():
        expected = model(**batch).logits[0].softmax(-1).gather(1, batch["labels"].T)[:-1, 0]
    errors = np.abs([p for word in words for p in word.token_probabilities] - expected.numpy())
    assert errors.max() < 0.1  # int8 against float
    assert errors.mean() < 0.04


def test_t5_scores_as_transformers_does(pipeline):
    name = "google-t5/t5-small"
    model, tokeniser = (
        transformers.AutoModelForSeq2SeqLM.from_pretrained(name),
        transformers.AutoTokenizer.from_pretrained(name),
    )
    sentence = "The inspector found a small crack near the top of the tank."
    assert_scores_as_transformers(pipeline.translator, model, tokeniser, "translate English to German: ", sentence)


@pytest.mark.usefixtures("empty_cache")
def test_marian_scores_as_transformers_does(marian, arabic):
    folder, model, tokeniser = marian
    translator = load_translator(folder, "ar")
    for english, expected in arabic.items():
        assert " ".join(word.text for word in translator.translate_batch([english])[0]) == expected
        assert_scores_as_transformers(translator, model, tokeniser, ">>ara<< ", english)


def test_arabic_is_fetched_by_name_once_and_then_needs_no_hub(marian, empty_cache, say, monkeypatch):
    asked = []
    monkeypatch.setattr(conversion, "snapshot_download", lambda name, **_: asked.append(name) or marian[0])

    def translate():
        pipeline = Pipeline(to="ar", recogniser=lambda _: "The house is old. Where is the water?")
        return pipeline.translate((say("Yes."), 16_000)).translation

    assert translate() == "البيت قديم. أين الماء؟"
    assert set(asked) == {"Helsinki-NLP/opus-mt-en-ar"}
    asked.clear()
    assert translate() == "البيت قديم. أين الماء؟"
    assert not asked
    assert [path.name.rpartition("-")[0] for path in empty_cache.iterdir()] == ["Helsinki-NLP--opus-mt-en-ar"]


def test_a_changed_converter_converts_again(marian, empty_cache, monkeypatch):
    monkeypatch.setattr(conversion, "snapshot_download", lambda name, **_: marian[0])
    before = model_folder("tests/en-ar")
    monkeypatch.setattr("cslt.checkpoints.code_fingerprint", lambda module: "changed")
    assert {before, model_folder("tests/en-ar")} == set(empty_cache.iterdir()) != {before}


def test_a_folder_from_ctranslate2s_own_converter(marian, tmp_path):
    from ctranslate2.converters import TransformersConverter

    _, model, tokeniser = marian
    for part in (model, tokeniser):
        part.save_pretrained(tmp_path / "saved")
    TransformersConverter(str(tmp_path / "saved"), copy_files=["source.spm"]).convert(str(tmp_path / "ct2"))
    [words] = load_translator(tmp_path / "ct2", "ar").translate_batch(["The water is cold."])
    assert [word.text for word in words] == ["الماء", "بارد."]


@pytest.mark.parametrize("zipped", [True, False])
def test_torch_files_are_read_as_torch_reads_them(tmp_path, zipped):
    base = torch.arange(24.0).reshape(4, 6)
    tensors = {"whole": base, "view": base[1:, ::2].T, "half": base.half(), "brain": base.bfloat16()}
    torch.save(tensors, tmp_path / "w.bin", _use_new_zipfile_serialization=zipped)
    arrays = read_torch_file(tmp_path / "w.bin")
    assert {name: array.astype(float).tolist() for name, array in arrays.items()} == {
        n: t.tolist() for n, t in tensors.items()
    }


def test_code_in_a_checkpoint_is_refused_and_leaves_nothing_behind(marian, empty_cache, tmp_path):
    class Intruder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = shutil.copytree(marian[0], tmp_path / "bad")
    torch.save({"weight": Intruder()}, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"bad: cannot convert .*mkdir, which is not a tensor"):
        model_folder(folder)
    assert not (tmp_path / "ran").exists()
    assert not list(empty_cache.iterdir())


def test_the_wrong_kind_of_model_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="t5-small: not a kind of recogniser that cslt runs"):
        Pipeline(None, recogniser="google-t5/t5-small")
    with pytest.raises(InputError, match="neither a model's folder nor"):
        Pipeline(translator=tmp_path)


def test_gpt2_scores_each_word_as_transformers_does():
    words = ["The", "surgeon", "asked", "for", "a", "tourniquet."]
    tokeniser = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    original = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")

    def total(count):
        ids = torch.tensor([tokeniser.encode(tokeniser.bos_token + " ".join(words[:count]))])
        return -original(ids, labels=ids).loss.item() * (ids.shape[1] - 1)

    expected = np.diff([0, *map(total, range(1, len(words) + 1))])
    scores = Analysis(Segment(tuple(map(Word, words))), Steps(Cores(1)))[Gpt2]["word"]
    assert scores == pytest.approx(expected, abs=0.5)  # int8 against float
