"""Gather flagged words into spans."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import prod

import numpy as np

from detectors.flags import FlaggedWord, Span


def find_spans(words: Sequence[FlaggedWord], p_after_correct: np.ndarray) -> Iterator[Span]:
    for is_flagged, run in groupby(range(len(words)), key=[word.flagged for word in words].__getitem__):
        if is_flagged:
            positions = list(run)
            first, last = positions[0], positions[-1]
            own = words[first : last + 1]
            p_errors = [word.p_error for word in own]
            p_any = 1 - (1 - p_errors[0]) * prod(1 - p for p in p_after_correct[first + 1 : last + 1].tolist())
            yield Span(first, last, " ".join(word.text for word in own), max(p_any, *p_errors))
