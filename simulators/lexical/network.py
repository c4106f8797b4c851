"""The network that gives each edit its log odds. PyTorch trains it; NumPy runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np

from simulators.lexical.features import Features


@dataclass(frozen=True)
class Network:
    words: Sequence[str]  # those with embeddings of their own; all others share the first row
    arrays: dict[str, np.ndarray]

    @property
    def units(self) -> int:
        return len(self.arrays["second.bias"])

    def hidden(self, features: Features) -> np.ndarray:
        """The last layer, on which a recogniser's profile builds."""
        arrays = self.arrays
        embedded = arrays["embedding.weight"][self.numbered(features.words)].reshape(len(features.words), -1)
        layer = np.hstack([(features.numbers - arrays["mean"]) / arrays["scale"], embedded])
        for name in ("first", "second"):
            layer = (layer @ arrays[f"{name}.weight"].T + arrays[f"{name}.bias"]).clip(0)
        return layer

    def log_odds(self, hidden: np.ndarray) -> np.ndarray:
        return np.asarray(hidden @ self.arrays["output.weight"][0] + self.arrays["output.bias"])

    def numbered(self, words: Sequence[Sequence[str]]) -> np.ndarray:
        return np.fromiter(map(self._numbers.get, chain(*words), repeat(0)), np.int16).reshape(len(words), -1)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}
