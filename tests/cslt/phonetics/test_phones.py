from itertools import product
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from cslt.phonetics.phones import NOTHING, SYMBOLS, align_phones, decode, distances, encode, phones_of, phonetic_costs
from cslt.phonetics.pronunciation import pronunciations
from cslt.phonetics.sound_alikes import RARITY_WEIGHT, SoundAlikes

strings = st.lists(st.integers(1, 6), max_size=8).map(bytes)


@given(strings, strings)
def test_distance_agrees_with_rapidfuzz(said, heard):
    costs = 4 - 4 * np.eye(SYMBOLS, dtype=np.float32)
    costs[NOTHING], costs[:, NOTHING] = 2, 3
    assert distances([said], [heard], costs) == [Levenshtein.distance(said, heard, weights=(2, 3, 4))]


@given(strings.filter(bool), strings)
def test_an_alignment_shares_out_every_phone_heard(said, heard):
    outcomes = align_phones(said, heard)
    assert (len(outcomes), b"".join(outcomes)) == (len(said), heard)


@pytest.mark.parametrize(
    ("said", "heard", "outcomes"),
    [
        ("pats", "bad", ["B", "AE", "D", ""]),
        ("sand", "stand", ["S T", "AE", "N", "D"]),
        ("old", "gold", ["G OW", "L", "D"]),
    ],
)
def test_phones_align_with_those_most_like_them(said, heard, outcomes):
    assert list(map(decode, align_phones(phones_of(said), phones_of(heard)))) == outcomes


def test_sound_alikes_cross_word_boundaries_at_the_cost_that_brute_force_finds():
    vocabulary = dict.fromkeys(["i", "scream", "ice", "cream", "stream", "eyes", "dream", "screen"], 0.01)
    matches = SoundAlikes(vocabulary, phonetic_costs()).search(["ice", "cream"])
    found = {match.words: match.cost for match in matches if match[:2] == (0, 2) and len(match.words) == 2}

    def cost(words):
        ways = [b"".join(map(encode, way)) for way in product(*map(pronunciations, words))]
        return distances([phones_of("ice cream")] * len(ways), ways, phonetic_costs()).min() - 2 * RARITY_WEIGHT * log(
            0.01
        )

    assert found == pytest.approx({words: cost(words) for words in found})
    assert sorted(found.values()) == pytest.approx(sorted(map(cost, product(vocabulary, repeat=2)))[: len(found)])
    assert found["i", "scream"] == min(found.values())
