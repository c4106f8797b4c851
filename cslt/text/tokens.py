"""Normalised tokens, without case or punctuation, for comparing transcripts."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

# Apostrophes stay inside a word, and separators inside a number: "don't", "$1,200.50", "7%".
TOKEN = re.compile(r"\$?(?:\d[.,](?=\d)|\w'(?=\w)|\w)+%?")
TAG = re.compile(r"<[^<>]*>|\[[^][]*]")  # a transcriber's <noise> or [inaudible]
PUNCTUATION = '.,?!:;"()\u201c\u201d\u2026'
FILLERS = frozenset({"ah", "er", "erm", "hm", "hmm", "mhm", "mm", "uh", "uhm", "um"})


def tokenise(text: str) -> list[str]:
    return TOKEN.findall(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'"))


def plain(text: str) -> str:
    return " ".join(tokenise(text))


def run_together(text: str) -> str:
    """One token, even for "check-in"."""
    return "".join(tokenise(text))


def without_punctuation(text: str) -> str:
    """At its ends. Case is kept."""
    return text.strip(PUNCTUATION) or text


def tokenise_transcript(text: str) -> list[str]:
    """The tokens that count in scoring: no tags, and no fillers."""
    return [token for token in tokenise(TAG.sub(" ", text)) if token not in FILLERS]


def tokenise_words(words: Iterable[str]) -> tuple[list[str], list[int]]:
    """The tokens of all the words, and for each token the position of its word."""
    owned = [(token, position) for position, word in enumerate(words) for token in tokenise(word)]
    return [token for token, _ in owned], [position for _, position in owned]


def longest_repeat(items: Sequence[Hashable]) -> int:
    """The longest run of items that repeats the phrase just before it: 4 for "a b a b a b"."""
    longest = 0
    for period in range(1, len(items) // 2 + 1):
        run = 0
        for earlier, later in zip(items, items[period:], strict=False):
            run = run + 1 if earlier == later else 0
            if run >= period:
                longest = max(longest, run)
    return longest
