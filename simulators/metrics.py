"""Recall of a recogniser's real errors among a simulator's guesses, as Serai et al. define it."""

from collections.abc import Iterable, Sequence

import numpy as np

from cslt._internal.bootstrap import Estimate, bootstrap
from simulators.edits import Sentence

FIGURES = ("chunk_recall", "utterance_recall", "chunks_per_guess")


def recall(pairs: Sequence[tuple[str, str]], guesses: Iterable[Sequence[str]]) -> dict[str, Estimate]:
    """An error chunk is recalled only if some guess has exactly that one, with correct words on both sides."""
    counts = np.array([_count(*pair, own) for pair, own in zip(pairs, guesses, strict=True)])
    return {name: _share(*counts[:, 2 * index : 2 * index + 2].T) for index, name in enumerate(FIGURES)}


def _share(parts: np.ndarray, wholes: np.ndarray) -> Estimate:
    return bootstrap(lambda drawn: parts[drawn].sum() / max(wholes[drawn].sum(), 1), len(parts))


def _count(reference: str, hypothesis: str, guesses: Sequence[str]) -> tuple[int, ...]:
    """Each figure's numerator and denominator."""
    sentence = Sentence.of(reference)
    real, guessed = set(sentence.edits_to(hypothesis)), [set(sentence.edits_to(guess)) for guess in guesses]
    return len(real & set().union(*guessed)), len(real), real in guessed, 1, sum(map(len, guessed)), len(guessed)
