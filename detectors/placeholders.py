"""A recogniser with no confidences to give often writes 0 or 1 for every word. That is no evidence."""

from collections.abc import Iterable
from dataclasses import replace

from cslt import Segment, Word


def has_confidences(words: Iterable[Word]) -> bool:
    return any(word.confidence is not None and 0 < word.confidence < 1 for word in words)


def without_placeholders(segment: Segment, ones_are_real: bool) -> Segment:
    """All ones are real where the same recogniser has shown that it can doubt. All zeros never are."""
    given = {word.confidence for word in segment.words} - {None}
    if not given or given - {0, 1} or (ones_are_real and 1 in given):
        return segment
    return replace(segment, words=tuple(replace(word, confidence=None) for word in segment.words))
