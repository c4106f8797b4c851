import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt.text.alignment import differences, find_errors

words = st.lists(st.sampled_from(["weld", "pipe", "is", "cracked", "the", "tank"]), max_size=12)


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("the weld is cracked", "The weld, is CRACKED!"),
        ("fifty people", "50 people"),
        ("it cost four billion dollars", "It cost $4 billion."),
        ("a hundred and five percent", "105%"),
        ("the twenty second of may nineteen sixty nine", "the 22nd of May, 1969"),
        ("the front line", "the frontline"),
        ("g m e f three nine", "GMEF39"),
        ("okay mister smith", "OK, Mr. Smith"),
        ("i do not like the colour", "I don\u2019t like the color"),
        ("so <noise> um yes", "So, yes."),
    ],
)
def test_spelling_is_no_error(said, heard):
    errors = find_errors(said, heard.split())
    assert not any(errors.wrong)
    assert not any(errors.dropped)


@pytest.mark.parametrize(
    ("said", "heard", "wrong"),
    [
        ("wire for welding", "wire for a while being", "a while being"),
        ("fifty people", "15 people", "15"),
        ("in twenty twenty", "and 2020", "and"),
        ("he is not able", "he is notable", "notable"),
        ("a nice house", "an ice house", "an ice"),
        ("one five two", "1, 5, 3", "3"),
        ("one point five", "15", "15"),
        ("", "Thank you.", "Thank you."),
    ],
)
def test_only_the_wrong_words_are_marked(said, heard, wrong):
    labels = find_errors(said, heard.split()).wrong
    assert [word for word, is_wrong in zip(heard.split(), labels, strict=True) if is_wrong] == wrong.split()


def test_a_dropped_word_marks_its_gap():
    assert find_errors("do not cut", ["do", "cut"]) == ([False, False], [False, True, False])
    assert find_errors("please do cut it", ["do", "cut"]).dropped == [True, False, True]


def test_fillers_and_punctuation_are_not_judged():
    assert find_errors("yes", ["Um,", "yes", "-"]).wrong == [None, False, None]


@given(words, words)
def test_applying_the_differences_gives_what_was_heard(said, heard):
    patched = list(said)
    for in_said, in_heard in reversed(differences(said, heard)):
        patched[in_said.start : in_said.stop] = heard[in_heard.start : in_heard.stop]
    assert patched == heard


@given(words.filter(bool), words)
def test_no_fewer_words_match_than_jiwer_finds(said, heard):
    right = find_errors(" ".join(said), heard).wrong.count(False)
    assert right >= jiwer.process_words(" ".join(said), " ".join(heard)).hits
