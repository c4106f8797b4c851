"""Per-word error statistics, and how errors cluster. Noise uses these, as they are quick to look up."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cslt.phonetics.phones import phones_of
from simulators.edits import Edit, Observation, Words

# A word's outcome is either the words heard in its place, or one of these kinds. The symbols are saved in models.
CORRECT, DELETED, ONE_SUBSTITUTE, TWO_SUBSTITUTES, INSERTION = "=", "", "?", "? ?", "+"
KINDS = (DELETED, ONE_SUBSTITUTE, TWO_SUBSTITUTES, INSERTION)
REPEATED = "(repeated)"  # stands for any word that the next one repeats
LONGEST_CLASS = 8  # phones; rare words back off to a class of words with as many phones
MOST_INSERTIONS = 60
SAVED_NAMES = ("outcomes", "added", "run_on", "evenness")  # the fields below, as model files name them


@dataclass(frozen=True)
class WordErrorStats:
    outcomes: dict[str, str]  # counts for a word, a class or two words that merge, as in "=:90>an:3>:7"
    insertions: dict[str, int]  # counts of the inserted words
    burst_probability: float  # that an error falls on the word after the last error
    concentration: float  # of the beta-binomial for a sentence's error count: the lower, the more sentences differ

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> Self:
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        insertions: Counter[str] = Counter()
        sizes = []
        for each in observations:
            words = each.sentence.words
            for _, edits in each.recognitions:
                outcomes = dict(outcome for edit in edits for outcome in _word_outcomes(words, edit))
                for index, word in enumerate(words):
                    seen[key_of(word, words[index + 1 : index + 2])][outcomes.get(index, CORRECT)] += 1
                insertions.update(word for start, stop, heard in edits if start == stop for word in heard)
                sizes.append((len(words), len(edits), sum(edit.errors for edit in edits)))
        lengths, bursts, errors = np.transpose(sizes)
        table = _with_classes(seen) | _merges(observations)
        return cls(
            {
                key: ">".join(f"{outcome}:{count}" for outcome, count in outcomes.items())
                for key, outcomes in table.items()
            },
            dict(insertions.most_common(MOST_INSERTIONS)),
            round(1 - bursts.sum() / max(errors.sum(), 1), 4),
            round(_concentration(lengths, np.minimum(errors, lengths)), 4),
        )

    def counts(self, key: str) -> dict[str, int]:
        return read_entries(self.outcomes.get(key, ""))

    def to_facts(self) -> dict[str, Any]:
        return dict(zip(SAVED_NAMES, vars(self).values(), strict=True))

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> Self:
        return cls(*(facts[name] for name in SAVED_NAMES))


def read_entries(text: str) -> dict[str, int]:
    entries = (entry.rpartition(":") for entry in text.split(">") if entry)
    return {name: int(number) for name, _, number in entries}


def key_of(word: str, following: Sequence[str]) -> str:
    return REPEATED if word in following else word


def class_of(word: str) -> str:
    return f"({min(len(phones_of(word)), LONGEST_CLASS)} phones)"


def kind_of(outcome: str) -> str:
    return outcome if outcome in (CORRECT, *KINDS) else TWO_SUBSTITUTES if " " in outcome else ONE_SUBSTITUTE


def is_merge(edit: Edit) -> bool:
    return edit.stop - edit.start == 2 and len(edit.heard) == 1


def _word_outcomes(words: Words, edit: Edit) -> Iterator[tuple[int, str]]:
    """Each affected word's position and outcome. A long error has no word alignment, so it gives only kinds."""
    start, stop, heard = edit
    if start == stop:
        yield max(start - 1, 0), INSERTION
    elif stop - start == 1 and len(heard) <= 2:
        is_repeat = not heard and words[start - 1 : start] == words[start:stop]
        yield start - is_repeat, " ".join(heard)
    else:
        for offset in range(stop - start):
            is_split = offset < len(heard) - (stop - start)
            yield start + offset, TWO_SUBSTITUTES if is_split else ONE_SUBSTITUTE if offset < len(heard) else DELETED


def _with_classes(seen: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    """Back singletons off to their kind, and add class counts from the rare words, which unseen ones resemble."""
    table: defaultdict[str, Counter[str]] = defaultdict(Counter)
    rare = max(sum(outcomes.total() for outcomes in seen.values()) / 5000, 5)
    for key, outcomes in seen.items():
        for outcome, count in outcomes.items():
            if outcomes.total() > 1:
                table[key][outcome if count > 1 and key != REPEATED else kind_of(outcome)] += count
            if outcomes.total() <= rare:
                table[class_of(key)][kind_of(outcome)] += count
    return dict(table)


def _merges(observations: Sequence[Observation]) -> dict[str, Counter[str]]:
    merged: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    for each in observations:
        for edit, count in each.edit_counts().items():
            if is_merge(edit):
                merged[each.sentence.words[edit.start : edit.stop]][edit.heard[0]] += count
    kept = {
        pair: often
        for pair, outcomes in merged.items()
        if (often := Counter({f: n for f, n in outcomes.items() if n > 1}))
    }
    for each in observations:
        for pair in zip(each.sentence.words, each.sentence.words[1:], strict=False):
            if pair in kept:
                kept[pair][CORRECT] += len(each.recognitions)
    return {" ".join(pair): outcomes for pair, outcomes in kept.items()}


def _concentration(lengths: np.ndarray, errors: np.ndarray) -> float:
    """The beta-binomial's concentration, by the method of moments."""
    rate = errors.sum() / lengths.sum()
    spread = np.square(errors - rate * lengths).sum() / max(rate * (1 - rate), 1e-9)
    correlation = (spread - lengths.sum()) / max((lengths * (lengths - 1)).sum(), 1)
    return float(1 / np.clip(correlation, 0.01, 0.5) - 1)
