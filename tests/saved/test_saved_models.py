"""Small models as each format saved them. They are never made again: a new format gets a new folder.

To stay small, the simulator has no attention model.
"""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from cslt import InputError, Word
from cslt._internal import model_file
from detectors import Detector
from detectors.model import FORMAT
from prosody import BoundaryModel
from prosody.features import EXTENDED
from simulators import Simulator

HERE = Path(__file__).parent
MODELS = sorted(path for path in HERE.glob("format-*/*") if path.name != "expected.json")
WORDS = [Word("we", 0.0, 0.2, 0.98), Word("sold", 0.2, 0.5, 0.4), Word("the", 0.5, 0.6, 0.9), Word("pope", 0.6, 1, 0.8)]


def load(path):
    kind = Detector if path.suffix == ".onnx" else Simulator if path.stem == "simulator" else BoundaryModel
    return kind.load(path)


def use(model):
    if isinstance(model, Detector):
        [flags] = model.flag_many([WORDS])
        return [model.threshold, flags.p_error, *(word.p_error for word in flags.words), *flags.p_missing]
    if isinstance(model, Simulator):
        text = "Tom found the flange in a wooden boat."
        return [*model.hypotheses(text, 4), model.noise(text, 0.4, seed=1)]
    return model.log_odds(np.outer([-3, 0, 1, np.nan], np.ones(len(EXTENDED)))).tolist()


def name_of(path):
    return f"{path.parent.name}/{path.name}"


def test_the_current_formats_have_their_folder():
    assert (HERE / f"format-{FORMAT}/trees.onnx").exists()
    assert (HERE / f"format-{model_file.FORMAT}/simulator.safetensors").exists()


@pytest.mark.parametrize("path", MODELS, ids=name_of)
def test_it_opens_and_says_what_it_said(path):
    expected = json.loads(path.with_name("expected.json").read_bytes())[path.name]
    assert use(load(path)) == pytest.approx(expected, abs=1e-4)


def test_a_simulator_is_saved_again_whole(tmp_path):
    Simulator.load(original := HERE / f"format-{model_file.FORMAT}/simulator.safetensors").save(tmp_path / "again")
    one, other = (model_file.ModelFile.read(path, "simulator") for path in (original, tmp_path / "again"))
    assert one.facts == other.facts
    np.testing.assert_equal(one.arrays, other.arrays)


@pytest.mark.parametrize("path", MODELS, ids=name_of)
def test_any_damage_is_refused_by_name(path, tmp_path):
    whole, chance = path.read_bytes(), random.Random(0)
    for place in (0, len(whole) - 1, *chance.sample(range(len(whole)), 40)):
        flipped = bytes([whole[place] ^ 1 << chance.randrange(8)])
        for damaged in (whole[:place], whole[:place] + flipped + whole[place + 1 :]):
            (tmp_path / path.name).write_bytes(damaged)
            with pytest.raises(InputError, match=path.name):
                load(tmp_path / path.name)


@pytest.mark.parametrize("path", MODELS, ids=name_of)
def test_a_newer_format_asks_for_an_upgrade(path, tmp_path):
    newer = path.read_bytes().replace(b'"format": 1', b'"format": 9').replace(b'"format\\": 1', b'"format\\": 9')
    (tmp_path / path.name).write_bytes(newer)
    with pytest.raises(InputError, match=f"{path.name}: it is in format 9, .* upgrade cslt"):
        load(tmp_path / path.name)
