"""Pairs of reference and hypothesis, gathered by sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from simulators.sentence import Edit, Sentence

LONGEST_ERROR = 12  # words; past this the two sides are of different speech, and teach nothing


class Hearing(NamedTuple):
    group: int  # of recognisers, whose errors are counted together
    edits: list[Edit]


@dataclass(frozen=True)
class Observation:
    """A sentence, and each time that it was recognised."""

    sentence: Sentence
    hearings: list[Hearing] = field(default_factory=list)

    def edit_counts(self) -> Counter[Edit]:
        return Counter(edit for hearing in self.hearings for edit in hearing.edits)


def observe(pairs: Iterable[tuple[str, str]], group: int = 0) -> Iterator[Observation]:
    for reference, hypothesis in pairs:
        sentence = Sentence.of(reference)
        edits = sentence.edits_to(hypothesis)
        if sentence.words and all(edit.errors <= LONGEST_ERROR for edit in edits):
            yield Observation(sentence, [Hearing(group, edits)])


def merge(observations: Iterable[Observation]) -> list[Observation]:
    """One for each sentence, so that none is both counted and held out."""
    merged: dict[tuple[str, ...], Observation] = {}
    for each in observations:
        merged.setdefault(each.sentence.words, Observation(each.sentence)).hearings.extend(each.hearings)
    return list(merged.values())
