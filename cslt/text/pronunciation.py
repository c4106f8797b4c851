"""How any token is pronounced: from the lexicon, as a number, or by its spelling."""

import unicodedata
from functools import lru_cache

from cslt.text.g2p import LETTERS, shipped_g2p
from cslt.text.lexicon import Pronunciation, lexicon
from cslt.text.numbers import say_numbers
from cslt.text.tokens import tokenise


def spoken_words(text: str) -> list[str]:
    """Lower-case words in plain letters, with numbers written out. Words in other scripts are dropped."""
    words = (word for token in tokenise(text) for word in say_numbers(token))
    plain = ("".join(letter for letter in unicodedata.normalize("NFKD", word) if letter in LETTERS) for word in words)
    return [word for word in plain if word.strip("'")]


@lru_cache(maxsize=50_000)
def pronunciations(word: str) -> tuple[Pronunciation, ...]:
    """For one of `spoken_words`. An unknown word may also be initials, so a short one can be spelled out."""
    if known := lexicon().get(word):
        return known
    spelled = " ".join(lexicon()[letter][-1] for letter in word.replace("'", ""))
    guessed = shipped_g2p().pronounce(word)
    return (guessed, spelled) if guessed and len(word) <= 6 and guessed != spelled else (guessed or spelled,)
