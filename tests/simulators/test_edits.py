from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt.phonetics.phones import NUMBERS, decode
from simulators.confusions import ConfusionMatrix
from simulators.edits import Edit, Sentence, apply, canonical, observe
from simulators.methods.lexical import n_best_edit_sets
from simulators.metrics import recall

words = st.lists(st.sampled_from(["cat", "dog", "bird"]), max_size=6).map(tuple)
spans = st.tuples(st.integers(0, 6), st.integers(0, 2))


@given(words, words)
def test_a_sentences_edits_lead_to_what_was_heard(said, heard):
    edits = Sentence.of(" ".join(said)).edits_to(" ".join(heard))
    assert apply(said, edits) == " ".join(heard)


@given(words, spans, words)
def test_the_canonical_edit_has_the_same_result(said, span, heard):
    edit = Edit(min(span[0], len(said)), min(sum(span), len(said)), heard)
    assert apply(said, [canonical(said, edit)]) == apply(said, [edit])


def test_spelling_fillers_and_tags_are_no_errors():
    assert Sentence.of("Uh, fifty <cough> colours, we're told.").edits_to("50 colors we are sold") == [
        Edit(3, 4, ("sold",))
    ]


@given(st.dictionaries(spans, st.floats(-5, 2), max_size=7))
def test_the_likeliest_sets_are_those_that_brute_force_finds(odds):
    weighed = {Edit(start, start + size, ("x",)): value for (start, size), value in sorted(odds.items())}
    subsets = (subset for size in range(len(weighed) + 1) for subset in combinations(weighed, size))
    allowed = [subset for subset in subsets if all(one.stop < other.start for one, other in pairwise(subset))]
    expected = sorted((sum(map(weighed.get, subset)) for subset in allowed), reverse=True)[:10]
    found = n_best_edit_sets(weighed.items(), 10)
    assert [total for total, _ in found] == pytest.approx(expected)
    assert all(
        tuple(edits) in allowed and total == pytest.approx(sum(map(weighed.get, edits))) for total, edits in found
    )


def test_in_the_matrix_a_phone_becomes_none_one_or_several():
    matrix = ConfusionMatrix.of(observe([("sand", "sand"), ("sand", "stand"), ("sand", "hand"), ("cats", "cat")]))
    outcomes, shares = matrix.rows[NUMBERS["S"]]
    assert dict(zip(map(decode, outcomes), shares, strict=True)) == {"S": 0.25, "S T": 0.25, "HH": 0.25, "": 0.25}


def test_recall_counts_the_papers_example():
    said = "do you take any other medications except for the tylenol for pain"
    heard = "you take any other medicine cations except for the tylenol for pain"
    too_wide = said.replace("other medications", "udder medicine cations")
    figures = recall([(said, heard), (said, said)], [[said.removeprefix("do "), too_wide], [said]])
    assert {name: figure.value for name, figure in figures.items()} == pytest.approx(
        {"chunk_recall": 1 / 2, "utterance_recall": 1 / 2, "chunks_per_guess": 2 / 3}
    )
