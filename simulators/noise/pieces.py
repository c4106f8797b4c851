"""A line as the pieces between its spaces, each a word in its punctuation or something to be left alone."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cslt.languages.numbers import say_numbers
from cslt.phonetics.pronunciation import spoken_words
from cslt.text.tokens import FILLERS, tokenise
from simulators.sentence import Words

# Tags and placeholders may hold spaces, and are never divided there.
BRACKETED = r"<[A-Za-z/!?%][^<>]*>|\{\{[^{}]*\}\}|\{[^{}]*\}|\[[^][]*\]"
PIECE = re.compile(rf"(?:^| )((?:{BRACKETED}|[^ ])*)")
OPENS_BRACKET = re.compile(r"[<{[]")
LETTERS = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f"
WORD = re.compile(
    "([\"'(\u2018\u201c\u201e\u00ab*-]*)"
    rf"((?:[{LETTERS}]+|\$?[0-9]+(?:[.,][0-9]+)*%?)(?:['\u2019-]?(?:[{LETTERS}]++|[0-9]++))*+)"
    "([\"')\u2019\u201d\u00bb*.,;:!?\u2026-]*)"
)
UNSPOKEN = re.compile(
    rf"{BRACKETED}|://|^\W*www\.|\w[@_\\]\w|^\W*[@#%/\\_]\w|\w\.[a-z]{{2,}}\b|\$[A-Za-z(]|%\(|&#?\w+;"
)
LARGE_SUM = re.compile(r"(?:thousand|[mb]illion|trillion)\W*")
LONGEST_PIECE = 200  # characters


class Piece(NamedTuple):
    opening: str
    word: str  # as written
    closing: str
    tokens: Words  # none, if it is not a word that could be misheard


def split(line: str) -> list[str]:
    """Joining them with spaces gives the line again."""
    if not OPENS_BRACKET.search(line):
        return line.split(" ")
    return PIECE.findall(f" {line}")[1:]


def parse(text: str) -> Piece:
    match = len(text) <= LONGEST_PIECE and WORD.fullmatch(text)
    if not match or FILLERS.issuperset(tokens := tuple(tokenise(match[2]))):
        return Piece("", text, "", ())
    return Piece(match[1], match[2], match[3], tokens)


def in_spoken_style(line: str) -> str:
    return " ".join(filter(None, as_spoken(split(line))))


def as_spoken(texts: Sequence[str]) -> list[str]:
    """Each piece in lower case without punctuation, and numbers in words. It may become several words, or none."""
    spoken = list(map(_spoken, texts))
    for index, text in enumerate(texts[:-1]):
        if text.startswith("$") and spoken[index].endswith(" dollars") and LARGE_SUM.fullmatch(texts[index + 1]):
            spoken[index : index + 2] = spoken[index].removesuffix(" dollars"), f"{spoken[index + 1]} dollars"
    return spoken


@lru_cache(maxsize=100_000)
def _spoken(text: str) -> str:
    if len(text) > LONGEST_PIECE or UNSPOKEN.search(text):
        return text
    if text == "&":
        return "and"
    return " ".join(
        word for token in tokenise(text) for word in (say_numbers(token) if spoken_words(token) else [token])
    )
