"""Real fairseq trains a tiny translator, which is then fine-tuned on what `cslt noise` wrote."""

import os
import pickle
import shutil
import sys
from itertools import product

import pytest

from cslt import InputError, Pipeline
from cslt.training.fairseq_environment import find_python

NOUNS = {"house": "Haus", "water": "Wasser", "book": "Buch", "boat": "Boot"}
ADJECTIVES = {"old": "alt", "cold": "kalt", "small": "klein", "red": "rot"}
PAIRS = [(f"The {n} is {a}.", f"Das {NOUNS[n]} ist {ADJECTIVES[a]}.") for n, a in product(NOUNS, ADJECTIVES)]
TINY = """
to = "de"
updates = 150
subwords = 90
train = [{ source = "train.en", target = "train.de" }]
[fairseq]
encoder-layers = 1
decoder-layers = 1
encoder-embed-dim = 32
encoder-ffn-embed-dim = 64
encoder-attention-heads = 2
decoder-attention-heads = 2
dropout = 0.0
lr = 0.01
warmup-updates = 20
max-tokens = 200
"""
TUNING = """
to = "de"
updates = 100
train = [{ source = "noisy.en", target = "noisy.de" }]
start = { checkpoint = "%s/checkpoint.pt" }
fairseq = { lr = 0.003, warmup-updates = 10, max-tokens = 200 }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fairseq")


@pytest.fixture(scope="module")
def train(cslt, folder, missing):
    try:
        environment = os.environ | {
            "CSLT_FAIRSEQ": str(find_python().parent.parent),
            "CSLT_CACHE": str(folder / "cache"),
        }
    except InputError:
        if os.environ.get("CSLT_FAIRSEQ"):
            raise
        missing("fairseq", f"{sys.executable} -m cslt setup-fairseq (which needs micromamba, mamba or conda)")

    def train(name, recipe):
        (folder / f"{name}.toml").write_text(recipe)
        return cslt("train-translator", f"{name}.toml", cwd=folder, env=environment | {"OMP_NUM_THREADS": "1"})

    for suffix, side in zip(("en", "de"), zip(*PAIRS * 40, strict=True), strict=True):
        (folder / f"train.{suffix}").write_text("\n".join(side))
    assert (result := train("tiny", TINY)).returncode == 0, result.stderr
    return train


def test_the_result_translates_in_the_loop_with_alignments(train, folder, say):
    turn = Pipeline("de", translator=folder / "tiny").translate((say("The water is cold."), 16_000))
    words = turn.segments[0].translation.words
    assert [word.text for word in words] == ["Das", "Wasser", "ist", "kalt."]
    assert all(word.sources for word in words)


def test_fine_tuning_starts_from_the_checkpoint(train, folder, cslt):
    cslt("noise", "train.en", "train.de", "--out", "noisy", "--style", "spoken", "--keep-clean", cwd=folder)
    assert (result := train("tuned", TUNING % "tiny")).returncode == 0, result.stderr
    translator = Pipeline("de", translator=folder / "tuned").translator
    assert " ".join(word.text for word in translator.translate_batch(["the boat is red"])[0]) == "Das Boot ist rot."
    assert (folder / "tuned/dict.en.txt").read_bytes() == (folder / "tiny/dict.en.txt").read_bytes()


def test_nothing_in_a_checkpoint_is_run(train, folder):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(folder / "ran"),)

    shutil.copytree(folder / "tiny", folder / "unsafe")
    (folder / "unsafe/checkpoint.pt").write_bytes(pickle.dumps(MakesAFolder(), protocol=2))
    result = train("refused", TUNING.replace("noisy", "train") % "unsafe")
    assert "unsafe/checkpoint.pt is not a fairseq checkpoint" in result.stderr
    assert not (folder / "ran").exists()
    assert not (folder / "refused").exists()


def test_a_trained_translator_is_never_overwritten(train):
    assert "tiny: it already exists" in train("tiny", TINY).stderr
