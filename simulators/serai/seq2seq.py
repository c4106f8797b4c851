"""Lattices from the sequence model, under sampled cues."""

from collections.abc import Iterator, Sequence

import numpy as np

from cslt.phonetics.phones import as_array, phones_of
from simulators.confusions import ConfusionMatrix
from simulators.serai.cues import END_OF_SEQUENCE, cue_probabilities, pieces
from simulators.serai.network import PhoneNetwork
from simulators.serai.sampling import draw_in_turn
from simulators.serai.transducers import Slot

PHONES_PER_STEP = 3
TEMPERATURE = 10


def lattices(
    words: Sequence[str],
    matrix: ConfusionMatrix,
    network: PhoneNetwork,
    samples: int,
    random: np.random.Generator,
    sample_output: bool,
) -> list[list[Slot]]:
    said, table = list(map(phones_of, words)), np.log(cue_probabilities(matrix) + 1e-12)
    whole = as_array(b"".join(said))
    found: list[list[Slot]] = [[] for _ in range(samples)]
    for piece in pieces(said):
        cues = draw_in_turn(np.tile(table[whole[piece]], (samples, 1, 1)), 1, random)[..., 0]
        logits = np.stack(list(network.steps(whole[piece], cues)), axis=1)
        for slots, own in zip(found, logits, strict=True):
            slots += to_slots(own, random if sample_output else None)
    return found


def to_slots(logits: np.ndarray, random: np.random.Generator | None) -> Iterator[Slot]:
    """Up to the first end of sequence. As with the matrix, sampled phones take the weights of the likeliest."""
    best = np.argsort(-logits, axis=1)[:, :PHONES_PER_STEP]
    softened = np.take_along_axis(logits, best, axis=1) / TEMPERATURE
    costs = np.logaddexp.reduce(softened, axis=1, keepdims=True) - softened
    chosen = draw_in_turn(logits, PHONES_PER_STEP, random) if random else best
    for labels, own, greedy in zip(chosen.tolist(), costs.tolist(), best[:, 0], strict=True):
        yield [(bytes([label]), cost) for label, cost in zip(labels, own, strict=True)]
        if greedy == END_OF_SEQUENCE:
            return
