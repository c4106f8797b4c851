"""Divide words into the pieces that a translator can take whole."""

import re
from collections.abc import Iterator, Sequence

from cslt.values import Word

LONGEST_SENTENCE = 40  # words; past this, small translators begin to leave clauses out

ENDING = re.compile(r"[.?!\u2026][\"'\u201d\u2019)\]]*$")
ABBREVIATION = re.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|Rev|St|Mt|Lt|Col|Gen|Capt|Sgt|vs|etc|[A-HJ-Z])\.|(?:[A-Za-z]\.){2,}")
OPENER = re.compile(  # after an abbreviation, only these show a new sentence and not a name
    r"(?:An?|And|Are|But|Can|Did|Do|Don|He|How|I|If|In|Is|It|My|No|Now|Our|Please|She|So|Thank|That|The|Then|There"
    r"|These|They|This|We|What|When|Where|Who|Why|Yes|You)(?:'\w+)?,?"
)
CONJUNCTIONS = frozenset({"and", "because", "but", "so", "when", "which", "while"})


def sentences(words: Sequence[str]) -> Iterator[range]:
    """Positions of each sentence's words. Every word is in exactly one."""
    start = 0
    for stop in range(1, len(words) + 1):
        if stop == len(words) or _ends_sentence(words[stop - 1], words[stop]):
            yield from _clauses(words, range(start, stop))
            start = stop


def opens_sentence(words: Sequence[Word], index: int) -> bool:
    return not index or bool(ENDING.search(words[index - 1].text))


def _ends_sentence(word: str, following: str) -> bool:
    return bool(OPENER.fullmatch(following) if ABBREVIATION.fullmatch(word) else ENDING.search(word))


def _clauses(words: Sequence[str], sentence: range) -> Iterator[range]:
    def cut_before(position: int) -> tuple[bool, bool, int]:
        return words[position - 1].endswith((",", ";", ":")), words[position] in CONJUNCTIONS, position

    while len(sentence) > LONGEST_SENTENCE:
        latest = min(LONGEST_SENTENCE, len(sentence) - 5)
        cut = max(sentence[LONGEST_SENTENCE // 4 : latest + 1], key=cut_before)
        yield range(sentence.start, cut)
        sentence = range(cut, sentence.stop)
    yield sentence
