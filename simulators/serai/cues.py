"""The sequence model's input: short pieces of a sentence, with a cue for what is to happen to each phone."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np

from cslt.phonetics.phones import SYMBOLS, Phones
from simulators.confusions import ConfusionMatrix

PIECE = 24  # phones; the model is trained and run on pieces, so that its time grows in line with a sentence
FIRST_INPUT, END_OF_SEQUENCE = 0, SYMBOLS  # the labels before and after the phones'


class Cue(IntEnum):
    NO_ERROR = 0
    MUTATION = 1
    DELETION = 2
    ONE_INSERTION = 3
    MORE_INSERTIONS = 4


def cue_for(phone: int, outcome: Phones) -> Cue:
    if len(outcome) == 1:
        return Cue.NO_ERROR if outcome[0] == phone else Cue.MUTATION
    return {0: Cue.DELETION, 2: Cue.ONE_INSERTION}.get(len(outcome), Cue.MORE_INSERTIONS)


def cue_probabilities(matrix: ConfusionMatrix) -> np.ndarray:
    """The matrix, collapsed to a column for each cue."""
    table = np.zeros((SYMBOLS, len(Cue)))
    for phone, row in matrix.rows.items():
        for outcome, probability in zip(*row, strict=True):
            table[phone, cue_for(phone, outcome)] += probability
    return table


def pieces(words: Sequence[Phones]) -> Iterator[slice]:
    """Of the words' phones, end to end. Only a word that is longer than a piece is cut."""
    start = stop = 0
    for word in words:
        if stop > start and stop + len(word) - start > PIECE:
            yield slice(start, stop)
            start = stop
        stop += len(word)
        while stop - start > PIECE:
            yield slice(start, start + PIECE)
            start += PIECE
    if stop > start:
        yield slice(start, stop)
