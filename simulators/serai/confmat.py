"""The confusion matrix, composed as it is or sampled."""

from collections.abc import Iterator, Sequence

import numpy as np
import pynini

from cslt.phonetics.phones import encode
from cslt.phonetics.pronunciation import pronunciations
from simulators.confusions import ConfusionMatrix, Row
from simulators.serai.decoding import Decoded, DecodingGraph
from simulators.serai.sampling import draw_in_turn
from simulators.serai.transducers import Slot, confusing, pronounced, sausage

OUTCOMES = 8  # of each phone, when composing: the lattice grows steeply with more
ALTERNATIVES = 2  # of each phone, when sampling


def compose(words: Sequence[str], matrix: ConfusionMatrix, graph: DecodingGraph, count: int) -> list[Decoded]:
    likeliest = {phone: (outcomes[:OUTCOMES], shares[:OUTCOMES]) for phone, (outcomes, shares) in matrix.rows.items()}
    return graph.decode(pynini.compose(pronounced(words), confusing(likeliest)).project("output").rmepsilon(), count)


def sample(
    words: Sequence[str], matrix: ConfusionMatrix, graph: DecodingGraph, samples: int, random: np.random.Generator
) -> Iterator[Decoded]:
    """The best path through each sampled lattice."""
    variants = [list(map(encode, pronunciations(word))) for word in words]
    slots = [
        [[alternatives(matrix.rows[phone], samples, random) for phone in way] for way in ways] for ways in variants
    ]
    for number in range(samples):
        lattice = sausage(slot[number] for ways in slots for slot in ways[number % len(ways)])
        yield from graph.decode(lattice, 1)


def alternatives(row: Row, samples: int, random: np.random.Generator) -> list[Slot]:
    """Whichever outcomes are drawn take the weights of the likeliest ones, so each sample is as peaked as the row."""
    outcomes, shares = row
    costs = (-np.log(shares[:ALTERNATIVES] / shares[:ALTERNATIVES].sum())).tolist()
    drawn = draw_in_turn(np.tile(np.log(shares), (samples, 1)), ALTERNATIVES, random)
    return [[(outcomes[index], cost) for index, cost in zip(each, costs, strict=True)] for each in drawn.tolist()]
