"""Gather flagged words into spans."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from cslt import Word
from cslt.text.tokens import tokenise
from detectors.flags import Span

MOST_ALTERNATIVES = 3


def find_spans(
    words: Sequence[Word], flagged: np.ndarray, p_error: np.ndarray, p_after_correct: np.ndarray
) -> Iterator[Span]:
    for is_flagged, run in groupby(range(len(words)), key=flagged.__getitem__):
        if is_flagged:
            first, *rest = positions = list(run)
            p_any = 1 - (1 - p_error[first]) * np.prod(1 - p_after_correct[rest])
            own = words[first : positions[-1] + 1]
            text = " ".join(word.text for word in own)
            yield Span(first, positions[-1], text, float(max(p_any, p_error[positions].max())), _alternatives(own))


def _alternatives(words: Sequence[Word]) -> tuple[str, ...]:
    """The span as it would read with each rival. Neighbours that share a rival give way to it together."""
    votes: dict[str, float] = {}
    for rival in dict.fromkeys(rival for word in words for rival in word.rivals or ()):
        runs = groupby(words, key=lambda word: rival in (word.rivals or ()))
        reading = " ".join(rival.text if gives_way else " ".join(w.text for w in run) for gives_way, run in runs)
        if text := " ".join(tokenise(reading)):
            votes[text] = votes.get(text, 0) + rival.probability
    return tuple(sorted(votes, key=votes.__getitem__, reverse=True)[:MOST_ALTERNATIVES])
