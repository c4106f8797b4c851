"""Fill the holes in a transcript's times, and cut it at its pauses."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from cslt.languages.english import ENDING, sentences
from cslt.values import Seconds, Word

Times: TypeAlias = list[tuple[Seconds, Seconds]]  # each word's start and end

LONG_PAUSE = 1.0  # seconds
FULL_STOP = 0.5  # seconds added to a pause that follows a full stop
USUAL_DURATION = 0.4


def times_of(words: Sequence[Word]) -> Times | None:
    """A word without times, as WhisperX leaves a number, shares the gap that it lies in. None if no word has any."""
    edges = np.array([time for word in words for time in (word.start, word.end)], float)
    known = np.flatnonzero(~np.isnan(edges))
    if not len(known):
        return None
    places = (np.arange(len(edges)) + 1) // 2  # a word's end and the next one's start are one place
    beyond = places - places.clip(places[known[0]], places[known[-1]])
    guesses = np.interp(places, places[known], edges[known]) + USUAL_DURATION * beyond
    starts, ends = np.where(np.isnan(edges), guesses, edges).clip(0).reshape(-1, 2).T
    return list(zip(starts.tolist(), np.maximum(starts, ends).tolist(), strict=True))


def stretches(words: Sequence[Word], times: Times | None, longest: Seconds) -> Iterator[range]:
    """The positions of words that are spoken together, each word once. Without times, these are the sentences."""
    if not times:
        yield from sentences([word.text for word in words])
        return

    def suitability(cut: int) -> float:
        return times[cut][0] - times[cut - 1][1] + FULL_STOP * bool(ENDING.search(words[cut - 1].text))

    first = 0
    for index, (start, end) in enumerate(times[1:], 1):
        is_apart = start - times[index - 1][1] >= LONG_PAUSE or start < times[first][0]
        while first < index and (is_apart or end - times[first][0] > longest):
            cut = index if is_apart else max(range(index, first + (index - first) // 3, -1), key=suitability)
            yield range(first, cut)
            first = cut
    yield range(first, len(words))
