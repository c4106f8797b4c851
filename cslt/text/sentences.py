"""Divide words into the pieces that a translator can take whole."""

import re
from collections.abc import Iterator, Sequence

LONGEST_SENTENCE = 40  # words; past this, small translators begin to leave clauses out

ENDING = re.compile(r"[.?!\u2026][\"'\u201d\u2019)\]]*$")
TITLE_OR_INITIAL = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|Rev|St|Mt|Lt|Col|Gen|Capt|Sgt|vs|e\.g|i\.e|[A-HJ-Z])\.")
DOTTED_LETTERS = re.compile(r"(?:[A-Za-z]\.){2,}|etc\.")
CONJUNCTIONS = frozenset({"and", "because", "but", "so", "when", "which", "while"})


def sentences(words: Sequence[str]) -> Iterator[range]:
    """Positions of each sentence's words. Every word is in exactly one."""
    start = 0
    for stop in range(1, len(words) + 1):
        if stop == len(words) or _ends_sentence(words[stop - 1], words[stop]):
            yield from _clauses(words, range(start, stop))
            start = stop


def _ends_sentence(word: str, following: str) -> bool:
    if not ENDING.search(word) or TITLE_OR_INITIAL.fullmatch(word):
        return False
    return following[0].isupper() if DOTTED_LETTERS.fullmatch(word) else True


def _clauses(words: Sequence[str], sentence: range) -> Iterator[range]:
    def cut_before(position: int) -> tuple[bool, bool, int]:
        return words[position - 1].endswith((",", ";", ":")), words[position] in CONJUNCTIONS, position

    while len(sentence) > LONGEST_SENTENCE:
        latest = min(LONGEST_SENTENCE, len(sentence) - 5)
        cut = max(sentence[LONGEST_SENTENCE // 4 : latest + 1], key=cut_before)
        yield range(sentence.start, cut)
        sentence = range(cut, sentence.stop)
    yield sentence
