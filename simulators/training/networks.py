"""Train the two networks with PyTorch: the ranker that scores edits, and Serai et al.'s attention model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from cslt._internal.progress import track
from cslt.phonetics.phones import SYMBOLS, Phones, phones_of
from simulators.confusions import ConfusionMatrix, phone_outcomes
from simulators.edits import Observation
from simulators.error_model import EditNetwork, Features
from simulators.methods.phone_network import (
    END_OF_SEQUENCE,
    FIRST_INPUT,
    LAYERS,
    LONGEST_OUTPUT,
    UNITS,
    WINDOW,
    Cue,
    cue_for,
    windows,
)

EMBEDDED_WORDS, RANKER_EMBEDDING = 400, 12
RANKER_UNITS = (128, 48)
RANKER_BATCH = 1024
RANKER_LEARNING_RATE, RANKER_WEIGHT_DECAY = 0.004, 0.1

BETA = 0.8  # the share of the target left on the true phone
SEQ2SEQ_EMBEDDING = 48
SEQ2SEQ_BATCH, SEQ2SEQ_LEARNING_RATE = 64, 0.006


class RankerRows(NamedTuple):
    features: Features
    targets: np.ndarray
    weights: np.ndarray


class Ranker(nn.Module):
    def __init__(self, numbers: int, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(EMBEDDED_WORDS + 1, RANKER_EMBEDDING)
        self.first = nn.Linear(numbers + words * RANKER_EMBEDDING, RANKER_UNITS[0])
        self.second = nn.Linear(*RANKER_UNITS)
        self.output = nn.Linear(RANKER_UNITS[1], 1)
        nn.init.normal_(self.embedding.weight, std=0.1)
        nn.init.constant_(self.output.bias, -7)

    def forward(self, numbers: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
        layer = torch.cat([numbers, self.embedding(words).flatten(1)], dim=1)
        log_odds: torch.Tensor = self.output(self.second(self.first(layer).relu()).relu())
        return log_odds[:, 0]


def train_ranker(sentences: Sequence[RankerRows], epochs: int) -> EditNetwork:
    described, targets, weights = zip(*sentences, strict=True)
    features = Features(np.vstack([each.numbers for each in described]), [w for each in described for w in each.words])
    truth, weight = (torch.tensor(np.hstack(each), dtype=torch.float32) for each in (targets, weights))
    vocabulary = [word for word, _ in Counter(chain(*features.words[::10])).most_common(EMBEDDED_WORDS)]
    words = EditNetwork(vocabulary, {}).word_ids(features.words)
    sample = features.numbers[::10].astype(np.float32)
    mean, scale = sample.mean(axis=0), sample.std(axis=0).clip(0.3)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(words)) for _ in range(epochs)])

    def loss(rows: np.ndarray) -> torch.Tensor:
        log_odds = model(torch.tensor((features.numbers[rows] - mean) / scale), torch.tensor(words[rows]).long())
        return nn.functional.binary_cross_entropy_with_logits(log_odds, truth[rows], weight[rows])

    with seeded():
        model = Ranker(len(mean), words.shape[1])
        arrays = optimise(
            model,
            loss,
            np.array_split(order, len(order) // RANKER_BATCH + 1),
            RANKER_LEARNING_RATE,
            RANKER_WEIGHT_DECAY,
        )
    return EditNetwork(vocabulary, arrays | {"mean": mean, "scale": scale})


class PhoneWindow(NamedTuple):
    said: Phones
    cues: bytes
    heard: Phones


class Seq2Seq(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.phone = nn.Embedding(SYMBOLS + 1, SEQ2SEQ_EMBEDDING)
        self.input_position = nn.Embedding(WINDOW, UNITS)
        self.output_position = nn.Embedding(LONGEST_OUTPUT, SEQ2SEQ_EMBEDDING)
        self.encoder = nn.GRU(SEQ2SEQ_EMBEDDING + len(Cue), UNITS // 2, LAYERS, batch_first=True, bidirectional=True)
        self.first = nn.GRU(SEQ2SEQ_EMBEDDING, UNITS, batch_first=True)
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
    examples = list(dict.fromkeys(chain.from_iterable(map(_windows_of, observations))))
    targets = torch.tensor(smoothed_targets(matrix), dtype=torch.float32)

    def loss(rows: np.ndarray) -> torch.Tensor:
        said, cues, heard = zip(*(examples[row] for row in rows), strict=True)
        labels = _padded([FIRST_INPUT, *phones, END_OF_SEQUENCE] for phones in heard)
        logits: torch.Tensor = model(_padded(said), _padded(cues), labels[:, :-1])
        wanted = targets[labels[:, 1:]]
        return -(wanted * logits.log_softmax(dim=2)).sum() / wanted.sum()

    with seeded():
        model = Seq2Seq()
        return optimise(model, loss, _batches(examples, steps), SEQ2SEQ_LEARNING_RATE)


def smoothed_targets(matrix: ConfusionMatrix) -> np.ndarray:
    """Label smoothing by the confusion matrix: a row for each label. The padding's row is zero."""
    confusions = matrix.single[1:, 1:] / matrix.single[1:, 1:].sum(axis=1, keepdims=True)
    targets = np.diag([0.0, *[BETA] * len(confusions), 1.0])
    targets[1:-1, 1:-1] += (1 - BETA) * confusions
    return targets


def _windows_of(observation: Observation) -> Iterator[PhoneWindow]:
    words = observation.sentence.words
    by_word = list(map(phones_of, words))
    said = b"".join(by_word)
    for recognition in observation.recognitions:
        outcomes = phone_outcomes(words, recognition.edits)
        for window in windows(by_word):
            if len(heard := b"".join(outcomes[window])) < LONGEST_OUTPUT:
                yield PhoneWindow(said[window], bytes(map(cue_for, said[window], outcomes[window])), heard)


def _batches(examples: list[PhoneWindow], steps: int) -> list[np.ndarray]:
    """Each batch holds inputs of one length, so that the encoder needs no mask."""
    by_length = defaultdict(list)
    for row, example in enumerate(examples):
        by_length[len(example.said)].append(row)
    rows, random = {length: np.array(each) for length, each in by_length.items()}, np.random.default_rng(0)
    return [
        random.choice(rows[len(examples[row].said)], SEQ2SEQ_BATCH)
        for row in random.integers(len(examples), size=steps)
    ]


def _padded(sequences: Iterable[Iterable[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(list(sequence)) for sequence in sequences], batch_first=True)


@contextmanager
def seeded() -> Iterator[None]:
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield


def optimise(
    model: torch.nn.Module,
    loss: Callable[[np.ndarray], torch.Tensor],
    batches: Sequence[np.ndarray],
    learning_rate: float,
    weight_decay: float = 0.01,
) -> dict[str, np.ndarray]:
    """Take a step on each batch of example numbers, and return the weights."""
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, max(len(batches), 20), pct_start=0.1)
    for batch in track(batches, f"training {type(model).__name__}", len(batches)):
        optimiser.zero_grad()
        torch.autograd.backward(loss(batch))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return {name: weights.numpy() for name, weights in model.state_dict().items()}
