"""Counts of the errors that recognisers made on each word and phrase, alone and in context."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from simulators.edits import Edit, Observation, Words

STEPS = 16  # a count is quantised to a byte, as round(STEPS * log(1 + count))

EDGE = "#"  # the word before the first, and after the last
LONGEST_PHRASE = 4
MOST_OUTCOMES, MOST_INSERTIONS = 40, 6  # kept for a phrase, and for a gap beside a word
FEWEST_SENTENCES = 2  # a key seen in fewer is pruned, unless it is a misheard phrase or a short error


@dataclass(frozen=True)
class HashedCounts:
    """Counts of very many strings, by CRC-32, in about eight bytes each."""

    hashes: np.ndarray  # sorted
    levels: np.ndarray  # a row for each hash

    @classmethod
    def of(cls, hashes: np.ndarray, counts: np.ndarray) -> Self:
        return cls(hashes, (STEPS * np.log1p(counts)).round().clip(max=255).astype(np.uint8))

    def logs(self, keys: Iterable[str]) -> np.ndarray:
        """A row of log(1 + count) for each key."""
        wanted = hashed(keys)
        rows = np.searchsorted(self.hashes[:-1], wanted)
        return np.asarray(self.levels[rows] * (self.hashes[rows] == wanted)[:, None] / np.float32(STEPS))


def hashed(keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, keys)), np.uint32)


class EditContext(NamedTuple):
    """An edit as text, with the word on each side. The properties are its keys in the table of counts."""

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


def edit_contexts(words: Words, edits: Iterable[Edit]) -> list[EditContext]:
    padded = (EDGE, *words, EDGE)
    return [EditContext(padded[a], " ".join(words[a:b]), " ".join(heard), padded[b + 1]) for a, b, heard in edits]


@dataclass(frozen=True)
class ErrorTable:
    counts: HashedCounts  # a column for each group of recognisers, then one for the number of different sentences
    outcomes: dict[str, str]  # what a phrase, or a gap ("word|", "|word"), became: commonest first, joined by ">"

    @classmethod
    def of(cls, observations: Sequence[Observation], groups: int) -> Self:
        accumulator, needed = _CountAccumulator(groups), {""}
        outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for each in observations:
            words = each.sentence.words
            needed.add(whole_sentence := _sentence_key(words))
            accumulator.add(
                ([*_phrases(words), whole_sentence], [recognition.group for recognition in each.recognitions])
            )
            errors = []
            for group, edits in each.recognitions:
                short = [edit for edit in edits if edit.errors <= LONGEST_PHRASE]
                whole, parts = edit_contexts(words, short), edit_contexts(words, _word_for_word(edits))
                errors.append(([*_error_keys(whole), *(part.within_longer_error for part in parts)], [group]))
                for context in whole:
                    needed.update((context.said, context.error) if _is_simple(context) else (context.said,))
                    for source in [context.said] if context.said else [f"{context.before}|", f"|{context.after}"]:
                        outcomes[source][context.heard] += 1
                for part in parts:
                    needed.update((part.said, part.within_longer_error))
                    outcomes[part.said][part.heard] += 1
            accumulator.add(*errors)
        return cls(
            accumulator.counts(needed), {s: kept for s, seen in outcomes.items() if (kept := _commonest(s, seen))}
        )

    def has_seen(self, words: Words) -> bool:
        return bool(self.counts.logs([_sentence_key(words)]).any())

    def heard_as(self, source: str) -> list[Words]:
        return [tuple(heard.split()) for heard in self.outcomes[source].split(">")] if source in self.outcomes else []


class _CountAccumulator:
    def __init__(self, groups: int) -> None:
        self._columns = groups + 1
        self._cells: list[np.ndarray] = [np.zeros(1, np.int64)]  # so that even no data give a table

    def add(self, *seen_in_one_sentence: tuple[list[str], list[int]]) -> None:
        """Each argument is (keys, groups): count every key once for each of those groups."""
        rows = [hashed(keys).astype(np.int64) * self._columns for keys, _ in seen_in_one_sentence]
        self._cells += [
            row + group for row, (_, groups) in zip(rows, seen_in_one_sentence, strict=True) for group in groups
        ]
        self._cells.append(np.unique(np.concatenate(rows)) + self._columns - 1)

    def counts(self, needed: Iterable[str]) -> HashedCounts:
        cells, totals = np.unique(np.concatenate(self._cells), return_counts=True)
        hashes, rows = np.unique((cells // self._columns).astype(np.uint32), return_inverse=True)
        table = np.zeros((len(hashes), self._columns))
        table[rows, cells % self._columns] = totals
        kept = (table[:, -1] >= FEWEST_SENTENCES) | np.isin(hashes, hashed(needed))
        return HashedCounts.of(hashes[kept], table[kept])


def _sentence_key(words: Words) -> str:
    return "=" + " ".join(words)


def _phrases(words: Words) -> Iterator[str]:
    padded = (EDGE, *words, EDGE)
    yield from [""] * (len(words) + 1)
    for length in range(1, LONGEST_PHRASE + 1):
        for start in range(len(padded) - length + 1):
            yield " ".join(padded[start : start + length])


def _error_keys(errors: Iterable[EditContext]) -> Iterator[str]:
    for context in errors:
        yield from (
            context.error,
            context.error_after_word,
            context.error_before_word,
            context.any_error,
            context.any_source,
        )


def _word_for_word(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Split long errors into one-word substitutions: all if the lengths agree, else the first and the last."""
    for start, stop, heard in edits:
        if stop - start > 1 and len(heard) == stop - start:
            yield from (Edit(index, index + 1, (word,)) for index, word in enumerate(heard, start))
        elif stop - start > 1 and len(heard) > 1:
            yield from (Edit(start, start + 1, heard[:1]), Edit(stop - 1, stop, heard[-1:]))


def _is_simple(context: EditContext) -> bool:
    return len(f"{context.said} {context.heard}".split()) <= LONGEST_PHRASE


def _commonest(source: str, seen: Counter[str]) -> str:
    """The outcomes to store. Deletions are always proposed, so they are left out, as are long errors seen once."""
    is_gap = "|" in source
    kept = (
        heard
        for heard, count in seen.most_common()
        if heard and (count > 1 or (not is_gap and _is_simple(EditContext("", source, heard, ""))))
    )
    return ">".join(list(kept)[: MOST_INSERTIONS if is_gap else MOST_OUTCOMES])
