"""How common a word is in English."""

from functools import cache
from itertools import islice

from wordfreq import get_frequency_dict, zipf_frequency

from cslt.text.lexicon import lexicon
from cslt.text.tokens import FILLERS


def zipf(text: str) -> float:
    """The base-10 log of its count in a billion words: 7.7 for "the", 0 for a word never seen."""
    return zipf_frequency(text, "en")


def frequencies() -> dict[str, float]:
    return get_frequency_dict("en", "best")  # as `zipf_frequency` asks for it, so that it is read only once


@cache
def common_words(count: int) -> dict[str, float]:
    """The commonest words in the lexicon, each with its share of running text."""
    pronounced = lexicon()
    known = (
        (word, share)
        for word, share in frequencies().items()
        if word in pronounced and word.replace("'", "").isalpha() and word not in FILLERS
    )
    return dict(islice(known, count))
