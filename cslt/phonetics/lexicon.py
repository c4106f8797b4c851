"""English words: CMUdict's American pronunciations, as pocketsphinx ships them, and wordfreq's frequencies."""

from collections import Counter
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from pocketsphinx import get_model_path
from wordfreq import get_frequency_dict, zipf_frequency

from cslt.text.tokens import FILLERS

Pronunciation: TypeAlias = str  # phones with spaces between: "W EH L D"

PHONES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY", "JH", "K",
    "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip


@cache
def lexicon() -> dict[str, tuple[Pronunciation, ...]]:
    entries: dict[str, tuple[Pronunciation, ...]] = {}
    for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text("utf-8").splitlines():
        entry, _, phones = line.partition(" ")
        if entry.endswith(")"):
            entries[without_variant(entry)] += (phones,)
        else:
            entries[entry] = (phones,)
    return entries


def without_variant(entry: str) -> str:
    """A word's second pronunciation is listed as "word(2)"."""
    return entry.partition("(")[0]


def with_variant(word: str, index: int) -> str:
    return f"{word}({index + 1})" if index else word


def is_homophone(word: str) -> bool:
    return any(_words_pronounced()[phones] > 1 for phones in lexicon().get(word, ()))


@cache
def _words_pronounced() -> Counter[Pronunciation]:
    return Counter(chain.from_iterable(lexicon().values()))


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
