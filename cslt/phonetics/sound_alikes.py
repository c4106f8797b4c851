"""Find the words, and pairs of words, that sound like each short run of a sentence.

The sentence is searched as one string of phones, so a match may begin or end in the middle of a word.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from math import log
from typing import NamedTuple

import numpy as np
from numba import njit

from cslt.phonetics.lexicon import lexicon
from cslt.phonetics.phones import Costs, Phones, as_array, encode_all, extend, phones_of, start_table
from cslt.phonetics.pronunciation import pronunciations

LONGEST = 16  # phones in a word
RARITY_WEIGHT = 0.5  # of a word's negative log frequency, against the cost of the sounds
BEAM_AT_A_WORD, BEAM_WITHIN_A_WORD, BEAM_PER_PHONE = 10.8, 6.5, 0.4
MARGIN = 7.0  # how much more a match may cost than the words said; a rare word's own cost is high
RAREST = 4e-8  # the frequency of a word outside the vocabulary
KEPT = ((44, 12), (8, 6), (2, 2))  # single words and pairs, for runs of one, two and three words
KEPT_FOR_PAIRS = 5


class SoundAlike(NamedTuple):
    start: int
    stop: int
    words: tuple[str, ...]
    cost: float


class _Tree(NamedTuple):
    """A prefix tree, laid out as its sorted pronunciations."""

    phones: np.ndarray
    lengths: np.ndarray
    shared: np.ndarray  # phones in common with the one before
    rarity: np.ndarray
    least_rarity: np.ndarray  # among all that share each prefix


class SoundAlikes:
    def __init__(self, frequencies: Mapping[str, float], costs: Costs) -> None:
        known = lexicon()
        variants = {word: known.get(word) or pronunciations(word) for word in sorted(frequencies)}
        words, sounds = [word for word, own in variants.items() for _ in own], encode_all(chain(*variants.values()))
        order = [index for index in sorted(range(len(words)), key=sounds.__getitem__) if len(sounds[index]) <= LONGEST]
        self._words = [words[index] for index in order]
        self._frequencies, self._costs = frequencies, costs
        rarity = -RARITY_WEIGHT * np.log([frequencies[word] for word in self._words], dtype=np.float32)
        self._tree = _prefix_tree([sounds[index] for index in order], rarity)

    def search(self, said: Sequence[str]) -> Iterator[SoundAlike]:
        """A run's own words are among its matches, if they are in the vocabulary."""
        sentence = list(map(phones_of, said))
        rarity = [-RARITY_WEIGHT * log(self._frequencies.get(word, RAREST)) for word in said]
        bounds = np.cumsum([0, *map(len, sentence)])
        entries, costs = _lattice(as_array(b"".join(sentence)), bounds, self._tree, self._costs)
        for length, (singles, pairs) in enumerate(KEPT, 1):
            for start, (first, last) in enumerate(zip(bounds.tolist(), bounds[length:].tolist(), strict=False)):
                if first < last:
                    limit = MARGIN + sum(rarity[start : start + length])
                    for one, other, cost in _paths(entries, costs, first, last, singles, pairs, limit):
                        words = (self._words[one],) if other < 0 else (self._words[one], self._words[other])
                        yield SoundAlike(start, start + length, words, cost)


def _prefix_tree(pronounced: Sequence[Phones], rarity: np.ndarray) -> _Tree:
    phones = as_array(b"".join(each.ljust(LONGEST, b"\0") for each in pronounced)).reshape(-1, LONGEST)
    agrees = (phones[1:] == phones[:-1]) & (phones[1:] > 0)
    shared = np.append(0, agrees.cumprod(axis=1).sum(axis=1))
    least_rarity = np.empty(phones.shape, np.float32)
    for depth in range(LONGEST):
        branches = shared <= depth
        least_rarity[:, depth] = np.minimum.reduceat(rarity, np.flatnonzero(branches))[branches.cumsum() - 1]
    return _Tree(phones, (phones > 0).sum(axis=1).astype(np.uint8), shared.astype(np.uint8), rarity, least_rarity)


@njit(cache=True)
def _lattice(said: np.ndarray, bounds: np.ndarray, tree: _Tree, costs: Costs) -> tuple[np.ndarray, np.ndarray]:
    """The best entries and their costs, by where they start and how many phones they stand for."""
    entries = np.zeros((len(said), LONGEST + 1, KEPT[0][0]), np.int32)
    totals = np.full(entries.shape, np.inf, np.float32)
    beams = np.full(len(said) + 1, BEAM_WITHIN_A_WORD, np.float32)
    beams[bounds] = BEAM_AT_A_WORD
    for start in range(len(said)):
        _match(said[start : start + LONGEST], tree, costs, beams[start], entries[start], totals[start])
    return entries, totals


@njit(cache=True)
def _match(said: np.ndarray, tree: _Tree, costs: Costs, beam: float, entries: np.ndarray, totals: np.ndarray) -> None:
    phones, lengths, shared, rarity, least_rarity = tree
    table = start_table(said, LONGEST, costs)
    depth = 0  # the table's valid rows; an entry that shares a longer prefix is in a pruned branch
    for entry in range(len(lengths)):
        if shared[entry] > depth:
            continue
        depth = shared[entry]
        while depth < lengths[entry]:
            least = extend(table[depth], table[depth + 1], said, phones[entry, depth], costs)
            if least + least_rarity[entry, depth] > beam + BEAM_PER_PHONE * depth:
                break
            depth += 1
        else:
            for length in range(1, len(said) + 1):
                total = table[depth, length] + rarity[entry]
                if total < totals[length, -1]:
                    _insert(entries[length], totals[length], entry, total)


@njit(cache=True)
def _insert(entries: np.ndarray, totals: np.ndarray, entry: int, total: float) -> None:
    place = len(totals) - 1
    while place and totals[place - 1] > total:
        entries[place], totals[place] = entries[place - 1], totals[place - 1]
        place -= 1
    entries[place], totals[place] = entry, total


@njit(cache=True)
def _paths(
    entries: np.ndarray, totals: np.ndarray, first: int, last: int, singles: int, pairs: int, limit: float
) -> list[tuple[int, int, float]]:
    """The best paths of one entry (the second is then -1) and of two, between two places in the lattice."""
    found = [
        (int(entries[first, last - first, rank]), -1, float(totals[first, last - first, rank]))
        for rank in range(singles if last - first <= LONGEST else 0)
    ]
    best, costs = np.zeros(pairs, np.int64), np.full(pairs, np.inf, np.float32)
    for middle in range(max(first + 1, last - LONGEST), min(last, first + LONGEST + 1)):
        for one in range(KEPT_FOR_PAIRS):
            for other in range(KEPT_FOR_PAIRS):
                cost = totals[first, middle - first, one] + totals[middle, last - middle, other]
                if cost < costs[-1]:
                    pair = np.int64(entries[first, middle - first, one]) << 32 | entries[middle, last - middle, other]
                    if pair not in best:
                        _insert(best, costs, pair, cost)
    found += [(int(best[rank] >> 32), int(best[rank] & 0xFFFFFFFF), float(costs[rank])) for rank in range(pairs)]
    return [path for path in found if path[2] < limit]
