"""Train the network that weighs edits."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from simulators.lexical.features import Features
from simulators.lexical.network import Network
from simulators.training.descent import descend, seeded

EMBEDDED_WORDS, EMBEDDING = 400, 12
UNITS = (128, 48)
BATCH = 1024
LEARNING_RATE, WEIGHT_DECAY = 0.004, 0.1


class Rows(NamedTuple):
    features: Features
    happened: np.ndarray
    weights: np.ndarray


class Ranker(nn.Module):
    def __init__(self, numbers: int, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(EMBEDDED_WORDS + 1, EMBEDDING)
        self.first = nn.Linear(numbers + words * EMBEDDING, UNITS[0])
        self.second = nn.Linear(*UNITS)
        self.output = nn.Linear(UNITS[1], 1)
        nn.init.normal_(self.embedding.weight, std=0.1)
        nn.init.constant_(self.output.bias, -7)

    def forward(self, numbers: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
        layer = torch.cat([numbers, self.embedding(words).flatten(1)], dim=1)
        log_odds: torch.Tensor = self.output(self.second(self.first(layer).relu()).relu())
        return log_odds[:, 0]


def train_ranker(sentences: Sequence[Rows], epochs: int) -> Network:
    described, happened, weights = zip(*sentences, strict=True)
    features = Features(np.vstack([each.numbers for each in described]), [w for each in described for w in each.words])
    truth, weight = (torch.tensor(np.hstack(each), dtype=torch.float32) for each in (happened, weights))
    vocabulary = [word for word, _ in Counter(chain(*features.words[::10])).most_common(EMBEDDED_WORDS)]
    words = Network(vocabulary, {}).numbered(features.words)
    sample = features.numbers[::10].astype(np.float32)
    mean, scale = sample.mean(axis=0), sample.std(axis=0).clip(0.3)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(words)) for _ in range(epochs)])

    def loss(rows: np.ndarray) -> torch.Tensor:
        log_odds = model(torch.tensor((features.numbers[rows] - mean) / scale), torch.tensor(words[rows]).long())
        return nn.functional.binary_cross_entropy_with_logits(log_odds, truth[rows], weight[rows])

    with seeded():
        model = Ranker(len(mean), words.shape[1])
        arrays = descend(model, loss, np.array_split(order, len(order) // BATCH + 1), LEARNING_RATE, WEIGHT_DECAY)
    return Network(vocabulary, arrays | {"mean": mean, "scale": scale})
