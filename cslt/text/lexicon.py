"""CMUdict, as pocketsphinx ships it: American pronunciations without stress."""

from collections import Counter
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from pocketsphinx import get_model_path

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
