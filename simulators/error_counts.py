"""Counts of very many strings, in eight bytes or so for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from simulators.edits import Edit, Observation, Words

STEPS = 16  # a count is kept as a byte, with this many steps to a factor of e

EDGE = "#"  # the word before the first, and after the last
LONGEST_PHRASE = 4
MOST_OUTCOMES, MOST_ADDITIONS = 40, 6  # kept for a phrase, and for a place beside a word
FEWEST_SENTENCES = 2  # for a word or a pair of words to be counted though it was never misheard


@dataclass(frozen=True)
class Counts:
    hashes: np.ndarray  # sorted
    levels: np.ndarray  # a row for each hash

    @classmethod
    def of(cls, hashes: np.ndarray, counts: np.ndarray) -> Self:
        return cls(hashes, (STEPS * np.log1p(counts)).round().clip(max=255).astype(np.uint8))

    def logs(self, keys: Iterable[str]) -> np.ndarray:
        """A row of log(1 + count) for each key."""
        wanted = hashed(keys)
        places = np.searchsorted(self.hashes[:-1], wanted)
        return np.asarray(self.levels[places] * (self.hashes[places] == wanted)[:, None] / np.float32(STEPS))


def hashed(keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32)


class Place(NamedTuple):
    """An edit in words. Its properties are the keys that things are counted under."""

    before: str
    said: str
    heard: str
    after: str

    @property
    def error(self) -> str:
        return f"{self.said}>{self.heard}"

    @property
    def error_after_word(self) -> str:
        return f"{self.before}|{self.said}>{self.heard}"

    @property
    def error_before_word(self) -> str:
        return f"{self.said}>{self.heard}|{self.after}"

    @property
    def within_longer_error(self) -> str:
        return f"{self.said}~{self.heard}"

    @property
    def any_error(self) -> str:
        return f"{self.said}>*"

    @property
    def any_source(self) -> str:
        return f"*>{self.heard}"

    @property
    def phrase_after_word(self) -> str:
        return f"{self.before} {self.said}".strip()

    @property
    def phrase_before_word(self) -> str:
        return f"{self.said} {self.after}".strip()


def places(words: Words, edits: Iterable[Edit]) -> list[Place]:
    padded = (EDGE, *words, EDGE)
    return [Place(padded[a], " ".join(words[a:b]), " ".join(heard), padded[b + 1]) for a, b, heard in edits]


@dataclass(frozen=True)
class Memory:
    counts: Counts  # a column for each group of recognisers, then one for the number of different sentences
    outcomes: dict[str, str]  # of a phrase, or of the gap in "word|" or "|word"; commonest first, with ">" between

    @classmethod
    def of(cls, observations: Sequence[Observation], groups: int) -> Self:
        tally, needed = _Tally(groups), {""}
        outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for each in observations:
            words = each.sentence.words
            needed.add(whole_sentence := _sentence_key(words))
            tally.add(([*_phrases(words), whole_sentence], [hearing.group for hearing in each.hearings]))
            errors = []
            for group, edits in each.hearings:
                short = [edit for edit in edits if edit.errors <= LONGEST_PHRASE]
                whole, parts = places(words, short), places(words, _word_for_word(edits))
                errors.append(([*_error_keys(whole), *(part.within_longer_error for part in parts)], [group]))
                for place in whole:
                    needed.update((place.said, place.error) if _is_simple(place) else (place.said,))
                    for source in [place.said] if place.said else [f"{place.before}|", f"|{place.after}"]:
                        outcomes[source][place.heard] += 1
                for part in parts:
                    needed.update((part.said, part.within_longer_error))
                    outcomes[part.said][part.heard] += 1
            tally.add(*errors)
        return cls(tally.counts(needed), {s: kept for s, seen in outcomes.items() if (kept := _commonest(s, seen))})

    def has_seen(self, words: Words) -> bool:
        return bool(self.counts.logs([_sentence_key(words)]).any())

    def heard_as(self, source: str) -> list[Words]:
        return [tuple(heard.split()) for heard in self.outcomes[source].split(">")] if source in self.outcomes else []


class _Tally:
    def __init__(self, groups: int) -> None:
        self._columns = groups + 1
        self._cells: list[np.ndarray] = [np.zeros(1, np.int64)]  # so that even no data give a table

    def add(self, *seen_in_one_sentence: tuple[list[str], list[int]]) -> None:
        """Count each list of keys once for each group beside it."""
        rows = [hashed(keys).astype(np.int64) * self._columns for keys, _ in seen_in_one_sentence]
        self._cells += [
            row + group for row, (_, groups) in zip(rows, seen_in_one_sentence, strict=True) for group in groups
        ]
        self._cells.append(np.unique(np.concatenate(rows)) + self._columns - 1)

    def counts(self, needed: Iterable[str]) -> Counts:
        cells, totals = np.unique(np.concatenate(self._cells), return_counts=True)
        hashes, rows = np.unique((cells // self._columns).astype(np.uint32), return_inverse=True)
        table = np.zeros((len(hashes), self._columns))
        table[rows, cells % self._columns] = totals
        kept = (table[:, -1] >= FEWEST_SENTENCES) | np.isin(hashes, hashed(needed))
        return Counts.of(hashes[kept], table[kept])


def _sentence_key(words: Words) -> str:
    return "=" + " ".join(words)


def _phrases(words: Words) -> Iterator[str]:
    padded = (EDGE, *words, EDGE)
    yield from [""] * (len(words) + 1)
    for length in range(1, LONGEST_PHRASE + 1):
        for start in range(len(padded) - length + 1):
            yield " ".join(padded[start : start + length])


def _error_keys(errors: Iterable[Place]) -> Iterator[str]:
    for place in errors:
        yield from (place.error, place.error_after_word, place.error_before_word, place.any_error, place.any_source)


def _word_for_word(edits: Iterable[Edit]) -> Iterator[Edit]:
    """A long error shows something of its parts: its first words probably match, and so do its last."""
    for start, stop, heard in edits:
        if stop - start > 1 and len(heard) == stop - start:
            yield from (Edit(index, index + 1, (word,)) for index, word in enumerate(heard, start))
        elif stop - start > 1 and len(heard) > 1:
            yield from (Edit(start, start + 1, heard[:1]), Edit(stop - 1, stop, heard[-1:]))


def _is_simple(place: Place) -> bool:
    return len(f"{place.said} {place.heard}".split()) <= LONGEST_PHRASE


def _commonest(source: str, seen: Counter[str]) -> str:
    """Dropping is always proposed, so it is left out here, as are long errors seen once."""
    is_gap = "|" in source
    kept = (
        heard
        for heard, count in seen.most_common()
        if heard and (count > 1 or (not is_gap and _is_simple(Place("", source, heard, ""))))
    )
    return ">".join(list(kept)[: MOST_ADDITIONS if is_gap else MOST_OUTCOMES])
