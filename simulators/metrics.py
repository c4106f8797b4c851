"""How many of a recogniser's real errors a simulator foresees, as Serai et al. count them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from simulators.sentence import Sentence

RESAMPLES = 1000


class Recall(NamedTuple):
    value: float
    low: float  # of the 95% interval, from a bootstrap over sentences
    high: float


def recall(pairs: Sequence[tuple[str, str]], guesses: Iterable[Sequence[str]]) -> dict[str, Recall]:
    """A chunk counts only if some guess has the very same one, with right words on both sides."""
    counts = np.array([_count(*pair, own) for pair, own in zip(pairs, guesses, strict=True)])
    random = np.random.default_rng(0)
    samples = (counts[random.integers(len(counts), size=len(counts))] for _ in range(RESAMPLES))
    totals = np.array([each.sum(axis=0) for each in (counts, *samples)])
    shares = totals[:, ::2] / totals[:, 1::2].clip(1)
    return {
        name: Recall(*map(float, (column[0], *np.quantile(column[1:], [0.025, 0.975]))))
        for name, column in zip(("chunk_recall", "utterance_recall", "chunks_per_guess"), shares.T, strict=True)
    }


def _count(reference: str, hypothesis: str, guesses: Sequence[str]) -> tuple[int, ...]:
    """Each figure's numerator and denominator."""
    sentence = Sentence.of(reference)
    real, guessed = set(sentence.edits_to(hypothesis)), [set(sentence.edits_to(guess)) for guess in guesses]
    return len(real & set().union(*guessed)), len(real), real in guessed, 1, sum(map(len, guessed)), len(guessed)
