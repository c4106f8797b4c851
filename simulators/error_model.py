"""A simulator's fitted parameters, and the file that holds them. The names in the file are a format: keep them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from cslt._internal.model_file import ModelFile
from simulators.confusions import ConfusionMatrix
from simulators.error_table import ErrorTable, HashedCounts
from simulators.word_errors import WordErrorStats

KIND = "simulator"
GENERAL = "general"

Arrays = dict[str, np.ndarray]


class Features(NamedTuple):
    numbers: np.ndarray  # a row for each edit
    words: list[tuple[str, ...]]  # for each edit: the word before, the first and last said and heard, the word after


@dataclass(frozen=True)
class EditNetwork:
    """The feed-forward network that gives each edit its log odds. PyTorch trains it; NumPy runs it."""

    words: Sequence[str]  # those with embeddings of their own; all others share the first row
    arrays: dict[str, np.ndarray]

    @property
    def units(self) -> int:
        return len(self.arrays["second.bias"])

    def hidden(self, features: Features) -> np.ndarray:
        """The last hidden layer, which is also an input to a profile's logistic regression."""
        arrays = self.arrays
        embedded = arrays["embedding.weight"][self.word_ids(features.words)].reshape(len(features.words), -1)
        layer = np.hstack([(features.numbers - arrays["mean"]) / arrays["scale"], embedded])
        for name in ("first", "second"):
            layer = (layer @ arrays[f"{name}.weight"].T + arrays[f"{name}.bias"]).clip(0)
        return layer

    def log_odds(self, hidden: np.ndarray) -> np.ndarray:
        return np.asarray(hidden @ self.arrays["output.weight"][0] + self.arrays["output.bias"])

    def word_ids(self, words: Sequence[Sequence[str]]) -> np.ndarray:
        return np.fromiter(map(self._numbers.get, chain(*words), repeat(0)), np.int16).reshape(len(words), -1)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}


@dataclass(frozen=True)
class Profile:
    """The adaptation of the general model to one recogniser, or one kind of recogniser."""

    error_table: ErrorTable
    weights: np.ndarray  # of the logistic regression that corrects the network's log odds
    matrix: ConfusionMatrix
    ngrams: dict[str, int]
    word_stats: WordErrorStats


@dataclass(frozen=True)
class ErrorModel:
    """The general model and its profiles. `chosen` names the profile in use."""

    error_table: ErrorTable
    network: EditNetwork
    matrix: ConfusionMatrix
    ngrams: dict[str, int]
    word_stats: WordErrorStats
    substitutes: dict[str, str]  # of common words, precomputed so that noise is quick
    phone_network: Arrays
    fitted_on: dict[str, Any]
    profiles: dict[str, Profile] = field(default_factory=dict)
    chosen: str = GENERAL

    @property
    def profile(self) -> Profile | None:
        return self.profiles.get(self.chosen)

    def to_bytes(self) -> bytes:
        arrays = {
            GENERAL: vars(self.error_table.counts),
            "network": self.network.arrays,
            "phone_network": {name: array.astype(np.float16) for name, array in self.phone_network.items()},
        }
        facts = {
            **_tables(self),
            "mishearings": self.substitutes,
            "embedded_words": self.network.words,
            "fitted_on": self.fitted_on,
            "chosen": self.chosen,
            "profiles": {name: _tables(p) for name, p in self.profiles.items()},
        }
        for name, profile in self.profiles.items():
            arrays[f"profile {name}"] = vars(profile.error_table.counts) | {"weights": profile.weights}
        flat = {f"{part}/{name}": array for part, own in arrays.items() for name, array in own.items()}
        return ModelFile(KIND, flat, facts).to_bytes()

    @classmethod
    def read(cls, path: Path) -> Self:
        file = ModelFile.read(path, KIND)

        def part(name: str) -> Arrays:
            return {key.rpartition("/")[2]: a for key, a in file.arrays.items() if key.rpartition("/")[0] == name}

        facts = file.facts
        return cls(
            _error_table(part(GENERAL), facts),
            EditNetwork(facts["embedded_words"], part("network")),
            ConfusionMatrix.from_facts(facts["matrix"]),
            facts["grams"],
            WordErrorStats.from_facts(facts["habits"]),
            facts["mishearings"],
            {name: array.astype(np.float32) for name, array in part("phone_network").items()},
            facts["fitted_on"],
            {name: _profile(part(f"profile {name}"), own) for name, own in facts["profiles"].items()},
            facts["chosen"],
        )


def _tables(owner: ErrorModel | Profile) -> dict[str, Any]:
    return {
        "outcomes": owner.error_table.outcomes,
        "matrix": owner.matrix.to_facts(),
        "grams": owner.ngrams,
        "habits": owner.word_stats.to_facts(),
    }


def _error_table(arrays: Arrays, facts: Mapping[str, Any]) -> ErrorTable:
    return ErrorTable(HashedCounts(arrays["hashes"], arrays["levels"]), facts["outcomes"])


def _profile(arrays: Arrays, facts: Mapping[str, Any]) -> Profile:
    matrix = ConfusionMatrix.from_facts(facts["matrix"])
    return Profile(
        _error_table(arrays, facts),
        arrays["weights"],
        matrix,
        facts["grams"],
        WordErrorStats.from_facts(facts["habits"]),
    )
