"""Which words of a translation the TER alignment keeps."""

from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import lib_ter


class _Placed(str):
    """A word that remembers where it stood before TER moved it."""

    position: int


def mistranslated(words: Sequence[str], reference: Sequence[str]) -> list[bool]:
    """True for each word that is substituted or deleted. Moving a word does not make it wrong."""
    if not reference:
        return [True] * len(words)
    shifted: list[Any] = list(map(_Placed, words))
    for position, word in enumerate(shifted):
        word.position = position
    # sacrebleu returns only the count of edits, so its search is driven from here.
    distance, tried = lib_ter.BeamEditDistance(list(reference)), 0
    while True:
        gain, better, tried = lib_ter._shift(shifted, list(reference), distance, tried)
        if gain <= 0 or tried >= lib_ter._MAX_SHIFT_CANDIDATES:
            break
        shifted = better
    _, _, errors = lib_ter.trace_to_alignment(lib_ter._flip_trace(distance(shifted)[1]))
    return [bool(error) for _, error in sorted(zip((word.position for word in shifted), errors, strict=True))]
