"""Text as it would be compared by ear: no case, no punctuation."""

import re
import unicodedata
from collections.abc import Iterable

# Apostrophes stay inside a word, and separators inside a number: "don't", "$1,200.50", "7%".
TOKEN = re.compile(r"\$?(?:\d[.,](?=\d)|\w'(?=\w)|\w)+%?")


def tokenise(text: str) -> list[str]:
    return TOKEN.findall(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'"))


def tokenise_words(words: Iterable[str]) -> tuple[list[str], list[int]]:
    """The tokens of all the words, and for each token the position of its word."""
    owned = [(token, position) for position, word in enumerate(words) for token in tokenise(word)]
    return [token for token, _ in owned], [position for _, position in owned]
