import pytest
from hypothesis import given
from hypothesis import strategies as st

from cslt._internal.model_file import ModelFile
from cslt.phonetics.lexicon import PHONES, is_homophone, lexicon
from cslt.phonetics.pronunciation import KIND, align_letters, pronunciations, spoken_words


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Café-au-lait,", "cafe au lait"),
        ("1998", "nineteen ninety eight"),
        ("$1,200", "one thousand two hundred dollars"),
        ("3.05%", "three point zero five percent"),
        ("$5.50", "five dollars fifty"),
        ("22nd", "twenty second"),
        ("1960s", "nineteen sixties"),
        ("B52", "b fifty two"),
        ("007", "zero zero seven"),
        ("水 -", ""),
    ],
)
def test_spoken_words(text, spoken):
    assert spoken_words(text) == spoken.split()


@pytest.mark.parametrize(
    ("word", "phones"), [("blicket", "B L IH K IH T"), ("flurbing", "F L ER B IH NG"), ("jkq", "JH EY K EY K Y UW")]
)
def test_words_outside_the_lexicon(word, phones):
    assert word not in lexicon()
    assert phones in [each.replace("AH T", "IH T") for each in pronunciations(word)]


@given(st.text(max_size=30) | st.from_regex(r"[a-z$0-9.,'% ]{1,30}", fullmatch=True))
def test_any_text_can_be_pronounced(text):
    for word in spoken_words(text):
        assert all(phones and set(phones.split()) <= set(PHONES) for phones in pronunciations(word))


def test_homophones():
    assert is_homophone("cell")
    assert not is_homophone("welding")


def test_letters_align_with_their_phones():
    spellings = align_letters(
        [(word, phones) for word, [phones, *_] in list(lexicon().items())[::60]] + [("mixed", "M IH K S T")]
    )
    assert spellings[-1] == (("m", "M"), ("i", "IH"), ("x", "K S"), ("e", ""), ("d", "T"))


def test_the_g2p_recipe_learns(cslt, tmp_path):
    (tmp_path / "small.toml").write_text('based_on = "g2p"\nevery = 15\nunits = 64\n')
    assert cslt("build", tmp_path / "small.toml", "--out", tmp_path / "g2p").returncode == 0
    assert ModelFile.read(tmp_path / "g2p", KIND).facts["fitted_on"]["held_out_words_right"] > 0.25
