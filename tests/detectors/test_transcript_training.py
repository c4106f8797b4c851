"""Training on a made-up recogniser, whose confidence knows of some errors and nothing of its habit."""

import json
from random import Random

import numpy as np
import pytest

from cslt import Word
from cslt.values import Transcript
from detectors import Detector
from detectors.training.utterances import JACKKNIFE_FOLDS, label_transcripts, with_jackknife_folds

SLOTS = [
    ["we", "they", "you"],
    ["sold", "found", "want", "need"],
    ["the", "a", "our"],
    ["old", "new", "red", "small"],
    ["valve", "pipe", "house", "boat", "wire"],
    ["today", "again", "now"],
]


def records(count, seed):
    random = Random(seed)
    for number in range(count):
        said = list(map(random.choice, SLOTS))
        words = []
        for index, word in enumerate(said):
            is_slip = random.random() < 0.04
            heard = random.choice(SLOTS[index]) if is_slip else "pope" if word == "pipe" else word
            words.append({"word": heard, "confidence": round(random.uniform(0.3 if is_slip else 0.7, 1), 2)})
        yield {"id": number, "speaker": number // 50, "reference": " ".join(said), "words": words}


@pytest.fixture(scope="module")
def trained(cslt, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    for name, seed in (("train.jsonl", 0), ("dev.jsonl", 1)):
        (folder / name).write_text("\n".join(map(json.dumps, records(600, seed))))
    return folder, cslt("train-detector", "train.jsonl", "--out", "own.onnx", cwd=folder)


def test_it_learns_the_habit_and_reports_its_gain(trained):
    folder, result = trained
    assert "fewer errors than the confidence does" in result.stdout
    assert "These data are few" in result.stdout
    flags = Detector.load(folder / "own.onnx").flag(
        Word(text, confidence=0.95) for text in ["we", "need", "the", "Pope."]
    )
    assert [word.flagged for word in flags.words] == [False, False, False, True]


def test_the_held_out_scores_foretell_those_on_new_data(cslt, trained):
    folder, _ = trained
    new = json.loads(cslt("evaluate", "detector", "dev.jsonl", "--detector", "own.onnx", "--json", cwd=folder).stdout)
    held_out = Detector.load(folder / "own.onnx").card.fitted_on["held_out"]
    assert new["p_error"]["nce"]["value"] == pytest.approx(held_out["p_error"]["nce"], abs=0.08)
    assert new["p_error"]["missed_ratio"]["high"] < 1


def test_too_few_data_are_refused_by_name(cslt, tmp_path):
    (tmp_path / "few.jsonl").write_text("\n".join(map(json.dumps, records(10, 0))))
    result = cslt("train-detector", "few.jsonl", "--out", "own.onnx", cwd=tmp_path)
    assert result.stderr.startswith("cslt: few.jsonl: too little data")
    assert (result.returncode, [path.name for path in tmp_path.iterdir()]) == (1, ["few.jsonl"])


def test_one_long_transcript_is_cut_without_changing_what_is_wrong():
    rows = list(records(200, 0))
    short = [
        Transcript(row["id"], tuple(Word(w["word"]) for w in row["words"]), None, row["reference"]) for row in rows
    ]
    whole = Transcript(
        "call", sum((each.words for each in short), ()), None, " ".join(row["reference"] for row in rows)
    )
    pieces = with_jackknife_folds(label_transcripts([whole]))
    assert {piece.fold for piece in pieces} == set(range(JACKKNIFE_FOLDS))
    assert np.hstack([piece.wrong for piece in pieces]).tolist() == [
        x for each in label_transcripts(short) for x in each.wrong
    ]
