import numpy as np
import pytest

from cslt.phonetics.forced_alignment import Aligner, shipped_norms
from cslt.values import Clip

align_words = Aligner().align


def test_words_are_found_where_they_were_put(say):
    first, second = say("The pipe."), say("Twenty two flurbings.")
    the, _, dash, number, unknown = align_words(
        Clip(np.r_[first, second], 100), ("The", "pipe", "-", "22", "flurbings")
    )
    assert the[0].start == pytest.approx(100.25, abs=0.12)
    assert number[0].start == pytest.approx(100.25 + len(first) / 16_000, abs=0.12)
    assert dash == ()
    assert [phone.name for phone in unknown[:3]] == ["F", "L", "ER"]


def test_the_wrong_word_fits_worse(say):
    def fit(word):
        return (
            shipped_norms()
            .z_scores(align_words(Clip(say("Close the valve now.")), ("close", "the", word, "now"))[2])[1]
            .mean()
        )

    assert fit("seat") < fit("valve") - 1


def test_one_clip_does_not_affect_the_next(say):
    def align():
        return align_words(Clip(say("The house is old.")), ("the", "house", "is", "old"))

    before = align()
    assert align_words(Clip(np.random.default_rng(0).normal(size=4000)), ("impossible",) * 20) is None
    assert align() == before
