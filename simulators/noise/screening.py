"""Refuse a source that noise would only spoil, judging by its first lines."""

from collections.abc import Sequence

from wordfreq import get_frequency_dict

from cslt import InputError
from cslt.text.tokens import tokenise
from simulators.noise.pieces import UNSPOKEN, split

FEWEST_WORDS = 30  # to judge by
COMMON = 2e-5  # the frequency of the 4,000th English word or so: four in five words of any English text are commoner
LEAST_COMMON = 0.45
MOST_MARKED = 0.02


def screen(lines: Sequence[str], name: str) -> None:
    pieces = [piece for line in lines for piece in split(line) if piece]
    marked = sum(
        piece.endswith("@@") or piece.startswith(("\u2581", "\u0120", "\uffed")) or _is_wordpiece(piece)
        for piece in pieces
    )
    if marked > max(MOST_MARKED * len(pieces), 1):
        raise InputError(f"{name}: it is already cut into subwords; add noise first, and cut it afterwards")

    frequencies = get_frequency_dict("en", "small")
    by_line = (
        [w for piece in split(line) if not UNSPOKEN.search(piece) for w in tokenise(piece) if w[0].isalpha()]
        for line in lines
    )
    english = total = 0
    for words in by_line:
        total += len(words)
        english += sum(frequencies.get(word, 0) >= COMMON for word in words)
    if total >= FEWEST_WORDS and english < LEAST_COMMON * total:
        raise InputError(f"{name}: it is mostly not English; are the source and the target swapped?")


def _is_wordpiece(piece: str) -> bool:
    return piece.startswith("##") and piece[2:3].isalpha()
