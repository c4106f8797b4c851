"""A recogniser's errors word by word, and how they bunch: what noise can afford to look up for every word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cslt.phonetics.phones import phones_of
from simulators.edits import Edit, Observation, Words

# What can become of a word, besides words that were seen in its place.
KEPT, DROPPED, ONE_OTHER, TWO_OTHERS, JOINED_BY_ANOTHER = "=", "", "?", "? ?", "+"
KINDS = (DROPPED, ONE_OTHER, TWO_OTHERS, JOINED_BY_ANOTHER)
REPEATED = "(repeated)"  # stands for any word that the next one repeats
LONGEST_CLASS = 8  # phones
MOST_ADDED = 60


@dataclass(frozen=True)
class Habits:
    outcomes: dict[str, str]  # of a word, a class of words or two words that merge, as in "=:90>an:3>:7"
    added: dict[str, int]  # the words that come from nowhere
    run_on: float  # the chance that an error falls beside the last one
    evenness: float  # of the errors among sentences: the beta-binomial's concentration

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> Self:
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        added: Counter[str] = Counter()
        sizes = []
        for each in observations:
            words = each.sentence.words
            for _, edits in each.hearings:
                fates = dict(fate for edit in edits for fate in _fates(words, edit))
                for index, word in enumerate(words):
                    seen[key_of(word, words[index + 1 : index + 2])][fates.get(index, KEPT)] += 1
                added.update(word for start, stop, heard in edits if start == stop for word in heard)
                sizes.append((len(words), len(edits), sum(edit.errors for edit in edits)))
        lengths, bursts, errors = np.transpose(sizes)
        outcomes = _with_classes(seen) | _merges(observations)
        return cls(
            {key: ">".join(f"{fate}:{count}" for fate, count in fates.items()) for key, fates in outcomes.items()},
            dict(added.most_common(MOST_ADDED)),
            round(1 - bursts.sum() / max(errors.sum(), 1), 4),
            round(_concentration(lengths, np.minimum(errors, lengths)), 4),
        )

    def counts(self, key: str) -> dict[str, int]:
        return read_entries(self.outcomes.get(key, ""))


def read_entries(text: str) -> dict[str, int]:
    entries = (entry.rpartition(":") for entry in text.split(">") if entry)
    return {name: int(number) for name, _, number in entries}


def key_of(word: str, following: Sequence[str]) -> str:
    return REPEATED if word in following else word


def class_of(word: str) -> str:
    return f"({min(len(phones_of(word)), LONGEST_CLASS)} phones)"


def kind_of(fate: str) -> str:
    return fate if fate in (KEPT, *KINDS) else TWO_OTHERS if " " in fate else ONE_OTHER


def is_merge(edit: Edit) -> bool:
    return edit.stop - edit.start == 2 and len(edit.heard) == 1


def _fates(words: Words, edit: Edit) -> Iterator[tuple[int, str]]:
    """Within a long error nothing shows which word became which, so only the kinds are kept."""
    start, stop, heard = edit
    if start == stop:
        yield max(start - 1, 0), JOINED_BY_ANOTHER
    elif stop - start == 1 and len(heard) <= 2:
        is_repeat = not heard and words[start - 1 : start] == words[start:stop]
        yield start - is_repeat, " ".join(heard)
    else:
        for offset in range(stop - start):
            is_split = offset < len(heard) - (stop - start)
            yield start + offset, TWO_OTHERS if is_split else ONE_OTHER if offset < len(heard) else DROPPED


def _with_classes(seen: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    """What was seen only once counts as its kind. Classes learn from the rarer words, which unseen ones resemble."""
    table: defaultdict[str, Counter[str]] = defaultdict(Counter)
    rare = max(sum(fates.total() for fates in seen.values()) / 5000, 5)
    for key, fates in seen.items():
        for fate, count in fates.items():
            if fates.total() > 1:
                table[key][fate if count > 1 and key != REPEATED else kind_of(fate)] += count
            if fates.total() <= rare:
                table[class_of(key)][kind_of(fate)] += count
    return dict(table)


def _merges(observations: Sequence[Observation]) -> dict[str, Counter[str]]:
    merged: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    for each in observations:
        for edit, count in each.edit_counts().items():
            if is_merge(edit):
                merged[each.sentence.words[edit.start : edit.stop]][edit.heard[0]] += count
    kept = {
        pair: often for pair, fates in merged.items() if (often := Counter({f: n for f, n in fates.items() if n > 1}))
    }
    for each in observations:
        for pair in zip(each.sentence.words, each.sentence.words[1:], strict=False):
            if pair in kept:
                kept[pair][KEPT] += len(each.hearings)
    return {" ".join(pair): fates for pair, fates in kept.items()}


def _concentration(lengths: np.ndarray, errors: np.ndarray) -> float:
    """By the method of moments."""
    rate = errors.sum() / lengths.sum()
    spread = np.square(errors - rate * lengths).sum() / max(rate * (1 - rate), 1e-9)
    correlation = (spread - lengths.sum()) / max((lengths * (lengths - 1)).sum(), 1)
    return float(1 / np.clip(correlation, 0.01, 0.5) - 1)
