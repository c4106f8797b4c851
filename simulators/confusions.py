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

LONGEST_OUTCOME = 3  # phones; more is an added word, and no confusion of this phone
PRIOR_PHONES = 500  # how many of a user's own examples of a phone weigh as much as all that was known of it
RAREST = 1e-5
# The counts take in words that were dropped whole, which is likelier than losing a phone from within a word; and they
# leave out words that were added whole. These costs make up for each, and were chosen on train.
DROPPING, ADDING = 2.0, -2.0

Row = tuple[list[Phones], np.ndarray]  # outcomes and their probabilities, the likeliest first


@dataclass(frozen=True)
class ConfusionMatrix:
    counts: dict[tuple[int, Phones], float]

    @classmethod
    def of(cls, observations: Iterable[Observation]) -> Self:
        counts: Counter[tuple[int, Phones]] = Counter()
        for each in observations:
            said = b"".join(map(phones_of, each.sentence.words))
            for hearing in each.hearings:
                counts.update(zip(said, phone_outcomes(each.sentence.words, hearing.edits), strict=True))
        return cls({pair: count for pair, count in counts.items() if len(pair[1]) <= LONGEST_OUTCOME})

    def __getstate__(self) -> dict[str, object]:
        return {"counts": self.counts}  # nothing cached, so that a pickle is the same before and after use

    def adapted(self, own: "ConfusionMatrix") -> "ConfusionMatrix":
        counts = dict(own.counts)
        for phone, row in self.rows.items():
            for outcome, probability in zip(*row, strict=True):
                counts[phone, outcome] = counts.get((phone, outcome), 0) + PRIOR_PHONES * float(probability)
        return ConfusionMatrix(counts)

    @cached_property
    def rows(self) -> dict[int, Row]:
        """A phone that was never seen stays itself."""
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
        """The negative log of each confusion's chance, given that the phone is misheard."""
        changed = 1 - self.single.diagonal()[1:].mean()
        costs = -np.log(self.single / max(changed, RAREST)).clip(max=-0.5).astype(np.float32)
        costs[:, NOTHING] += DROPPING
        costs[NOTHING] += ADDING
        np.fill_diagonal(costs, 0)
        return np.asarray(costs)

    def to_facts(self) -> dict[str, float]:
        return {f"{decode(bytes([phone]))}>{decode(heard)}": round(n, 4) for (phone, heard), n in self.counts.items()}

    @classmethod
    def from_facts(cls, facts: dict[str, float]) -> Self:
        sides = ((name.partition(">"), count) for name, count in facts.items())
        return cls({(NUMBERS[said], encode(heard)): count for (said, _, heard), count in sides})


def phone_outcomes(words: Words, edits: Sequence[Edit]) -> list[Phones]:
    """What became of each phone. An added word goes with the phone beside it."""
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
