import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt import Word
from cslt.text.timing import stretches, times_of

TIME = st.none() | st.floats(0, 100)


def test_words_without_times_share_their_gap():
    words = [Word("a"), Word("b", 1, 2), Word("c"), Word("d"), Word("e", 4, 5)]
    assert times_of(words) == [(pytest.approx(0.6), 1), (1, 2), (2, 3), (3, 4), (4, 5)]


@given(st.lists(st.builds(Word, st.sampled_from(["so", "yes."]), TIME, TIME), max_size=30))
def test_every_word_is_in_one_stretch_whatever_its_times(words):
    found = list(stretches(words, times_of(words), longest=10))
    assert all(found)
    assert [position for stretch in found for position in stretch] == list(range(len(words)))
