"""Train the paper's attention model from phones and cues to the phones heard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from cslt.phonetics.phones import SYMBOLS, Phones, phones_of
from simulators.confusions import ConfusionMatrix, phone_outcomes
from simulators.observations import Observation
from simulators.serai.cues import END_OF_SEQUENCE, FIRST_INPUT, PIECE, Cue, cue_for, pieces
from simulators.serai.network import LAYERS, LONGEST_OUTPUT, UNITS
from simulators.training.descent import descend, seeded

BETA = 0.8  # the share of the target left on the true phone
EMBEDDING = 48
BATCH, LEARNING_RATE = 64, 0.006


class Piece(NamedTuple):
    said: Phones
    cues: bytes
    heard: Phones


class Seq2Seq(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.phone = nn.Embedding(SYMBOLS + 1, EMBEDDING)
        self.input_position = nn.Embedding(PIECE, UNITS)
        self.output_position = nn.Embedding(LONGEST_OUTPUT, EMBEDDING)
        self.encoder = nn.GRU(EMBEDDING + len(Cue), UNITS // 2, LAYERS, batch_first=True, bidirectional=True)
        self.first = nn.GRU(EMBEDDING, UNITS, batch_first=True)
        self.second = nn.GRU(2 * UNITS, UNITS, batch_first=True)
        self.output = nn.Linear(2 * UNITS, SYMBOLS + 1)
        nn.init.normal_(self.input_position.weight, std=0.1)

    def forward(self, phones: torch.Tensor, cues: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
        encoded, _ = self.encoder(torch.cat([self.phone(phones), nn.functional.one_hot(cues, len(Cue))], dim=2))
        memory = encoded + self.input_position.weight[: phones.shape[1]]
        first, _ = self.first(self.phone(previous) + self.output_position.weight[: previous.shape[1]])
        context = (first @ memory.mT).softmax(dim=2) @ memory
        second, _ = self.second(torch.cat([first, context], dim=2))
        logits: torch.Tensor = self.output(torch.cat([second, context], dim=2))
        return logits


def train_seq2seq(observations: Iterable[Observation], matrix: ConfusionMatrix, steps: int) -> dict[str, np.ndarray]:
    examples = list(dict.fromkeys(chain.from_iterable(map(_pieces_of, observations))))
    targets = torch.tensor(smoothed_targets(matrix), dtype=torch.float32)

    def loss(rows: np.ndarray) -> torch.Tensor:
        said, cues, heard = zip(*(examples[row] for row in rows), strict=True)
        labels = _padded([FIRST_INPUT, *phones, END_OF_SEQUENCE] for phones in heard)
        logits: torch.Tensor = model(_padded(said), _padded(cues), labels[:, :-1])
        wanted = targets[labels[:, 1:]]
        return -(wanted * logits.log_softmax(dim=2)).sum() / wanted.sum()

    with seeded():
        model = Seq2Seq()
        return descend(model, loss, _batches(examples, steps), LEARNING_RATE)


def smoothed_targets(matrix: ConfusionMatrix) -> np.ndarray:
    """A row for each label. That of padding is all zero."""
    confusions = matrix.single[1:, 1:] / matrix.single[1:, 1:].sum(axis=1, keepdims=True)
    targets = np.diag([0.0, *[BETA] * len(confusions), 1.0])
    targets[1:-1, 1:-1] += (1 - BETA) * confusions
    return targets


def _pieces_of(observation: Observation) -> Iterator[Piece]:
    words = observation.sentence.words
    by_word = list(map(phones_of, words))
    said = b"".join(by_word)
    for hearing in observation.hearings:
        outcomes = phone_outcomes(words, hearing.edits)
        for piece in pieces(by_word):
            if len(heard := b"".join(outcomes[piece])) < LONGEST_OUTPUT:
                yield Piece(said[piece], bytes(map(cue_for, said[piece], outcomes[piece])), heard)


def _batches(examples: list[Piece], steps: int) -> list[np.ndarray]:
    """Each holds inputs of one length, so that the encoder needs no mask."""
    by_length = defaultdict(list)
    for row, example in enumerate(examples):
        by_length[len(example.said)].append(row)
    rows, random = {length: np.array(each) for length, each in by_length.items()}, np.random.default_rng(0)
    return [random.choice(rows[len(examples[row].said)], BATCH) for row in random.integers(len(examples), size=steps)]


def _padded(sequences: Iterable[Iterable[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(list(sequence)) for sequence in sequences], batch_first=True)
