"""The phone confusion matrix: how often each phone becomes none, one or several."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from cslt.phonetics.phones import NOTHING, NUMBERS, SYMBOLS, Costs, Phones, align_phones, decode, encode, phones_of
from simulators.edits import Edit, Observation, Words

LONGEST_OUTCOME = 3  # phones; a longer outcome is an inserted word, not a confusion
PRIOR_PHONES = 500  # in adaptation, the general matrix counts as this many examples of each phone
RAREST = 1e-5
# Added to the cost of deleting or inserting a phone. The counts include whole deleted words, which overstates
# deletions within a word, and leave out whole inserted words. weights/confusion_costs.json scores these values
# against others. The shipped network was trained with them, so rebuild the simulator if they change.
DELETION_OFFSET, INSERTION_OFFSET = 2.0, -2.0

Row = tuple[list[Phones], np.ndarray]  # outcomes and their probabilities, the likeliest first


@dataclass(frozen=True)
class ConfusionMatrix:
    counts: dict[tuple[int, Phones], float]

    @classmethod
    def of(cls, observations: Iterable[Observation]) -> Self:
        counts: Counter[tuple[int, Phones]] = Counter()
        for each in observations:
            said = b"".join(map(phones_of, each.sentence.words))
            for recognition in each.recognitions:
                counts.update(zip(said, phone_outcomes(each.sentence.words, recognition.edits), strict=True))
        return cls({pair: count for pair, count in counts.items() if len(pair[1]) <= LONGEST_OUTCOME})

    def __getstate__(self) -> dict[str, object]:
        return {"counts": self.counts}  # nothing cached, so that a pickle is the same before and after use

    def adapted(self, own: "ConfusionMatrix") -> "ConfusionMatrix":
        """MAP adaptation to one recogniser's counts, with this matrix as the prior."""
        counts = dict(own.counts)
        for phone, row in self.rows.items():
            for outcome, probability in zip(*row, strict=True):
                counts[phone, outcome] = counts.get((phone, outcome), 0) + PRIOR_PHONES * float(probability)
        return ConfusionMatrix(counts)

    @cached_property
    def rows(self) -> dict[int, Row]:
        """The outcomes of each phone. One that was never seen maps to itself."""
        by_phone = {phone: {bytes([phone]): RAREST} for phone in range(1, SYMBOLS)}
        for (phone, outcome), count in self.counts.items():
            by_phone[phone][outcome] = count
        return {phone: _row(counts) for phone, counts in by_phone.items()}

    @cached_property
    def single(self) -> np.ndarray:
        """P(heard | said) for one phone or none on each side."""
        table = np.full((SYMBOLS, SYMBOLS), RAREST)
        for phone, row in self.rows.items():
            for outcome, probability in zip(*row, strict=True):
                if len(outcome) <= 1:
                    table[phone, outcome[0] if outcome else NOTHING] += probability
                for added in outcome.replace(bytes([phone]), b"", 1) if len(outcome) > 1 and phone in outcome else b"":
                    table[NOTHING, added] += probability / len(self.rows)
        return table

    @cached_property
    def costs(self) -> Costs:
        return self.costs_with(DELETION_OFFSET, INSERTION_OFFSET)

    def costs_with(self, deletion_offset: float, insertion_offset: float) -> Costs:
        """The negative log of each confusion's probability, given that the phone is misheard, plus the offsets."""
        changed = 1 - self.single.diagonal()[1:].mean()
        costs = -np.log(self.single / max(changed, RAREST)).clip(max=-0.5).astype(np.float32)
        costs[:, NOTHING] += deletion_offset
        costs[NOTHING] += insertion_offset
        np.fill_diagonal(costs, 0)
        return np.asarray(costs)

    def to_facts(self) -> dict[str, float]:
        return {f"{decode(bytes([phone]))}>{decode(heard)}": round(n, 4) for (phone, heard), n in self.counts.items()}

    @classmethod
    def from_facts(cls, facts: dict[str, float]) -> Self:
        sides = ((name.partition(">"), count) for name, count in facts.items())
        return cls({(NUMBERS[said], encode(heard)): count for (said, _, heard), count in sides})


def phone_outcomes(words: Words, edits: Sequence[Edit]) -> list[Phones]:
    """The phones heard for each phone said. An inserted word is attached to the neighbouring phone."""
    said = list(map(phones_of, words))
    bounds = [0, *accumulate(map(len, said))]
    whole = b"".join(said)
    outcomes = [whole[index : index + 1] for index in range(len(whole))]
    for edit in edits:
        first, last, heard = bounds[edit.start], bounds[edit.stop], b"".join(map(phones_of, edit.heard))
        if first < last:
            outcomes[first:last] = align_phones(whole[first:last], heard)
        elif first:
            outcomes[first - 1] += heard
        elif outcomes:
            outcomes[0] = heard + outcomes[0]
    return outcomes


def _row(counts: dict[Phones, float]) -> Row:
    total = sum(counts.values())
    kept = sorted((outcome for outcome in counts if counts[outcome] >= RAREST * total), key=lambda o: (-counts[o], o))
    weights = np.array([counts[outcome] for outcome in kept])
    return kept, weights / weights.sum()
