import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from cslt.phonetics.forced_alignment import Phone
from cslt.values import Clip
from prosody import BoundaryModel, Contours, find_boundaries
from prosody.boundaries import is_true_boundary
from prosody.features import CHEN

SAID = "Are you using this speaker wire for welding?"


def test_contours_of_known_tones():
    time = np.arange(8000) / 16_000
    sound = np.r_[0.5 * np.sin(2 * np.pi * 200 * time), 0.05 * np.sin(2 * np.pi * 100 * time), 0 * time]
    contours = Contours.of(Clip(sound, start=10))
    high, low, silent = (contours.summarise(start, start + 0.3) for start in (10.1, 10.6, 11.1))
    assert (high[2], low[2]) == pytest.approx((12, 0), abs=0.1)  # semitones
    assert high[8] - low[8] == pytest.approx(20, abs=0.5)  # decibels
    assert (high[5], silent[5]) == pytest.approx((1, 0), abs=0.02)
    assert np.isnan(silent[:3]).all()


def test_a_very_short_sound_is_no_crash():
    assert np.isnan(Contours.of(Clip(np.zeros(10, np.float32))).summarise(0, 0.001)).all()


def test_the_papers_own_example(say):
    """The false boundary in the middle of "welding" is less likely than the true ones."""
    boundaries = find_boundaries(Clip(say(SAID)), SAID.replace("welding", "a while being").split())
    posteriors = BoundaryModel.load().posteriors(boundaries)
    assert len(CHEN) == 13
    assert [boundary.after for boundary in boundaries] == list(range(9))
    assert posteriors[7:].min() < posteriors[:6].min()


def test_there_are_no_boundaries_without_two_aligned_words(say):
    assert find_boundaries(Clip(say("Yes.")), ["Yes", "-"]) == []
    assert find_boundaries(Clip(say("Yes.")), SAID.split() * 5) == []


@pytest.mark.parametrize(("time", "is_true"), [(0.96, False), (0.97, True), (1.1, True), (1.23, True), (1.24, False)])
def test_the_tolerance_around_a_true_boundary_and_its_pause(time, is_true):
    assert is_true_boundary(time, time, [(Phone("AA", 0, 1, 0),), (Phone("B", 1.2, 2, 0),)]) == is_true


@pytest.mark.parametrize("text", [None, 'The "café" is old.'])
def test_praat_opens_the_textgrid(cslt, say, save_audio, tmp_path, text):
    audio = save_audio(tmp_path / "a.wav", say("The cafe is old." if text else "The house is old."))
    result = cslt("boundaries", audio, "--out", tmp_path / "a.TextGrid", *(["--text", text] if text else []))
    assert (result.returncode, result.stderr) == (0, "")
    grid = parselmouth.read(str(tmp_path / "a.TextGrid"))
    labels = [call(grid, "Get label of interval", 1, n + 1) for n in range(call(grid, "Get number of intervals", 1))]
    assert " ".join(filter(None, labels)) == (text or "The house is old.")
    assert [0 < float(call(grid, "Get label of point", 3, n)) <= 1 for n in (1, 2, 3)] == [True] * 3
    assert grid.xmax == pytest.approx(parselmouth.Sound(str(audio)).duration)
