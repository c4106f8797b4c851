import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt.languages.english import LONGEST_SENTENCE, sentences
from cslt.text.tokens import longest_repeat


@pytest.mark.parametrize(
    "text",
    [
        "Use plan B.|Do not go to St. Louis with the U.S. Army.",
        "It is cracked.|Can you weld it?|Yes!",
        "Dr. J. Smith lives in the U.S. and pays $3.50.|So do I.|Really.",
        'He left the U.S.|She said "stop."|Then silence',
    ],
)
def test_where_sentences_end(text):
    words = text.replace("|", " ").split()
    assert [" ".join(words[i] for i in sentence) for sentence in sentences(words)] == text.split("|")


def test_a_long_sentence_is_cut_at_a_comma():
    assert list(sentences(["word"] * 24 + ["pause,"] + ["word"] * 30)) == [range(25), range(25, 55)]


@given(st.lists(st.sampled_from(["word"] * 20 + ["and", "so,", "End.", "Mr.", "U.S."]), max_size=200))
def test_every_word_is_in_one_piece_of_bounded_length(words):
    pieces = list(sentences(words))
    assert [position for piece in pieces for position in piece] == list(range(len(words)))
    assert all(0 < len(piece) <= LONGEST_SENTENCE for piece in pieces)


@pytest.mark.parametrize(("items", "length"), [("", 0), ("abcab", 0), ("xaay", 1), ("ababab", 4), ("xabcabcy", 3)])
def test_longest_repeat(items, length):
    assert longest_repeat(items) == length
