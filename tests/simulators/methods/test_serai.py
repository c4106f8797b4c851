from collections import Counter
from functools import cache
from itertools import product
from math import exp, inf, log

import numpy as np
import pytest
import torch

from cslt.phonetics.phones import NUMBERS, as_array, encode, phones_of
from cslt.phonetics.pronunciation import pronunciations
from cslt.text.ngrams import END, START, Trigram, count_grams
from simulators.confusions import ConfusionMatrix
from simulators.edits import observe
from simulators.methods import serai, transducers
from simulators.methods.phone_network import END_OF_SEQUENCE, WINDOW, Cue, PhoneNetwork, windows
from simulators.methods.transducers import DecodingGraph, sausage
from simulators.training.networks import Seq2Seq, smoothed_targets

VOCABULARY = {"a": 5, "cat": 1, "cats": 1, "at": 3, "sat": 1, "bat": 1, "sad": 2, "add": 1}
COUNTS = count_grams(map(str.split, ["a cat sat", "a sad cat sat at a bat", "cats add", "a cat"]))
MATRIX = ConfusionMatrix.of(
    observe(
        [("cat sat", "cat sat")] * 5 + [("cat", "bat"), ("sat", "sad"), ("cat", "at"), ("cat", "cats"), ("sat", "at")]
    )
)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CSLT_CACHE", str(tmp_path))


def brute_force(words):
    """The cost of every string of words, by way of every outcome of every phone."""
    probabilities, backoffs = Trigram.estimate(COUNTS, VOCABULARY)

    def spellings(phones):
        if not phones:
            yield ()
        for word in VOCABULARY:
            for way in map(encode, pronunciations(word)):
                yield from ((word, *rest) for rest in spellings(phones[len(way) :])) if phones.startswith(way) else ()

    @cache
    def likeliest(history, rest):
        """As in any transducer with empty back-off arcs, a path may back off though it need not."""
        gram = (*history, rest[0])
        direct = probabilities.get(gram, 0) * (likeliest(gram[-2:], rest[1:]) if rest[1:] else 1)
        return max(direct, backoffs.get(history, 1) * likeliest(history[1:], rest)) if history else direct

    costs = {}
    for ways in product(*map(pronunciations, words)):
        for choice in product(*(zip(*MATRIX.rows[phone], strict=True) for phone in encode(" ".join(ways)))):
            for heard in spellings(b"".join(outcome for outcome, _ in choice)):
                cost = -sum(log(share) for _, share in choice) - log(likeliest((START,), (*heard, END)))
                costs[" ".join(heard)] = min(cost, costs.get(" ".join(heard), inf))
    return costs


@pytest.mark.parametrize("text", ["a cat sat", "cats sat at", "sad cat"])
def test_the_transducers_n_best_equal_a_brute_force_search(text):
    expected = brute_force(text.split())
    found = serai.compose(text.split(), MATRIX, DecodingGraph(VOCABULARY, COUNTS, beam=inf), 12)
    assert [cost for cost, _ in found] == pytest.approx(sorted(expected.values())[:12], abs=1e-3)
    assert {text: cost for cost, text in found} == pytest.approx({text: expected[text] for _, text in found}, abs=1e-3)


def test_the_graph_is_built_once(monkeypatch):
    DecodingGraph(VOCABULARY, COUNTS)
    monkeypatch.setattr(transducers, "lexicon", None)
    ending_twice = sausage([[(phones_of("cat"), 0)], *[[(bytes([END_OF_SEQUENCE]), 0)]] * 2])
    assert [text for _, text in DecodingGraph(VOCABULARY, COUNTS).decode(ending_twice, 5)] == ["cat"]
    with pytest.raises(TypeError):
        DecodingGraph(VOCABULARY | {"dog": 1}, COUNTS)


def test_two_alternatives_are_drawn_without_replacement_and_take_the_two_best_weights():
    slots = serai.alternatives(([b"a", b"b", b"c"], np.array([0.6, 0.3, 0.1])), 5000, np.random.default_rng(0))
    assert {tuple(round(exp(-cost), 3) for _, cost in slot) for slot in slots} == {(0.667, 0.333)}
    drawn = Counter(first + second for (first, _), (second, _) in slots)
    expected = {b"ab": 0.45, b"ac": 0.15, b"ba": 0.257, b"bc": 0.043, b"ca": 0.067, b"cb": 0.033}
    assert {pair: count / 5000 for pair, count in drawn.items()} == pytest.approx(expected, abs=0.02)


def test_a_step_keeps_three_phones_softened_by_the_temperature():
    logits = np.full((3, END_OF_SEQUENCE + 1), -50.0)
    logits[0, [1, 2, 3, 4]], logits[1, END_OF_SEQUENCE] = [10, 0, -10, -20], 0
    first, last = serai.to_slots(logits, None)
    assert {label[0]: exp(-cost) for label, cost in first} == pytest.approx({1: 0.665, 2: 0.245, 3: 0.090}, abs=0.001)
    assert last[0][0] == bytes([END_OF_SEQUENCE])


def test_a_fifth_of_each_target_is_spread_by_the_matrix():
    row, (outcomes, shares) = smoothed_targets(MATRIX)[NUMBERS["K"]], MATRIX.rows[NUMBERS["K"]]
    single = {outcome[0]: share for outcome, share in zip(outcomes, shares, strict=True) if len(outcome) == 1}
    assert row[NUMBERS["B"]] == pytest.approx(0.2 * single[NUMBERS["B"]] / sum(single.values()), rel=0.01)
    assert row.sum() == pytest.approx(1)


def test_windows_end_at_words_and_cover_every_phone():
    assert list(windows([b"x" * 20, b"x" * 10, b"", b"x" * 5, b"x" * (WINDOW + 1)])) == [
        slice(0, 20), slice(20, 35), slice(35, 35 + WINDOW), slice(35 + WINDOW, 36 + WINDOW)
    ]  # fmt: skip


def test_onnxruntime_agrees_with_pytorch_and_the_network_obeys_its_cues(simulator):
    weights, phones = simulator.model.phone_network, as_array(phones_of("the old captain"))
    cues = np.zeros((2, len(phones)), np.int64)
    cues[1, 4] = Cue.DELETION
    logits = np.stack(list(PhoneNetwork(weights).steps(phones, cues)), axis=1)
    heard = logits.argmax(axis=2)
    assert heard[0].tolist() == [*phones, END_OF_SEQUENCE]
    assert heard[1, : len(phones)].tolist() == [*np.delete(phones, 4), END_OF_SEQUENCE]

    model = Seq2Seq()
    model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    inputs = (np.tile(phones, (2, 1)), cues, np.pad(heard[:, :-1], ((0, 0), (1, 0))))
    expected = model(*(torch.tensor(each).long() for each in inputs)).detach().numpy()
    assert logits[..., 1:] == pytest.approx(expected[..., 1:], abs=1e-3)
