"""A back-off trigram, estimated by absolute discounting."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

START, END = "<s>", "</s>"
ORDER = 3
DISCOUNT = 0.75
PRIOR_WEIGHT = 0.5

Gram = tuple[str, ...]


def count_grams(sentences: Iterable[Sequence[str]]) -> Counter[Gram]:
    counts: Counter[Gram] = Counter()
    for sentence in sentences:
        words = [START, *sentence, END]
        for order in range(1, ORDER + 1):
            counts.update(zip(*(words[shift:] for shift in range(order)), strict=False))
    return counts


class Trigram(NamedTuple):
    probabilities: dict[Gram, float]  # of each gram's last word, given the others; the shorter grams first
    backoffs: dict[Gram, float]  # the share that each history leaves to shorter ones

    @classmethod
    def estimate(cls, counts: Mapping[Gram, int], vocabulary: Mapping[str, float]) -> Self:
        """`vocabulary` gives each word's prior frequency. The share of grams left out goes to backing off."""
        known = {*vocabulary, START, END}
        seen = {word: counts.get((word,), 0) * (word != START) for word in sorted(known)}
        total, prior = sum(seen.values()), sum(vocabulary.values())
        probabilities: dict[Gram, float] = {
            (word,): (1 - PRIOR_WEIGHT) * count / total + PRIOR_WEIGHT * vocabulary.get(word, 0) / prior
            for word, count in seen.items()
        }
        longer = sorted((gram for gram in counts if len(gram) > 1 and known.issuperset(gram)), key=len)
        own = {gram: (counts[gram] - DISCOUNT) / counts[gram[:-1]] for gram in longer}
        backoffs: dict[Gram, float] = {}
        for gram, share in own.items():
            backoffs[gram[:-1]] = backoffs.get(gram[:-1], 1) - share
        for gram, share in own.items():
            probabilities[gram] = share + backoffs[gram[:-1]] * probabilities[gram[1:]]
        return cls(probabilities, backoffs)
