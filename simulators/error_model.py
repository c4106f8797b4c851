"""Everything that a simulator has learnt, and the one file that holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from cslt._internal.model_file import ModelFile
from simulators.confusions import ConfusionMatrix
from simulators.error_counts import Counts, Memory
from simulators.word_errors import Habits

KIND = "simulator"
GENERAL = "general"

Arrays = dict[str, np.ndarray]


class Features(NamedTuple):
    numbers: np.ndarray  # a row for each edit
    words: list[tuple[str, ...]]  # for each edit: the word before, the first and last said and heard, the word after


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


@dataclass(frozen=True)
class Profile:
    """What sets one recogniser, or one kind of recogniser, apart from the general model."""

    memory: Memory
    weights: np.ndarray
    matrix: ConfusionMatrix
    grams: dict[str, int]
    habits: Habits


@dataclass(frozen=True)
class Model:
    memory: Memory
    network: Network
    matrix: ConfusionMatrix
    grams: dict[str, int]
    habits: Habits
    mishearings: dict[str, str]  # of common words, worked out beforehand so that noise is quick
    phone_network: Arrays
    fitted_on: dict[str, Any]
    profiles: dict[str, Profile] = field(default_factory=dict)
    chosen: str = GENERAL

    @property
    def profile(self) -> Profile | None:
        return self.profiles.get(self.chosen)

    def to_bytes(self) -> bytes:
        arrays = {
            GENERAL: vars(self.memory.counts),
            "network": self.network.arrays,
            "phone_network": {name: array.astype(np.float16) for name, array in self.phone_network.items()},
        }
        facts = {
            **_tables(self),
            "mishearings": self.mishearings,
            "embedded_words": self.network.words,
            "fitted_on": self.fitted_on,
            "chosen": self.chosen,
            "profiles": {name: _tables(p) for name, p in self.profiles.items()},
        }
        for name, profile in self.profiles.items():
            arrays[f"profile {name}"] = vars(profile.memory.counts) | {"weights": profile.weights}
        flat = {f"{part}/{name}": array for part, own in arrays.items() for name, array in own.items()}
        return ModelFile(KIND, flat, facts).to_bytes()

    @classmethod
    def read(cls, path: Path) -> Self:
        file = ModelFile.read(path, KIND)

        def part(name: str) -> Arrays:
            return {key.rpartition("/")[2]: a for key, a in file.arrays.items() if key.rpartition("/")[0] == name}

        facts = file.facts
        return cls(
            _memory(part(GENERAL), facts),
            Network(facts["embedded_words"], part("network")),
            ConfusionMatrix.from_facts(facts["matrix"]),
            facts["grams"],
            Habits(**facts["habits"]),
            facts["mishearings"],
            {name: array.astype(np.float32) for name, array in part("phone_network").items()},
            facts["fitted_on"],
            {name: _profile(part(f"profile {name}"), own) for name, own in facts["profiles"].items()},
            facts["chosen"],
        )


def _tables(owner: Model | Profile) -> dict[str, Any]:
    return {
        "outcomes": owner.memory.outcomes,
        "matrix": owner.matrix.to_facts(),
        "grams": owner.grams,
        "habits": vars(owner.habits),
    }


def _memory(arrays: Arrays, facts: Mapping[str, Any]) -> Memory:
    return Memory(Counts(arrays["hashes"], arrays["levels"]), facts["outcomes"])


def _profile(arrays: Arrays, facts: Mapping[str, Any]) -> Profile:
    matrix = ConfusionMatrix.from_facts(facts["matrix"])
    return Profile(_memory(arrays, facts), arrays["weights"], matrix, facts["grams"], Habits(**facts["habits"]))
