"""Transcripts with the truth about each word, in pieces of about a sentence, dealt into parts by speaker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from rapidfuzz.distance import Indel

from cslt import Word
from cslt._internal.cache import cached_map
from cslt.languages.sentences import ENDING
from cslt.text.alignment import find_errors
from cslt.text.tokens import tokenise_transcript, tokenise_words
from cslt.values import Transcript

PARTS = 6
LONGEST_WHOLE = 100  # words
SHORT_PIECE, LONG_PIECE = 8, 30  # words; a short one ends at a pause or a full stop
PAUSE = 0.4  # seconds


@dataclass(frozen=True)
class Judged:
    words: tuple[Word, ...]
    reference: str
    speaker: str
    wrong: list[bool | None]
    dropped: list[bool]
    part: int = 0  # no word is judged by tables that were counted on its own part


def judge(transcripts: Sequence[Transcript]) -> list[Judged]:
    """Those without words are left out."""
    pieces = [piece for each in transcripts if each.words for piece in _pieces(each)]

    def texts(piece: Transcript) -> tuple[str, list[str]]:
        return piece.reference or "", [word.text for word in piece.words]

    errors = cached_map("aligning", pieces, texts, partial(map, lambda piece: find_errors(*texts(piece))))
    return [
        Judged(piece.words, piece.reference or "", piece.speaker or str(piece.id), *found)
        for piece, found in zip(pieces, errors, strict=True)
    ]


def in_parts(corpus: Sequence[Judged]) -> list[Judged]:
    """Speakers who follow each other stay together, since those of one meeting share its names and jargon.

    Where too few speakers say too much of it for that, the corpus is simply cut in order.
    """
    by_speaker: dict[str, list[Judged]] = {}
    for each in corpus:
        by_speaker.setdefault(each.speaker, []).append(each)
    groups = list(by_speaker.values())
    if len(set(parts := _cut(groups))) < PARTS:
        parts = _cut(groups := [[each] for each in chain(*groups)])
    return [replace(each, part=part) for group, part in zip(groups, parts, strict=True) for each in group]


def _cut(groups: Sequence[Sequence[Judged]]) -> list[int]:
    sizes = np.array([sum(len(each.words) for each in group) for group in groups])
    return [int(part) for part in (sizes.cumsum() - sizes / 2) * PARTS / max(sizes.sum(), 1)]


def _pieces(transcript: Transcript) -> Iterator[Transcript]:
    """A long one is cut between words that are both right, where the reference can be cut to match."""
    words = transcript.words
    if len(words) <= LONGEST_WHOLE:
        yield transcript
        return
    said, (heard, owners) = tokenise_transcript(transcript.reference or ""), tokenise_words(w.text for w in words)
    first_said = first_word = 0
    for block in Indel.opcodes(said, heard).as_matching_blocks():
        for step in range(1, block.size):
            word = owners[block.b + step]
            shortest = SHORT_PIECE if _is_break(words[word - 1], words[word]) else LONG_PIECE
            if word != owners[block.b + step - 1] and word - first_word >= shortest:
                reference = " ".join(said[first_said : block.a + step])
                yield replace(transcript, words=words[first_word:word], reference=reference)
                first_said, first_word = block.a + step, word
    yield replace(transcript, words=words[first_word:], reference=" ".join(said[first_said:]))


def _is_break(word: Word, following: Word) -> bool:
    is_pause = word.end is not None and following.start is not None and following.start - word.end >= PAUSE
    return is_pause or bool(ENDING.search(word.text))
